// daybook-publish: holds the git credential, and commits only what the gate has signed.
#include <cstdlib>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "common/base/status.h"
#include "common/config/config.h"
#include "common/flags/flags.h"
#include "common/rpc/client.h"
#include "common/rpc/events.h"
#include "common/rpc/server.h"
#include "daybook/v1/publish.grpc.pb.h"
#include "services/publish/publisher/diagnosis.h"
#include "services/publish/publisher/publisher.h"

namespace daybook::publish {
namespace {

constexpr char kProgram[] = "daybook-publish";

// PublishService of proto/daybook/v1/publish.proto.
class PublishServer final : public v1::PublishService::Service {
 public:
  explicit PublishServer(PublishSettings settings) : settings_(std::move(settings)) {}

  grpc::Status Publish(grpc::ServerContext* context, const v1::PublishRequest* request,
                       grpc::ServerWriter<v1::PublishResponse>* writer) override {
    const std::lock_guard lock(turn_);
    StreamReporter<v1::PublishResponse> reporter(*context, *writer);
    const Instant now = request->now() == 0 ? Now() : request->now();
    const absl::StatusOr<Delivery> outcome =
        publish::Publish(settings_, now, request->dry_run(), reporter);
    if (!outcome.ok()) return ToRpc(outcome.status());
    v1::PublishResponse response;
    v1::CommitReport& report = *response.mutable_report();
    report.set_sequence(outcome->sequence);
    report.set_commit(outcome->commit);
    report.set_changed(outcome->changed);
    report.set_branch(settings_.config.branch);
    return ToRpc(reporter.Send(response));
  }

  grpc::Status CheckRemote(grpc::ServerContext* context, const v1::CheckRemoteRequest*,
                           v1::CheckRemoteResponse* response) override {
    const std::lock_guard lock(turn_);
    RecordingReporter reporter([&] { return context->IsCancelled(); });
    for (v1::Finding& finding : Diagnose(settings_, reporter)) {
      *response->add_findings() = std::move(finding);
    }
    return grpc::Status::OK;
  }

 private:
  const PublishSettings settings_;
  // libgit2's settings and the watchdog are the whole process's, so calls take turns.
  std::mutex turn_;
};

struct PublisherFlags {
  ServerFlags server;
  std::string config = "config";
  std::string outbox;
  std::string gate_key;
  std::string repository;
  std::string work;
};

absl::Status Run(const PublisherFlags& arguments) {
  if (arguments.server.probe) return Probe(arguments.server.listen);
  if (arguments.outbox.empty() || arguments.gate_key.empty() || arguments.repository.empty() ||
      arguments.work.empty()) {
    return UsageError("--outbox, --gate-key, --repo and --work are all needed");
  }
  ASSIGN_OR_RETURN(const Config config, LoadConfig(arguments.config));
  ASSIGN_OR_RETURN(Address address, ParseAddress(arguments.repository));
  PublishServer service({.config = config.publish,
                         .calendar = config.calendar,
                         .environment = ReadEnvironment(),
                         .repository = std::move(address),
                         .outbox = arguments.outbox,
                         .gate_key = arguments.gate_key,
                         .work = arguments.work});
  // An SSH link replaces HOME. Adding a variable, unlike that, is unsafe once there are threads.
  setenv("HOME", "/nonexistent", 0);
  return Serve({&service}, arguments.server.listen);
}

int Main(int count, const char* const* words) {
  PrepareSignals();
  PublisherFlags arguments;
  Flags flags(kProgram, "Commit and push the releases that the privacy gate has signed",
              "daybook-publish --listen publish.socket --outbox outbox --gate-key gate-key.pem "
              "--repo git@example.org:hpc/impact.git --work scratch");
  arguments.server.AddTo(flags);
  flags.Add("--config", arguments.config, "The configuration folder").Value("DIR");
  flags.Add("--outbox", arguments.outbox, "The gate's releases; only read").Value("DIR");
  flags.Add("--gate-key", arguments.gate_key, "The gate's public key").Value("FILE");
  flags.Add("--repo", arguments.repository, "The data repository").Value("PATH|URL");
  flags.Add("--work", arguments.work, "Scratch, best kept between runs").Value("DIR");
  if (const std::optional<int> code = flags.Parse(count, words)) return *code;
  return ExitCode(kProgram, Run(arguments));
}

}  // namespace
}  // namespace daybook::publish

int main(int count, char** words) { return daybook::publish::Main(count, words); }
