#include "workload/study/survey.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/base/histogram.h"

namespace daybook::workload {
namespace {

class Checker {
 public:
  void Add(const StudiedJob& job) {
    const auto count = [&job](LogCheck& check, bool applies, bool found) {
      check.checked += applies;
      if (!applies || !found) return;
      ++check.found;
      check.completed = check.completed.value_or(0) + (job.state == JobState::kCompleted);
    };
    has_outcomes_ |= job.state != JobState::kOther;
    const bool started = job.start != StudiedJob::kNever;
    const bool limited = job.limit_seconds > 0 && job.used_seconds >= 0;
    count(duration_, job.Has(StudiedJob::kHasDuration), job.Has(StudiedJob::kDurationDiffers));
    count(order_, started && job.end != StudiedJob::kNever, job.Has(StudiedJob::kEndsBeforeStart));
    count(list_, job.Has(StudiedJob::kHasCpuList), job.Has(StudiedJob::kCpuListDiffers));
    count(used_memory_, job.ran(), !job.Has(StudiedJob::kHasUsedMemory));
    count(asked_memory_, true, !job.Has(StudiedJob::kHasRequestedMemory));
    count(wait_, started && !job.Has(StudiedJob::kNoSubmit), job.start < 0);
    count(limit_, limited, job.Has(StudiedJob::kPastLimit));
    count(far_limit_, limited, job.Has(StudiedJob::kFarPastLimit));
    count(clusters_, job.Has(StudiedJob::kHasClusterCount), job.Has(StudiedJob::kSeveralClusters));
  }

  std::vector<LogCheck> Finish(bool has_own_durations) {
    const auto forget = [](LogCheck& check) { check = {check.key, check.meaning}; };
    if (!has_own_durations) forget(duration_);
    // Where no job has memory, the log lacks the field.
    if (used_memory_.found == used_memory_.checked) forget(used_memory_);
    if (asked_memory_.found == asked_memory_.checked) forget(asked_memory_);
    std::vector<LogCheck> checks = {duration_, order_, list_,      used_memory_, asked_memory_,
                                    wait_,     limit_, far_limit_, clusters_};
    for (LogCheck& check : checks) {
      if (!has_outcomes_ || check.checked == 0) check.completed.reset();
    }
    return checks;
  }

 private:
  bool has_outcomes_ = false;
  LogCheck duration_{"duration_differs", "duration is not end less start"};
  LogCheck order_{"ends_before_start", "ends before it starts"};
  LogCheck list_{"processor_list_differs", "processor list differs from its count"};
  LogCheck used_memory_{"without_memory", "used memory is zero or missing"};
  LogCheck asked_memory_{"without_memory_request", "requested memory is zero or missing"};
  LogCheck wait_{"negative_wait", "starts before it is submitted"};
  LogCheck limit_{"past_limit", "ran past its time limit"};
  LogCheck far_limit_{"far_past_limit", "ran over 5 minutes past its time limit"};
  LogCheck clusters_{"several_clusters", "ran on several clusters"};
};

struct TimeSpan {
  Instant first = std::numeric_limits<Instant>::max();
  Instant last = kNoTime;

  void Include(Instant instant) {
    first = std::min(first, instant);
    last = std::max(last, instant);
  }
  bool empty() const { return last == kNoTime; }
};

void Widen(Survey::Range& range, int32_t size) {
  if (size < 0) return;
  range.least = range.least < 0 ? size : std::min(range.least, size);
  range.most = std::max(range.most, size);
}

// A log cut by end time is sparse until its first end; one cut by submission drains after its last
// submission. Either way, jobs that crossed an edge are missing for as long as jobs last.
SparseEnds FindSparseEnds(const JobTable& table, const TimeSpan& submits, const TimeSpan& ends,
                          double turnaround) {
  const int64_t margin = std::llround(turnaround);
  SparseEnds sparse{std::max(submits.first + margin, ends.first),
                    std::min(ends.last - margin, submits.last)};
  sparse.steady_until = std::max(sparse.steady_until, sparse.steady_from);
  table.ForEachJob([&sparse](const StudiedJob& job) {
    if (job.submit == kNoTime) return;
    sparse.jobs_before += job.submit < sparse.steady_from;
    sparse.jobs_after += job.submit > sparse.steady_until;
  });
  return sparse;
}

}  // namespace

Survey SurveyLog(const JobTable& table, const StudyOptions& options) {
  Survey survey;
  Checker checker;
  TimeSpan submits;
  TimeSpan ends;
  TimeSpan all;
  Histogram turnarounds;
  bool all_finished = true;
  table.ForEachJob([&](const StudiedJob& job) {
    checker.Add(job);
    for (const SizeUnit unit : {SizeUnit::kNodes, SizeUnit::kProcessors, SizeUnit::kGpus}) {
      Widen(survey.sizes[static_cast<size_t>(unit)], SizeOf(job, unit));
    }
    all_finished = all_finished && job.finished();
    if (job.submit == kNoTime) return;
    submits.Include(job.submit);
    all.Include(job.submit);
    if (job.start != StudiedJob::kNever) {
      all.Include(job.submit + job.start);
      if (job.end == StudiedJob::kNever) {
        all.Include(job.submit + job.start + std::max(job.used_seconds, 0));
      }
    }
    if (job.end < 0) return;
    ends.Include(job.submit + job.end);
    all.Include(job.submit + job.end);
    turnarounds.Add(job.end);
  });
  survey.checks = checker.Finish(options.has_own_durations);
  if (all.empty()) return survey;
  survey.first = all.first;
  survey.last = all.last;
  const std::optional<double> turnaround = turnarounds.Percentile(0.99);
  if (all_finished && turnaround) {
    survey.sparse_ends = FindSparseEnds(table, submits, ends, *turnaround);
  }
  return survey;
}

}  // namespace daybook::workload
