#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "common/base/files.h"
#include "common/base/status.h"
#include "common/config/config.h"
#include "common/crypto/digest.h"
#include "common/flags/flags.h"
#include "common/rpc/client.h"
#include "common/rpc/events.h"
#include "common/rpc/server.h"
#include "common/tls/tls.h"
#include "daybook/v1/ingest.grpc.pb.h"
#include "daybook/v1/summary.grpc.pb.h"
#include "services/ingest/sources/sources.h"
#include "services/ingest/stream/job_source.h"
#include "services/ingest/stream/job_stream.h"
#include "services/ingest/summaries/summaries.h"

namespace daybook::ingest {
namespace {

v1::Readings Within(v1::Readings readings, const v1::Window& window) {
  auto& days = *readings.mutable_days();
  const auto outside = [&window](const v1::DayReadings& day) {
    return day.date() < window.since() || day.date() >= window.until();
  };
  days.erase(std::remove_if(days.begin(), days.end(), outside), days.end());
  return readings;
}

// IngestService, wired to the sources.
class IngestService final : public v1::IngestV2Service::Service {
 public:
  // `readings`, if given, stand in for the sources beside Slurm.
  IngestService(const Config& config, std::string secret, JobSource& jobs,
                std::optional<v1::Readings> readings)
      : config_(config), secret_(std::move(secret)), jobs_(jobs), readings_(std::move(readings)) {}

  grpc::Status Describe(grpc::ServerContext* context, const v1::DescribeRequest*,
                        v1::DescribeResponse* response) override {
    response->set_mode(jobs_.mode());
    response->set_timezone(config_.calendar.name());
    response->set_cluster(
        jobs_.ClusterName(RecordingReporter([&] { return context->IsCancelled(); })));
    // No trimmed name is a line break, so this is nobody's hash.
    response->set_secret_fingerprint(KeyedHash(secret_, "\n"));
    return grpc::Status::OK;
  }

  grpc::Status ReadJobs(grpc::ServerContext* context, const v1::ReadJobsRequest* request,
                        grpc::ServerWriter<v1::ReadJobsResponse>* writer) override {
    StreamReporter<v1::ReadJobsResponse> stream(*context, *writer);
    const auto send = [&](const auto& message) { return stream.Send(message); };
    return ToRpc(StreamJobs(*request, config_, secret_, jobs_, send, stream));
  }

  grpc::Status ReadSources(grpc::ServerContext* context, const v1::ReadSourcesRequest* request,
                           grpc::ServerWriter<v1::ReadSourcesResponse>* writer) override {
    StreamReporter<v1::ReadSourcesResponse> stream(*context, *writer);
    v1::ReadSourcesResponse message;
    *message.mutable_readings() =
        readings_ ? Within(*readings_, request->window())
                  : ReadOtherSources(config_, request->window(), request->now(), stream);
    return ToRpc(stream.Send(message));
  }

  grpc::Status CheckSources(grpc::ServerContext* context, const v1::CheckSourcesRequest* request,
                            v1::CheckSourcesResponse* response) override {
    RecordingReporter watcher([&] { return context->IsCancelled(); });
    for (const v1::Finding& finding : jobs_.Check(request->now(), watcher)) {
      *response->add_findings() = finding;
    }
    for (const v1::Finding& finding : CheckOtherSources(config_, request->now())) {
      *response->add_findings() = finding;
    }
    return grpc::Status::OK;
  }

 private:
  const Config& config_;
  std::string secret_;
  JobSource& jobs_;
  std::optional<v1::Readings> readings_;
};

class SummaryServer final : public v1::SummaryService::Service {
 public:
  SummaryServer(const Config& config, JobSource& jobs) : config_(config), jobs_(jobs) {}

  grpc::Status SummarizeJobs(grpc::ServerContext* context, const v1::SummarizeJobsRequest* request,
                             grpc::ServerWriter<v1::SummarizeJobsResponse>* writer) override {
    StreamReporter<v1::SummarizeJobsResponse> stream(*context, *writer);
    const auto read = [this](Date since, Date until, Instant now, bool skip_bad_rows, JobSink& sink,
                             Reporter& reporter) {
      return jobs_.ReadJobs({since, until, now, skip_bad_rows}, sink, reporter).status();
    };
    const auto send = [&](const auto& message) { return stream.Send(message); };
    return ToRpc(ingest::SummarizeJobs(config_, *request, read, send, stream));
  }

 private:
  const Config& config_;
  JobSource& jobs_;
};

struct IngestFlags {
  void AddTo(Flags& flags) {
    flags.Add("--config", config, "The folder of the three configuration files").Value("DIR");
    flags.Add("--secret", secret, "The key for hashing user names: 64 hex digits").Value("FILE");
    server.AddTo(flags);
    flags.Add("--listen-tcp", listen_tcp, "Serve there too, over mutual TLS").Value("HOST:PORT");
    tls.AddTo(flags);
    flags.Add("--from-dump", dump.path, "A job log to read in place of Slurm").Value("PATH|-");
    flags.Add("--format", dump.format, "The log's format, if it is not detected").Value("NAME");
    flags.Add("--columns", dump.columns, "The log's columns, in order or as a map").Value("MAP");
    flags.Add("--readings", readings, "With a dump: saved readings of the other sources")
        .Value("FILE");
  }

  std::string config = "config";
  std::string secret;
  ServerFlags server;
  std::string listen_tcp;
  TlsFlags tls;
  DumpFlags dump;
  std::string readings;
};

absl::Status CheckFlags(const IngestFlags& flags) {
  if (flags.secret.empty()) return UsageError("--secret is required");
  if (flags.listen_tcp.empty() && flags.tls.any()) {
    return UsageError("--tls-cert, --tls-key and --tls-ca are for --listen-tcp");
  }
  const bool about_a_dump =
      !flags.dump.format.empty() || !flags.dump.columns.empty() || !flags.readings.empty();
  if (about_a_dump && flags.dump.path.empty()) {
    return UsageError("--format, --columns and --readings are for --from-dump");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<v1::Readings>> LoadReadings(const std::string& path) {
  if (path.empty()) return std::optional<v1::Readings>();
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  std::optional<v1::Readings> readings(std::in_place);
  if (!readings->ParseFromString(bytes)) return UsageError(path, ": not a daybook.v1.Readings");
  return readings;
}

absl::Status RunIngest(const IngestFlags& flags) {
  if (flags.server.probe) return Probe(flags.server.listen);
  RETURN_IF_ERROR(CheckFlags(flags));
  std::optional<Listener> tcp;
  if (!flags.listen_tcp.empty()) {
    tcp.emplace().address = flags.listen_tcp;
    ASSIGN_OR_RETURN(tcp->credentials, TlsServerCredentials(flags.tls));
  }
  ASSIGN_OR_RETURN(const Config config, LoadConfig(flags.config));
  ASSIGN_OR_RETURN(const std::string secret, ReadUserSecret(flags.secret));
  ASSIGN_OR_RETURN(const std::optional<v1::Readings> readings, LoadReadings(flags.readings));
  ASSIGN_OR_RETURN(const std::unique_ptr<JobSource> jobs,
                   flags.dump.path.empty() ? LiveSource(config) : DumpSource(config, flags.dump));
  IngestService service(config, secret, *jobs, readings);
  SummaryServer summaries(config, *jobs);
  return Serve({&service, &summaries}, flags.server.listen, tcp ? &*tcp : nullptr);
}

}  // namespace
}  // namespace daybook::ingest

int main(int count, char** arguments) {
  daybook::PrepareSignals();
  daybook::Flags flags(
      "daybook-ingest", "Reads the cluster's sources, and hashes user names.",
      "daybook-ingest --config config --secret user-secret --listen ingest.socket");
  daybook::ingest::IngestFlags values;
  values.AddTo(flags);
  if (const std::optional<int> code = flags.Parse(count, arguments)) return *code;
  return daybook::ExitCode("daybook-ingest", daybook::ingest::RunIngest(values));
}
