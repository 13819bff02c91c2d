#include "services/ingest/summaries/summaries.h"

#include <algorithm>
#include <limits>
#include <map>

#include "common/base/status.h"
#include "services/ingest/summaries/work.h"

namespace daybook::ingest {
namespace {

constexpr int kRunsPerMessage = 2000;

using RunsByDate = std::map<Date, std::vector<const Run*>>;

bool HasOwner(const Run& run) {
  return run.uid >= 0 && run.uid < std::numeric_limits<uint32_t>::max();
}

absl::StatusOr<RunTable> ReadRuns(const Config& config, const v1::SummarizeJobsRequest& request,
                                  const ReadJobLog& read, Date since, Date until,
                                  const Reporter& reporter) {
  // A job's next run, which bounds its Lustre counters, can start just after the last day.
  const Instant to = config.calendar.Start(until) + config.sources.prometheus.longest_gap;
  RunTable table({static_cast<double>(config.calendar.Start(since)), static_cast<double>(to)},
                 request.now(), config.slurm.longest_job_days * kSecondsPerDay);
  // The log has been read once already in this run, with all its warnings.
  RecordingReporter quiet([&] { return reporter.Cancelled(); });
  RETURN_IF_ERROR(read(since, until, request.now(), request.skip_bad_rows(), table, quiet));
  table.Finish();
  return table;
}

// The days that are not done, each with its runs in order of their ends.
RunsByDate DaysToDo(const RunTable& table, const Days& days,
                    const v1::SummarizeJobsRequest& request) {
  RunsByDate by_date;
  for (const Run& run : table.runs()) {
    const Date date = days.calendar.DateOf(run.end);
    if (run.ended && date >= days.since && date < days.until) by_date[date].push_back(&run);
  }
  for (const v1::SummarizedDay& done : request.done()) {
    const auto day = by_date.find(DateOfNumber(done.date()));
    if (day != by_date.end() && std::ssize(day->second) == done.runs()) by_date.erase(day);
  }
  for (auto& day : by_date) std::ranges::stable_sort(day.second, {}, &Run::end);
  return by_date;
}

Date FirstStart(const RunsByDate& by_date, const Config& config) {
  Instant first = std::numeric_limits<Instant>::max();
  for (const auto& day : by_date) {
    for (const Run* run : day.second) first = std::min(first, run->start);
  }
  return std::max(config.calendar.DateOf(first),
                  by_date.begin()->first - config.slurm.longest_job_days);
}

v1::RunSummary Describe(const Run& run) {
  v1::RunSummary summary;
  summary.set_uid(static_cast<uint32_t>(run.uid));
  summary.set_id(run.id);
  summary.set_label(run.label);
  summary.set_state(static_cast<uint32_t>(run.state));
  summary.set_submit(run.submit);
  summary.set_start(run.start);
  summary.set_end(run.end);
  summary.set_nodes(run.node_count);
  summary.set_cpus(run.cpus);
  summary.set_gpus(run.gpus);
  return summary;
}

absl::Status SummarizeDay(DayWork work, Date date, const std::vector<const Run*>& runs, Instant now,
                          const SendSummaries& send) {
  for (const Run* run : runs) {
    if (!HasOwner(*run)) continue;
    work.runs.push_back(run);
    work.summaries.push_back(Describe(*run));
  }
  if (work.runs.size() < runs.size()) {
    work.Fail("the job log", Failure("jobs without a uid get no summary; add the column UID"));
  }
  AddEnergy(work);
  AddPerformance(work);
  AddLustre(work);
  AddGpuUse(work);

  v1::SummarizeJobsResponse message;
  for (v1::RunSummary& summary : work.summaries) {
    message.mutable_runs()->add_runs()->Swap(&summary);
    if (message.runs().runs_size() == kRunsPerMessage || &summary == &work.summaries.back()) {
      RETURN_IF_ERROR(send(message));
      message.Clear();
    }
  }
  // The last run's final scrape may be still to come.
  const bool scraped = now >= runs.back()->end + work.config.sources.prometheus.longest_gap;
  message.mutable_day()->set_date(DayNumber(date));
  message.mutable_day()->set_runs(scraped ? std::ssize(runs) : 0);
  message.mutable_day()->set_complete(work.complete);
  return send(message);
}

}  // namespace

absl::Status SummarizeJobs(const Config& config, const v1::SummarizeJobsRequest& request,
                           const ReadJobLog& read, const SendSummaries& send, Reporter& reporter) {
  if (!config.summaries.enabled) {
    return Failure("job_summaries is off in ingest's sources.yaml; switch it on there too");
  }
  const Date today = config.calendar.DateOf(request.now());
  const Days days{
      config.calendar,
      std::max(DateOfNumber(request.window().since()), today - config.summaries.lookback_days),
      std::min(DateOfNumber(request.window().until()), today)};
  if (days.since >= days.until) return absl::OkStatus();
  ASSIGN_OR_RETURN(RunTable table,
                   ReadRuns(config, request, read, days.since, days.until, reporter));
  RunsByDate by_date = DaysToDo(table, days, request);
  if (by_date.empty()) return absl::OkStatus();
  // A long run shared its nodes with jobs that ended before the window.
  if (const Date first = FirstStart(by_date, config); first < days.since) {
    ASSIGN_OR_RETURN(table, ReadRuns(config, request, read, first, days.until, reporter));
    by_date = DaysToDo(table, days, request);
  }

  const RunIndex index(table);
  Prometheus prometheus(config.sources.prometheus, [&] { return reporter.Cancelled(); });
  FaultLog faults("job summaries", reporter);
  int64_t done = 0;
  for (const auto& [date, runs] : by_date) {
    RETURN_IF_ERROR(
        SummarizeDay({config, index, prometheus, faults}, date, runs, request.now(), send));
    reporter.Progress("job summaries", ++done, std::ssize(by_date));
  }
  return absl::OkStatus();
}

}  // namespace daybook::ingest
