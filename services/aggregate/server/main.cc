// daybook-aggregate: folds jobs and readings into days, and keeps them.
#include <optional>
#include <string>
#include <utility>

#include <absl/strings/match.h>

#include "common/base/status.h"
#include "common/config/config.h"
#include "common/rpc/client.h"
#include "common/rpc/events.h"
#include "common/rpc/server.h"
#include "common/tls/tls.h"
#include "daybook/v1/aggregate.grpc.pb.h"
#include "services/aggregate/relay/summary_relay.h"
#include "services/aggregate/server/ingest_client.h"
#include "services/aggregate/update/update.h"
#include "services/aggregate/update/window.h"

namespace daybook::aggregate {
namespace {

constexpr char kProgram[] = "daybook-aggregate";

constexpr size_t kBytesOfDaysAtOnce = size_t{160} << 10;

// AggregateService, wired to the logic of services/aggregate/update.
class AggregateService final : public v1::AggregateV2Service::Service {
 public:
  AggregateService(const Config& config, Path state, IngestLink ingest)
      : config_(config), state_(std::move(state)), ingest_(std::move(ingest)) {}

  grpc::Status Update(grpc::ServerContext* context, const v1::UpdateRequest* request,
                      grpc::ServerWriter<v1::UpdateResponse>* writer) override {
    if (const absl::Status status = CheckNow(request->options().now(), Now()); !status.ok()) {
      return ToRpc(status);
    }
    StreamReporter<v1::UpdateResponse> reporter(*context, *writer);
    IngestClient ingest(ingest_, *context, reporter);
    v1::UpdateResponse response;
    size_t unsent_bytes = 0;
    const auto send_days = [&] {
      unsent_bytes = 0;
      absl::Status sent = reporter.Send(response);
      response.Clear();
      return sent;
    };
    absl::StatusOr<v1::Snapshot> snapshot =
        aggregate::Update(config_, state_, *request, ingest, reporter, [&](std::string day) {
          unsent_bytes += day.size();
          response.mutable_days()->add_records(std::move(day));
          return unsent_bytes < kBytesOfDaysAtOnce ? absl::OkStatus() : send_days();
        });
    if (snapshot.ok() && response.has_days()) {
      if (const absl::Status sent = send_days(); !sent.ok()) return ToRpc(sent);
    }
    if (!snapshot.ok()) return ToRpc(snapshot.status());
    *response.mutable_snapshot() = *std::move(snapshot);
    return ToRpc(reporter.Send(response));
  }

  grpc::Status Restart(grpc::ServerContext*, const v1::RestartRequest* request,
                       v1::RestartResponse* response) override {
    absl::StatusOr<v1::RestartResponse> result = aggregate::Restart(state_, *request);
    if (!result.ok()) return ToRpc(result.status());
    *response = *std::move(result);
    return grpc::Status::OK;
  }

  grpc::Status CheckState(grpc::ServerContext* context, const v1::CheckStateRequest* request,
                          v1::CheckStateResponse* response) override {
    // None of the calls that a check makes has events.
    RecordingReporter unused;
    IngestClient ingest(ingest_, *context, unused);
    *response = aggregate::CheckState(config_, state_, request->now(), ingest);
    return grpc::Status::OK;
  }

 private:
  const Config& config_;
  Path state_;
  IngestLink ingest_;
};

struct AggregateFlags {
  ServerFlags server;
  TlsFlags tls;
  std::string config;
  std::string state;
  std::string ingest;
};

absl::StatusOr<IngestLink> DialIngest(const AggregateFlags& arguments) {
  if (!arguments.tls.any()) {
    if (absl::StrContains(arguments.ingest, ':') && !absl::StrContains(arguments.ingest, '/')) {
      return UsageError("--ingest ", arguments.ingest,
                        " is remote, and is reached only over mutual TLS: give --tls-cert, "
                        "--tls-key and --tls-ca");
    }
    return IngestLink{DialSocket(arguments.ingest)};
  }
  ASSIGN_OR_RETURN(auto channel, DialTls(arguments.ingest, arguments.tls));
  return IngestLink{std::move(channel), arguments.ingest};
}

absl::Status RunService(const AggregateFlags& arguments) {
  if (arguments.server.probe) return Probe(arguments.server.listen);
  if (arguments.config.empty() || arguments.state.empty() || arguments.ingest.empty() ||
      arguments.server.listen.empty()) {
    return UsageError("--config, --state, --ingest and --listen are required");
  }
  ASSIGN_OR_RETURN(const Config config, LoadConfig(arguments.config));
  ASSIGN_OR_RETURN(const IngestLink ingest, DialIngest(arguments));
  AggregateService service(config, arguments.state, ingest);
  SummaryRelay relay(ingest.channel);
  return Serve({&service, &relay}, arguments.server.listen);
}

int Main(int count, const char* const* values) {
  PrepareSignals();
  AggregateFlags arguments;
  Flags flags(kProgram, "Folds jobs and readings into days, and keeps them",
              "daybook-aggregate --config config --state /var/lib/daybook/aggregate "
              "--ingest /run/ingest/socket --listen /run/aggregate/socket");
  arguments.server.AddTo(flags);
  flags.Add("--config", arguments.config, "The configuration folder").Value("DIR");
  flags.Add("--state", arguments.state, "This service's private folder").Value("DIR");
  flags.Add("--ingest", arguments.ingest, "Ingest's socket, or its address with --tls-cert")
      .Value("SOCKET|HOST:PORT");
  arguments.tls.AddTo(flags);
  if (const std::optional<int> exit_code = flags.Parse(count, values)) return *exit_code;
  return ExitCode(kProgram, RunService(arguments));
}

}  // namespace
}  // namespace daybook::aggregate

int main(int count, char** values) { return daybook::aggregate::Main(count, values); }
