#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

#include <string>
#include <utility>

#include <absl/strings/escaping.h>

#include "common/base/status.h"
#include "common/findings/finding.h"
#include "common/flags/flags.h"
#include "common/rpc/client.h"
#include "common/rpc/events.h"
#include "common/rpc/server.h"
#include "daybook/v1/gate.grpc.pb.h"
#include "services/privacy-gate/adopt/adopt.h"
#include "services/privacy-gate/collect/check.h"
#include "services/privacy-gate/collect/collect.h"
#include "services/privacy-gate/collect/gate.h"
#include "services/privacy-gate/confine/confine.h"
#include "services/privacy-gate/explain/explanation_forms.h"
#include "services/privacy-gate/model/model_draft.h"
#include "services/privacy-gate/report/answer.h"
#include "services/privacy-gate/server/aggregate_link.h"
#include "services/privacy-gate/summaries/filing.h"

// LeakSanitizer stops threads with ptrace and reads /proc, both of which the gate gives up.
extern "C" const char* __asan_default_options() { return "detect_leaks=0"; }

namespace daybook::gate {
namespace {

constexpr char kProgram[] = "daybook-privacy-gate";

v1::Finding FindingOn(const Confinement& confinement) {
  if (confinement.landlock_abi > 0) {
    return finding::Ok("confinement", confinement.Text());
  }
  return finding::Warning(
      "confinement", confinement.Text(),
      "only permissions keep the gate from other files: give it a user of its own, "
      "or a kernel with Landlock (5.19 or later, and `landlock` in lsm=)");
}

// The gate's gRPC face.
class GateServer : public v1::GateV2Service::Service {
 public:
  GateServer(Gate gate, std::string aggregate_socket, Confinement confinement)
      : gate_(std::move(gate)),
        aggregate_socket_(std::move(aggregate_socket)),
        confinement_(confinement) {}

  grpc::Status Collect(grpc::ServerContext* context, const v1::CollectRequest* request,
                       grpc::ServerWriter<v1::CollectResponse>* writer) override {
    StreamReporter<v1::CollectResponse> reporter(*context, *writer);
    AggregateLink aggregate(DialSocket(aggregate_socket_), *context);
    const ShowFile send = [&](const std::string& path, const std::string& bytes) {
      constexpr size_t kPiece = kLargestMessage / 2;
      for (size_t start = 0; start < bytes.size(); start += kPiece) {
        v1::CollectResponse message;
        message.mutable_file()->set_path(path);
        message.mutable_file()->set_content(bytes.substr(start, kPiece));
        RETURN_IF_ERROR(reporter.Send(message));
      }
      return absl::OkStatus();
    };
    absl::StatusOr<v1::ReleaseReport> report = gate::Collect(
        gate_, request->options(), aggregate, reporter, request->preview() ? send : ShowFile());
    if (!report.ok()) return ToRpc(report.status());
    v1::CollectResponse response;
    *response.mutable_report() = *std::move(report);
    response.mutable_report()->set_confinement(confinement_.Text());
    return ToRpc(reporter.Send(response));
  }

  grpc::Status CheckGate(grpc::ServerContext* context, const v1::CheckGateRequest* request,
                         v1::CheckGateResponse* response) override {
    AggregateLink aggregate(DialSocket(aggregate_socket_), *context);
    if (const auto behind = aggregate.CheckState(request->now()); behind.ok()) {
      *response->mutable_findings() = behind->findings();
    } else {
      *response->add_findings() =
          finding::Fault("aggregate", behind.status().message(),
                         "see that daybook-aggregate runs, and listens where the gate dials");
    }
    *response->add_findings() = CheckJobSummaries(gate_.config, gate_.outbox);
    *response->add_findings() = CheckModelFolder(gate_.config);
    *response->add_findings() = FindingOn(confinement_);
    for (v1::Finding& finding : gate::CheckGate(gate_, request->now())) {
      *response->add_findings() = std::move(finding);
    }
    return grpc::Status::OK;
  }

  grpc::Status Adopt(grpc::ServerContext* context, grpc::ServerReader<v1::AdoptRequest>* reader,
                     v1::AdoptResponse* response) override {
    AggregateLink aggregate(DialSocket(aggregate_socket_), *context);
    const auto next = [&](v1::AdoptRequest& request) { return reader->Read(&request); };
    absl::StatusOr<v1::AdoptionReport> report = gate::Adopt(gate_, next, aggregate);
    if (!report.ok()) return ToRpc(report.status());
    *response->mutable_report() = *std::move(report);
    return grpc::Status::OK;
  }

 private:
  const Gate gate_;
  const std::string aggregate_socket_;
  const Confinement confinement_;
};

struct GateFlags {
  ServerFlags server;
  std::string config;
  std::string state;
  std::string signing_key;
  std::string outbox;
  std::string aggregate;
  std::string explain;
  std::string report;
  bool json = false;
};

Path FolderOf(const std::string& socket) { return std::filesystem::absolute(socket).parent_path(); }

// A folder must exist before it can be allowed. One that cannot be made is reported by the call
// that needs it.
Reach PrepareReach(const Gate& gate, const GateFlags& arguments) {
  Reach reach{.read = {gate.signing_key},
              .sockets = {FolderOf(arguments.server.listen), FolderOf(arguments.aggregate)}};
  const auto writes = [&](const Path& folder, mode_t mode) {
    // Others must be able to reach what is meant for them, whatever the operator's umask.
    const mode_t mask = umask(022);
    MakeFolder(folder, mode).IgnoreError();
    umask(mask);
    reach.write.push_back(folder);
  };
  writes(gate.state, 0700);
  writes(gate.outbox, 0755);
  if (gate.config.prediction.enabled) writes(gate.config.prediction.model_dir, 0755);
  if (gate.config.summaries.enabled) writes(gate.config.summaries.folder, 0711);
  return reach;
}

absl::Status PrintExplanation(const GateFlags& arguments) {
  ASSIGN_OR_RETURN(const Config config, LoadConfig(arguments.config));
  ASSIGN_OR_RETURN(const std::string answer,
                   AnswerExplain(arguments.explain, config, arguments.state, arguments.json));
  return WriteAll(STDOUT_FILENO, answer, "standard output");
}

absl::Status PrintReport(const GateFlags& arguments) {
  std::string bytes;
  v1::UsageQuery query;
  if (!absl::Base64Unescape(arguments.report, &bytes) || !query.ParseFromString(bytes)) {
    return UsageError("--report takes its query from `daybook report`; run that");
  }
  ASSIGN_OR_RETURN(const Config config, LoadConfig(arguments.config));
  ASSIGN_OR_RETURN(const v1::UsageReport report, AnswerReport(query, config, arguments.state));
  return WriteAll(STDOUT_FILENO, report.SerializeAsString(), "standard output");
}

absl::Status RunGate(const GateFlags& arguments) {
  if (!arguments.explain.empty()) return PrintExplanation(arguments);
  if (!arguments.report.empty()) return PrintReport(arguments);
  if (arguments.server.probe) return Probe(arguments.server.listen);
  if (arguments.config.empty() || arguments.state.empty() || arguments.signing_key.empty() ||
      arguments.outbox.empty() || arguments.aggregate.empty()) {
    return UsageError("--config, --state, --signing-key, --outbox and --aggregate are required");
  }
  ASSIGN_OR_RETURN(Config config, LoadConfig(arguments.config));
  Gate gate{std::move(config), arguments.state, arguments.signing_key, arguments.outbox};
  ASSIGN_OR_RETURN(const Confinement confinement, Confine(PrepareReach(gate, arguments)));
  GateServer server(std::move(gate), arguments.aggregate, confinement);
  return Serve({&server}, arguments.server.listen);
}

}  // namespace
}  // namespace daybook::gate

int main(int count, char** words) {
  daybook::PrepareSignals();
  // Each month's memory is freed, and as much is taken for the next: keep it in between.
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  daybook::gate::GateFlags arguments;
  daybook::Flags flags(daybook::gate::kProgram,
                       "Applies the privacy rules to aggregate's days, and signs releases",
                       "daybook-privacy-gate --config config --state state/gate --signing-key "
                       "key.pem --outbox outbox --aggregate aggregate/socket --listen gate/socket");
  arguments.server.AddTo(flags);
  flags.Add("--config", arguments.config, "The configuration folder").Value("DIR");
  flags.Add("--state", arguments.state, "The ledger's private folder").Value("DIR");
  flags.Add("--signing-key", arguments.signing_key, "The Ed25519 private key").Value("FILE");
  flags.Add("--outbox", arguments.outbox, "Where releases are written").Value("DIR");
  flags.Add("--aggregate", arguments.aggregate, "Where daybook-aggregate listens").Value("SOCKET");
  flags.Add("--explain", arguments.explain, "Answer `daybook explain` from the ledger, and exit")
      .Value("PERIOD");
  flags.Add("--json", arguments.json, "Give that answer as JSON");
  flags.Add("--report", arguments.report, "Answer `daybook report` likewise").Value("QUERY");
  if (const auto code = flags.Parse(count, words)) return *code;
  return daybook::ExitCode(daybook::gate::kProgram, daybook::gate::RunGate(arguments));
}
