#include "cli/pipeline/pipeline.h"

#include <csignal>
#include <optional>
#include <utility>

#include "cli/pipeline/outcome.h"
#include "cli/pipeline/preview.h"
#include "cli/pipeline/served_site.h"
#include "cli/verb/console.h"
#include "common/base/status.h"
#include "common/base/text.h"
#include "common/rpc/client.h"
#include "common/rpc/events.h"
#include "daybook/v1/gate.grpc.pb.h"
#include "daybook/v1/publish.grpc.pb.h"
#include "site/generator/build.h"
#include "site/output/folder.h"

namespace daybook::cli {
namespace {

absl::StatusOr<v1::CollectOptions> OptionsOf(const Pipeline& flags, const Calendar& calendar) {
  ASSIGN_OR_RETURN(const Instant now, ParseNow(flags.now, calendar));
  ASSIGN_OR_RETURN(const std::optional<Date> since, ParseDayFlag("--since", flags.since));
  ASSIGN_OR_RETURN(const std::optional<Date> until, ParseDayFlag("--until", flags.until));
  if (since && until && *since >= *until) {
    return UsageError("--until is exclusive, so it must be later than --since");
  }
  const bool retract = flags.task == Pipeline::kRetract;
  if (retract && (!since || !until)) {
    return UsageError("give the first day to retract as --since, and the day after the last as ",
                      "--until");
  }
  v1::CollectOptions options;
  options.set_retract(retract);
  options.set_now(now);
  if (since) options.set_since(DayNumber(*since));
  if (until) options.set_until(DayNumber(*until));
  options.set_dry_run(flags.dry_run || !flags.preview.empty());
  options.set_skip_bad_rows(flags.skip_bad_rows);
  options.set_accept_new_secret(flags.accept_new_secret);
  options.set_replace(flags.replace);
  options.set_cluster(flags.cluster);
  return options;
}

absl::StatusOr<ChainFlags> ChainOf(const Pipeline& flags, bool dry_run) {
  if (flags.dump.empty() && !(flags.format.empty() && flags.columns.empty())) {
    return UsageError("--format and --columns describe a dump; name it with --from-dump");
  }
  if (!flags.dump.empty() && flags.dump != "-" && !Exists(flags.dump)) {
    return UsageError("--from-dump ", flags.dump, ": no such file or folder");
  }
  ChainFlags chain = flags.chain;
  if (flags.task == Pipeline::kRetract && !chain.state.empty() && chain.gate.empty() &&
      !Exists(StateLayout{chain.state}.gate())) {
    return UsageError("--state ", chain.state, " has never been used; give that of `daybook run`");
  }
  chain.read_only = dry_run;
  for (const auto& [flag, value] :
       {std::pair{"--from-dump=", flags.dump}, std::pair{"--format=", flags.format},
        std::pair{"--columns=", flags.columns}}) {
    if (!value.empty()) chain.ingest_arguments.push_back(flag + value);
  }
  return chain;
}

// Relays a stream's events, gives `take` each message, and keeps the report that ends it.
template <typename Response, typename Report, typename Take>
absl::Status AwaitReport(Call& call, std::unique_ptr<grpc::ClientReader<Response>> reader,
                         absl::string_view peer, Reporter& reporter, std::optional<Report>& report,
                         Take take) {
  RETURN_IF_ERROR(ReadStream(call.context(), std::move(reader), peer, [&](Response& response) {
    if (response.has_event()) Relay(response.event(), reporter);
    if (response.has_report()) report = response.report();
    return take(response);
  }));
  return report ? absl::OkStatus() : Failure(peer, " ended without a report; run again");
}

absl::Status CollectHalf(Services& services, const Pipeline& flags, const Config& config,
                         const v1::CollectOptions& options, int64_t timeout, Reporter& reporter,
                         RunOutcome& outcome) {
  ASSIGN_OR_RETURN(const ChainFlags chain, ChainOf(flags, options.dry_run()));
  std::optional<TemporaryFolder> preview;
  if (!flags.preview.empty()) {
    RETURN_IF_ERROR(PreparePreview(flags.preview, flags.publish.repository));
    ASSIGN_OR_RETURN(TemporaryFolder data, TemporaryFolder::Make());
    preview.emplace(std::move(data));
  }
  ASSIGN_OR_RETURN(const auto channel, services.StartGate(chain));
  v1::CollectRequest request;
  *request.mutable_options() = options;
  request.set_preview(preview.has_value());
  const auto gate = v1::GateV2Service::NewStub(channel);
  Call call(timeout);
  const auto take = [&](const v1::CollectResponse& response) {
    if (!preview || !response.has_file()) return absl::OkStatus();
    return KeepPreviewFile(response.file(), preview->path());
  };
  RETURN_IF_ERROR(
      services.Explain(AwaitReport(call, gate->Collect(&call.context(), request),
                                   "daybook-privacy-gate", reporter, outcome.release, take)));
  services.Stop();
  if (!preview) return absl::OkStatus();
  ASSIGN_OR_RETURN(
      const site::BuiltSite built,
      site::BuildSite({.sources = {{preview->path(), &config}}, .out = flags.preview}));
  outcome.preview = built.index;
  return absl::OkStatus();
}

absl::Status PublishHalf(Services& services, const Pipeline& flags, Instant now, int64_t timeout,
                         Reporter& reporter, RunOutcome& outcome) {
  ASSIGN_OR_RETURN(const auto channel, services.StartPublish(flags.publish, flags.chain.state));
  v1::PublishRequest request;
  request.set_now(now);
  request.set_dry_run(flags.dry_run);
  const auto publish = v1::PublishService::NewStub(channel);
  Call call(timeout);
  return services.Explain(AwaitReport(call, publish->Publish(&call.context(), request),
                                      "daybook-publish", reporter, outcome.commit,
                                      [](const v1::PublishResponse&) { return absl::OkStatus(); }));
}

}  // namespace

void Pipeline::Define(Flags& flags) {
  flags.Add("--config", config, "Holds cluster.yaml, groups.yaml and sources.yaml")
      .Value("DIR")
      .Environment("DAYBOOK_CONFIG");
  if (task == kRetract) {
    chain.AddTo(flags);
    flags.Add("--since", since, "The first day to take back").Value("DAY").Required();
    flags.Add("--until", until, "The day after the last").Value("DAY").Required();
  } else if (task != kPublish) {
    chain.AddTo(flags);
    flags.Add("--since", since, "The first day; a long window is a backfill").Value("DAY");
    flags.Add("--until", until, "The day after the last").Value("DAY");
    flags.Add("--from-dump", dump, "Read this job log, folder, or - in place of Slurm")
        .Value("PATH");
    flags.Add("--format", format, "The dump's format, if it is not detected").Value("NAME");
    flags.Add("--columns", columns, "The dump's columns, if it does not name them").Value("MAP");
    flags.Add("--skip-bad-rows", skip_bad_rows, "Count unreadable rows, and go on");
    flags.Add("--cluster", cluster, "The cluster to read from a log of several").Value("NAME");
    flags.Add("--replace", replace, "Let this run take usage from settled days");
    flags.Add("--accept-new-secret", accept_new_secret, "Go on with a replaced user-name secret");
  } else {
    flags.Add("--state", chain.state, "The state that holds the outbox and the gate's key")
        .Value("DIR")
        .Environment("DAYBOOK_STATE");
  }
  if (task != kCollect) {
    publish.AddTo(flags);
    flags.Add("--site", site, "After the commit, rebuild the site here, for a web server")
        .Value("DIR")
        .Environment("DAYBOOK_SITE");
  }
  flags.Add("--now", now, "The snapshot time, local or with an offset").Value("TIME");
  flags.Add("--timeout", timeout, "Give up on a service after this long").Value("SPAN");
  flags.Add("--dry-run", dry_run, "Show what would change and who would be named; change nothing");
  if (task != kPublish) {
    flags.Add("--preview", preview, "A dry run that also builds its site, privately").Value("DIR");
  }
  flags.Add("--json", json, "Print the result as JSON");
}

absl::Status Pipeline::Run() {
  // A closed pipe is then an error, after which the children are ended in good order.
  signal(SIGPIPE, SIG_IGN);
  Console console;
  ASSIGN_OR_RETURN(const Config settings, LoadAndWarn(config, console));
  ASSIGN_OR_RETURN(const v1::CollectOptions options, OptionsOf(*this, settings.calendar));
  const int64_t seconds = ParseSpan(timeout).value_or(0);
  if (seconds <= 0 || seconds > 366 * kSecondsPerDay) {
    return UsageError("--timeout: expected a span such as 90m or 12h, not ", Quoted(timeout));
  }
  // A dry run leaves no release for publish to look at.
  const bool publishes = task == kPublish || (task == kRun && !options.dry_run()) ||
                         (task == kRetract && !options.dry_run() && !publish.repository.empty());
  if (publishes && publish.repository.empty()) {
    return UsageError("--repo is required: a local path or a URL");
  }
  RETURN_IF_ERROR(RefuseStateInRepository(chain.state, publish.repository));
  RETURN_IF_ERROR(RefuseMisplacedSite(*this, settings));
  // In a real run, trouble with the web server's folder must not cost the night's commit.
  if (options.dry_run() && !site.empty()) RETURN_IF_ERROR(site::CheckSiteFolder(site, "--site"));

  Services services(config);
  RunOutcome outcome{.dry_run = options.dry_run(), .retraction = task == kRetract};
  if (task != kPublish) {
    RETURN_IF_ERROR(CollectHalf(services, *this, settings, options, seconds, console, outcome));
  }
  if (publishes) {
    RETURN_IF_ERROR(PublishHalf(services, *this, options.now(), seconds, console, outcome));
  }
  services.Stop();
  console.ClearBar();
  if (outcome.commit && !outcome.dry_run && !site.empty()) {
    outcome.site = RebuildSite(*this, settings, outcome.commit->sequence(), console);
  }
  outcome.warnings = console.warnings();
  RETURN_IF_ERROR(Print(json ? OutcomeJson(outcome) : OutcomeText(outcome)));
  if (!outcome.site || outcome.site->ok()) return absl::OkStatus();
  return Failure("commit ", outcome.commit->commit().substr(0, 12), " is published, but the site ",
                 "was not rebuilt: ", outcome.site->status().message(),
                 "\nThe next run tries again, as does `daybook publish` with --site.");
}

}  // namespace daybook::cli
