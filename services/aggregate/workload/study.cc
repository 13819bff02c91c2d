#include "services/aggregate/workload/study.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

#include <absl/container/flat_hash_map.h>

#include "common/base/status.h"
#include "services/aggregate/workload/filters.h"
#include "services/aggregate/workload/survey.h"
#include "services/aggregate/workload/timeline.h"

namespace daybook::aggregate {
namespace {

absl::StatusOr<SizeUnit> ChooseUnit(const Survey& survey, std::optional<SizeUnit> wanted) {
  const auto has = [&survey](SizeUnit unit) { return survey.SizesIn(unit).most > 0; };
  if (!wanted) return has(SizeUnit::kNodes) ? SizeUnit::kNodes : SizeUnit::kProcessors;
  if (has(*wanted)) return *wanted;
  return UsageError("cannot measure size in ", SizeUnitName(*wanted),
                    ": no job in the log has any; leave out --size, or name the column with "
                    "--columns");
}

std::vector<int32_t> DefaultEdges(Survey::Range sizes) {
  std::vector<int32_t> edges;
  if (sizes.least == 0) edges.push_back(0);
  const int64_t first = std::bit_floor(static_cast<uint32_t>(std::max(sizes.least, 1)));
  constexpr int64_t kMostDoublings = 9;
  const int64_t factor = sizes.most >= first << kMostDoublings ? 4 : 2;
  for (int64_t edge = first; edge <= sizes.most; edge *= factor) {
    edges.push_back(static_cast<int32_t>(edge));
  }
  return edges;
}

std::vector<SizeBin> MakeBins(const StudyOptions& options, Survey::Range sizes) {
  std::vector<SizeBin> bins;
  for (const int32_t edge : options.bins.empty() ? DefaultEdges(sizes) : options.bins) {
    if (!bins.empty()) bins.back().to = edge - 1;
    bins.push_back({edge});
    if (!options.bin_limits.empty()) {
      bins.back().limit_seconds = options.bin_limits[bins.size() - 1];
    }
  }
  return bins;
}

bool HasSlowdown(const LoggedJob& job) {
  return job.has_wait() && job.used_seconds >= 0 && job.finished();
}

double Slowdown(const LoggedJob& job) {
  // Without a bound, jobs of a second or two would decide the mean.
  constexpr double kShortest = 10;
  const double used = job.used_seconds;
  return std::max(1.0, (job.start + used) / std::max(used, kShortest));
}

void AddUsage(const LoggedJob& job, absl::Span<const LoggedJob> runs, SizeUnit unit, Usage& usage) {
  ++usage.jobs;
  usage.ran += job.ran();
  usage.with_size += SizeOf(job, unit) >= 0;
  usage.with_wait += job.has_wait();
  if (job.limit_seconds > 0) {
    ++usage.with_request;
    usage.requested_seconds += job.limit_seconds;
  }
  if (job.energy_joules > 0) {
    ++usage.with_energy;
    usage.energy_joules += job.energy_joules;
  }
  if (job.used_seconds < 0) return;
  ++usage.with_use;
  usage.used_seconds += job.used_seconds;
  for (const LoggedJob& run : runs) {
    usage.used_size_seconds +=
        static_cast<double>(std::max(run.used_seconds, 0)) * std::max(SizeOf(run, unit), 0);
  }
  if (HasSlowdown(job)) {
    ++usage.with_slowdown;
    usage.slowdown_sum += Slowdown(job);
  }
  if (job.limit_seconds > 0 && job.finished()) {
    ++usage.compared;
    usage.compared_requested_seconds += job.limit_seconds;
    usage.compared_used_seconds += job.used_seconds;
    usage.used_share_sum += static_cast<double>(job.used_seconds) / job.limit_seconds;
  }
}

// Reorders `values`.
template <typename Value>
Spread SpreadOf(std::vector<Value>& values) {
  Spread spread{static_cast<int64_t>(values.size())};
  if (values.empty()) return spread;
  spread.mean = std::accumulate(values.begin(), values.end(), 0.0) / spread.samples;
  // Each selection leaves the larger values after it, so the next looks only there.
  auto rest = values.begin();
  const auto percentile = [&](double share) {
    const double rank = share * static_cast<double>(values.size() - 1);
    const auto low = values.begin() + static_cast<ptrdiff_t>(rank);
    std::nth_element(rest, low, values.end());
    rest = low;
    const double high = low + 1 == values.end() ? *low : *std::min_element(low + 1, values.end());
    return *low + (high - *low) * (rank - static_cast<double>(low - values.begin()));
  };
  spread.p50 = percentile(0.5);
  spread.p90 = percentile(0.9);
  spread.p99 = percentile(0.99);
  spread.max = *std::max_element(rest, values.end());
  return spread;
}

// The waits of each group; `counts` has their numbers, and `group_of` gives -1 for no group.
template <typename GroupOf>
std::vector<Spread> WaitSpreads(const JobTable& table, const std::vector<int64_t>& counts,
                                GroupOf group_of) {
  std::vector<std::vector<int32_t>> waits(counts.size());
  for (size_t group = 0; group < counts.size(); ++group) waits[group].reserve(counts[group]);
  table.ForEachJob([&](const LoggedJob& job) {
    const int64_t group = job.has_wait() ? group_of(job) : -1;
    if (group >= 0) waits[group].push_back(job.start);
  });
  std::vector<Spread> spreads;
  spreads.reserve(waits.size());
  for (std::vector<int32_t>& values : waits) spreads.push_back(SpreadOf(values));
  return spreads;
}

void MeasureSizes(const JobTable& table, Study& study) {
  struct OfSize {
    Usage usage;
    int bin = -1;
  };
  absl::flat_hash_map<int32_t, OfSize> sizes;
  absl::flat_hash_map<int32_t, int64_t> requests;
  std::vector<bool> people(table.user_count());
  table.ForEachJob([&](const LoggedJob& job) {
    const int32_t size = SizeOf(job, study.unit);
    OfSize& entry = sizes[size];
    if (entry.usage.jobs == 0) entry.bin = BinOf(study.bins, size);
    AddUsage(job, table.RunsOf(job), study.unit, entry.usage);
    if (job.limit_seconds > 0) ++requests[job.limit_seconds];
    if (entry.bin >= 0) {
      SizeBin& bin = study.bins[entry.bin];
      bin.jobs_over_limit += bin.limit_seconds && job.limit_seconds > *bin.limit_seconds;
    }
    ++study.outcomes[static_cast<size_t>(job.state)];
    people[job.user] = true;
  });
  if (people.size() > 1) study.people = std::count(people.begin() + 1, people.end(), true);

  for (const auto& [size, entry] : sizes) study.sizes.push_back({size, entry.usage});
  std::sort(study.sizes.begin(), study.sizes.end(),
            [](const SizeFigures& a, const SizeFigures& b) { return a.size < b.size; });
  for (const SizeFigures& figures : study.sizes) {
    study.total.Merge(figures.usage);
    const int bin = BinOf(study.bins, figures.size);
    if (bin >= 0) {
      study.bins[bin].usage.Merge(figures.usage);
    } else {
      (figures.size < 0 ? study.jobs_without_size : study.jobs_below_bins) += figures.usage.jobs;
    }
  }
  if (study.jobs_without_size > 0) study.sizes.erase(study.sizes.begin());

  for (const auto& [seconds, jobs] : requests) study.requests.push_back({seconds, jobs});
  std::sort(study.requests.begin(), study.requests.end(),
            [](const RequestCount& a, const RequestCount& b) { return a.seconds < b.seconds; });
}

void MeasureWaits(const JobTable& table, Study& study) {
  study.wait = WaitSpreads(table, {study.total.with_wait}, [](const LoggedJob&) { return 0; })[0];

  std::vector<int64_t> counts;
  counts.reserve(study.bins.size());
  for (const SizeBin& bin : study.bins) counts.push_back(bin.usage.with_wait);
  const std::vector<Spread> spreads = WaitSpreads(table, counts, [&study](const LoggedJob& job) {
    return BinOf(study.bins, SizeOf(job, study.unit));
  });
  for (size_t bin = 0; bin < spreads.size(); ++bin) study.bins[bin].wait = spreads[bin];

  std::vector<float> slowdowns;
  slowdowns.reserve(study.total.with_slowdown);
  table.ForEachJob([&slowdowns](const LoggedJob& job) {
    if (HasSlowdown(job)) slowdowns.push_back(static_cast<float>(Slowdown(job)));
  });
  study.slowdown = SpreadOf(slowdowns);
  study.slowdown.mean = study.total.MeanSlowdown();
}

void MeasureQueues(const JobTable& table, Study& study) {
  if (table.queues().size() == 1) return;
  std::vector<int64_t> jobs(table.queues().size());
  table.ForEachJob([&jobs](const LoggedJob& job) { ++jobs[job.queue]; });
  const std::vector<Spread> spreads =
      WaitSpreads(table, jobs, [](const LoggedJob& job) { return int64_t{job.queue}; });
  for (uint32_t queue = 0; queue < jobs.size(); ++queue) {
    if (jobs[queue] == 0) continue;
    study.queues.push_back({table.QueueLabel(queue), jobs[queue], spreads[queue]});
  }
  std::sort(study.queues.begin(), study.queues.end(),
            [](const QueueFigures& a, const QueueFigures& b) {
              return a.jobs != b.jobs ? a.jobs > b.jobs : a.name < b.name;
            });
}

void MeasureTimes(const JobTable& table, const Survey& survey, Study& study) {
  if (survey.first == kNoTime) return;
  ArrivalCounter arrivals(study.calendar);
  LoadMeter load(study.calendar, survey.first, survey.last, study.unit);
  Instant first = survey.last;
  Instant last = kNoTime;
  table.ForEachJob([&](const LoggedJob& job) {
    load.Add(job, table.RunsOf(job));
    if (job.Has(LoggedJob::kNoSubmit)) return;
    arrivals.Add(job.submit);
    first = std::min(first, job.submit);
    last = std::max(last, job.submit);
  });
  study.load = load.Finish();
  if (last == kNoTime) return;
  study.first_submit = first;
  study.last_submit = last;
  if (study.has_dates) study.arrivals = arrivals.counts();
}

}  // namespace

absl::Status CheckStudyOptions(const StudyOptions& options) {
  const std::vector<int32_t>& edges = options.bins;
  if (std::adjacent_find(edges.begin(), edges.end(), std::greater_equal()) != edges.end() ||
      (!edges.empty() && edges.front() < 0)) {
    return UsageError("--bins takes lower edges in ascending order, as in 1,126,313");
  }
  if (!options.bin_limits.empty() && options.bin_limits.size() != options.bins.size()) {
    return UsageError("--limits has ", options.bin_limits.size(), " values and --bins has ",
                      options.bins.size(), "; give one time limit for each bin");
  }
  const StudyFilters& filters = options.filters;
  if (filters.since && filters.until && *filters.until <= *filters.since) {
    return UsageError("--until is exclusive, and must be later than --since");
  }
  if (filters.within_limits && options.bin_limits.empty()) {
    return UsageError("--within-limits needs --limits, with a time limit for each bin");
  }
  return absl::OkStatus();
}

absl::StatusOr<Study> StudyWorkload(JobTable& table, const StudyOptions& options) {
  RETURN_IF_ERROR(CheckStudyOptions(options));
  const Survey survey = SurveyLog(table, options);
  Study study;
  study.has_dates = options.has_dates;
  if (options.has_dates) study.calendar = options.calendar;
  study.repeated_rows = table.repeated_rows();
  study.continuing_rows = table.continuing_rows();
  study.jobs_found = table.jobs_found();
  study.checks = survey.checks;
  study.sparse_ends = survey.sparse_ends;
  ASSIGN_OR_RETURN(study.unit, ChooseUnit(survey, options.unit));
  study.bins = MakeBins(options, survey.SizesIn(study.unit));
  ASSIGN_OR_RETURN(study.filters, ApplyFilters(table, options, study.bins, study.unit));
  MeasureSizes(table, study);
  MeasureWaits(table, study);
  MeasureQueues(table, study);
  MeasureTimes(table, survey, study);
  return study;
}

}  // namespace daybook::aggregate
