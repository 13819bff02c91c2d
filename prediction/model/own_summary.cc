#include "prediction/model/own_summary.h"

#include <algorithm>
#include <vector>

namespace daybook::prediction {
namespace {

constexpr size_t kRecentJobs = 10;

// Sorts `values`, and gives their median.
double SortedMedian(std::vector<double>& values) {
  if (values.empty()) return -1;
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

template <typename Wanted>
OwnPart SummarisePart(absl::Span<const PastJob> jobs, Instant now, Wanted wanted) {
  OwnPart part;
  std::vector<double> runtimes;
  std::vector<double> shares;
  double total = 0;
  for (auto job = jobs.rbegin(); job != jobs.rend(); ++job) {
    if (!wanted(job->request)) continue;
    const double runtime = job->end - job->start;
    const double wait = job->start - job->submit;
    total += runtime;
    if (++part.jobs > kRecentJobs) continue;
    if (part.jobs == 1) {
      part.since_last_end = now - job->end;
      part.since_last_submit = now - job->submit;
      part.last_runtime = runtime;
      part.last_limit = job->request.limit_seconds;
      part.last_wait = wait;
    }
    if (part.jobs == 2) part.second_last_runtime = runtime;
    runtimes.push_back(runtime);
    if (job->request.limit_seconds > 0)
      shares.push_back(1e3 * runtime / job->request.limit_seconds);
    part.recent_wait.Add(RoughLog(wait));
  }
  if (runtimes.empty()) return part;
  part.mean_runtime = total / part.jobs;
  part.median_recent = SortedMedian(runtimes);
  part.shortest_recent = runtimes.front();
  part.longest_recent = runtimes.back();
  part.limit_used = SortedMedian(shares);
  return part;
}

// Where the last hour had more jobs than are visible, it is taken to have had their pace.
double HourlyStarts(absl::Span<const PastJob> jobs, Instant now) {
  size_t starts = 0;
  Instant first = now - 1;
  for (const PastJob& job : jobs) {
    if (job.start < now - kSecondsPerHour) continue;
    ++starts;
    first = std::min(first, job.start);
  }
  if (starts < kOwnHistoryJobs) return starts;
  return static_cast<double>(starts) * kSecondsPerHour / (now - first);
}

}  // namespace

absl::Span<const PastJob> VisibleOwnJobs(const Situation& situation) {
  absl::Span<const PastJob> jobs = situation.own;
  jobs = jobs.last(std::min(jobs.size(), kOwnHistoryJobs));
  while (!jobs.empty() && jobs.front().end < situation.now - kOwnHistorySeconds) {
    jobs.remove_prefix(1);
  }
  return jobs;
}

OwnSummary SummariseOwnJobs(const Situation& situation) {
  const absl::Span<const PastJob> jobs = VisibleOwnJobs(situation);
  const Instant now = situation.now;
  const Request& ours = situation.request;
  OwnSummary summary;
  summary.all = SummarisePart(jobs, now, [](const Request&) { return true; });
  summary.twin = SummarisePart(jobs, now, [&](const Request& past) { return past == ours; });
  summary.same_limit = SummarisePart(jobs, now, [&](const Request& past) {
    return past.limit_seconds == ours.limit_seconds && past.partition == ours.partition;
  });
  summary.started_last_hour = HourlyStarts(jobs, now);
  for (const PastJob& job : jobs) {
    if (job.end >= now - 7 * kSecondsPerDay) {
      summary.work_last_week += static_cast<double>(job.request.size()) * (job.end - job.start);
    }
  }
  return summary;
}

}  // namespace daybook::prediction
