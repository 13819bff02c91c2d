// What people request, what they use, and who waits. Durations are seconds of wall time unless a
// name says otherwise. A figure that the log cannot give has no value.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "common/base/calendar.h"
#include "common/base/spread.h"
#include "workload/study/job_table.h"

namespace daybook::workload {

enum class SizeUnit { kNodes, kProcessors, kGpus };
absl::string_view SizeUnitName(SizeUnit unit);

// kUnknown where the log does not say. No GPUs is a size; no nodes or processors is not.
inline int32_t SizeOf(const StudiedJob& job, SizeUnit unit) {
  if (unit == SizeUnit::kNodes) return job.nodes;
  return unit == SizeUnit::kProcessors ? job.cpus : job.gpus;
}

struct StudyFilters {
  // By the day of submission; `until` is exclusive.
  std::optional<Date> since;
  std::optional<Date> until;
  // Any of these; none means all.
  std::vector<std::string> queues;
  std::vector<std::string> without_queues;
  // All of these, in any letter case.
  std::vector<std::string> flags;
  std::vector<std::string> without_flags;
  // Drop jobs that request more than their bin's limit.
  bool within_limits = false;
};

struct StudyOptions {
  Calendar calendar;
  bool has_dates = true;
  // Whether the log states a run's duration apart from its start and end.
  bool has_own_durations = true;
  // By default nodes where the log has them, else processors.
  std::optional<SizeUnit> unit;
  // Lower edges, ascending. By default powers of two or four that cover the log.
  std::vector<int32_t> bins;
  // One for each of `bins`, or none.
  std::vector<int64_t> bin_limits;
  StudyFilters filters;
};

// Sums over a set of jobs.
struct JobSums {
  int64_t jobs = 0;
  int64_t ran = 0;
  int64_t with_request = 0;
  int64_t with_size = 0;
  int64_t with_use = 0;
  int64_t requested_seconds = 0;
  int64_t used_seconds = 0;
  // Wall time x size.
  double used_size_seconds = 0;

  // Over finished jobs that ran and have a request.
  int64_t compared = 0;
  int64_t compared_requested_seconds = 0;
  int64_t compared_used_seconds = 0;
  double used_share_sum = 0;

  int64_t with_slowdown = 0;
  double slowdown_sum = 0;
  int64_t with_energy = 0;
  double energy_joules = 0;

  // Of a resource, over the finished jobs whose use of it was measured: units x seconds.
  struct Efficiency {
    void Merge(const Efficiency& other);
    std::optional<double> Share() const;

    int64_t jobs = 0;
    double used = 0;
    double held = 0;
  };
  Efficiency cpu;
  Efficiency memory;

  void Merge(const JobSums& other);

  std::optional<double> RequestedHours() const;
  std::optional<double> UsedHours() const;
  std::optional<double> UsedSizeHours() const;
  std::optional<double> MeanRequestedHours() const;
  // All that was used over all that was requested.
  std::optional<double> RequestUsedShare() const;
  // The mean of each job's own share.
  std::optional<double> MeanJobUsedShare() const;
  std::optional<double> MeanSlowdown() const;
  std::optional<double> EnergyKwh() const;
};

struct SizeBin {
  int32_t from = 0;
  // Inclusive; the last bin has none.
  std::optional<int32_t> to;
  std::optional<int64_t> limit_seconds;
  // None without a limit, or where no job has a request.
  std::optional<int64_t> jobs_over_limit = 0;
  JobSums usage;
  Spread wait;
};

struct QueueFigures {
  // Empty for the jobs that name no queue.
  std::string name;
  int64_t jobs = 0;
  Spread wait;
};

struct SizeFigures {
  int32_t size = 0;
  JobSums usage;
};

struct RequestCount {
  int32_t seconds = 0;
  int64_t jobs = 0;
};

struct LoadStep {
  Instant start = 0;
  int64_t submitted = 0;
  // Means over the step.
  double in_use = 0;
  double waiting_jobs = 0;
};

struct Load {
  // "hour", "day" or "week".
  absl::string_view step;
  std::vector<LoadStep> steps;
};

struct LogCheck {
  absl::string_view key;
  absl::string_view meaning;
  // Zero where the log lacks the fields.
  int64_t checked = 0;
  int64_t found = 0;
  // How many of those found completed, if the log has outcomes.
  std::optional<int64_t> completed = 0;
};

// A log of finished jobs lacks those that crossed its edges. Only between `steady_from` and
// `steady_until` are 99% of jobs short enough to be in it.
struct SparseEnds {
  Instant steady_from = 0;
  Instant steady_until = 0;
  int64_t jobs_before = 0;
  int64_t jobs_after = 0;
};

struct FilterCount {
  absl::string_view name;
  int64_t dropped = 0;
};

// Monday first, then the local hour.
using Arrivals = std::array<std::array<int64_t, 24>, 7>;

struct ArrivalSums {
  std::array<int64_t, 7> by_weekday{};
  std::array<int64_t, 24> by_hour{};
};
ArrivalSums SumArrivals(const Arrivals& arrivals);

struct Study {
  Calendar calendar;
  bool has_dates = true;
  SizeUnit unit = SizeUnit::kNodes;

  int64_t repeated_rows = 0;
  int64_t continuing_rows = 0;
  int64_t jobs_found = 0;
  // In the order applied; a job counts under the first that drops it.
  std::vector<FilterCount> filters;
  // Of all jobs found.
  std::vector<LogCheck> checks;
  std::optional<SparseEnds> sparse_ends;

  // The rest is of the jobs that the filters kept.
  JobSums total;
  std::optional<int64_t> people;
  std::optional<Instant> first_submit;
  std::optional<Instant> last_submit;
  Spread wait;
  // max(1, (wait + used) / max(used, 10 s)).
  Spread slowdown;
  std::vector<SizeBin> bins;
  int64_t jobs_without_size = 0;
  int64_t jobs_below_bins = 0;
  // Most jobs first; empty if the log has no queues.
  std::vector<QueueFigures> queues;
  // Each value that occurs, ascending.
  std::vector<SizeFigures> sizes;
  std::vector<RequestCount> requests;
  std::array<int64_t, kJobStateNames.size()> outcomes{};
  std::optional<Arrivals> arrivals;
  Load load;
};

// A UsageError for options that no log could serve.
absl::Status CheckStudyOptions(const StudyOptions& options);

// `table` has been joined; the filters leave their jobs out of it. An option that the log cannot
// serve is a UsageError.
absl::StatusOr<Study> StudyWorkload(JobTable& table, const StudyOptions& options);

}  // namespace daybook::workload
