// daybook-aggregate: folds jobs and readings into days, and keeps them.
#include <optional>
#include <string>
#include <utility>

#include <absl/strings/match.h>

#include "common/base/status.h"
#include "common/config/config.h"
#include "common/rpc/client.h"
#include "common/rpc/server.h"
#include "common/tls/tls.h"
#include "services/aggregate/relay/summary_relay.h"
#include "services/aggregate/server/service.h"

namespace daybook::aggregate {
namespace {

constexpr char kProgram[] = "daybook-aggregate";

struct Arguments {
  ServerFlags server;
  TlsFlags tls;
  std::string config;
  std::string state;
  std::string ingest;
};

absl::StatusOr<IngestLink> DialIngest(const Arguments& arguments) {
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

absl::Status RunService(const Arguments& arguments) {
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
  Arguments arguments;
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
