#include "workload/study/study.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <limits>
#include <map>

#include <absl/container/flat_hash_map.h>

#include "common/base/status.h"
#include "workload/study/filters.h"
#include "workload/study/survey.h"
#include "workload/study/timeline.h"

namespace daybook::workload {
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

bool HasSlowdown(const StudiedJob& job) {
  return job.has_wait() && job.used_seconds >= 0 && job.finished();
}

double Slowdown(const StudiedJob& job) {
  // Without a bound, jobs of a second or two would decide the mean.
  constexpr double kShortest = 10;
  const double used = job.used_seconds;
  return std::max(1.0, (job.start + used) / std::max(used, kShortest));
}

void AddUsage(const StudiedJob& job, absl::Span<const StudiedJob> runs, SizeUnit unit,
              JobSums& usage) {
  ++usage.jobs;
  usage.ran += job.ran();
  usage.with_size += SizeOf(job, unit) >= 0;
  if (job.limit_seconds > 0) {
    ++usage.with_request;
    usage.requested_seconds += job.limit_seconds;
  }
  if (job.used_seconds < 0) return;
  ++usage.with_use;
  usage.used_seconds += job.used_seconds;
  for (const StudiedJob& run : runs) {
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

void AddMeasurements(const JobTable& table, const StudiedJob& job, JobSums& usage) {
  const double joules = table.SumOverRuns(job, &Measurements::energy_joules);
  usage.with_energy += joules > 0;
  usage.energy_joules += joules;
  if (!job.finished()) return;
  JobSums::Efficiency cpu;
  JobSums::Efficiency memory;
  for (const StudiedJob& run : table.RunsOf(job)) {
    const Measurements& measured = table.MeasurementsOf(run);
    const double seconds = run.used_seconds;
    if (seconds <= 0) continue;
    if (measured.cpu_seconds >= 0 && run.cpus > 0) {
      cpu.Merge({1, measured.cpu_seconds, seconds * run.cpus});
    }
    if (measured.peak_memory_mib > 0 && measured.requested_memory_mib > 0) {
      memory.Merge(
          {1, seconds * measured.peak_memory_mib, seconds * measured.requested_memory_mib});
    }
  }
  usage.cpu.Merge({cpu.jobs > 0, cpu.used, cpu.held});
  usage.memory.Merge({memory.jobs > 0, memory.used, memory.held});
}

// The table is far larger than any cache, so all figures share two passes over it.
class Measurer {
 public:
  Measurer(const JobTable& table, const Survey& survey, Study& study)
      : table_(table),
        study_(study),
        people_(table.user_count()),
        bin_waits_(study.bins.size()),
        queue_waits_(table.queues().size()),
        queue_jobs_(table.queues().size()),
        arrivals_(study.calendar) {
    if (survey.first != kNoTime)
      load_.emplace(study.calendar, survey.first, survey.last, study.unit);
    for (size_t size = 0; size < small_sizes_.size(); ++size) {
      small_sizes_[size].bin = BinOf(study.bins, static_cast<int32_t>(size));
    }
  }

  void Measure() {
    table_.ForEachJob([this](const StudiedJob& job) {
      Add(job);
      ForEachSpread(job, [](auto& finder, auto value) { finder.Count(value); });
    });
    waits_.Plan();
    slowdowns_.Plan();
    for (auto* finders : {&bin_waits_, &queue_waits_}) {
      for (SpreadFinder<int32_t>& finder : *finders) finder.Plan();
    }
    table_.ForEachJob([this](const StudiedJob& job) {
      ForEachSpread(job, [](auto& finder, auto value) { finder.Keep(value); });
    });
    FinishSizes();
    FinishWaits();
    FinishTimes();
  }

 private:
  struct OfSize {
    JobSums usage;
    int bin = -1;
  };

  OfSize& SizeEntry(const StudiedJob& job) {
    const int32_t size = SizeOf(job, study_.unit);
    if (static_cast<size_t>(size) < small_sizes_.size()) return small_sizes_[size];
    const auto [entry, is_new] = other_sizes_.try_emplace(size);
    if (is_new) entry->second.bin = BinOf(study_.bins, size);
    return entry->second;
  }

  template <typename Take>
  void ForEachSpread(const StudiedJob& job, Take take) {
    if (!job.has_wait()) return;
    take(waits_, job.start);
    take(queue_waits_[job.queue], job.start);
    if (const int bin = SizeEntry(job).bin; bin >= 0) take(bin_waits_[bin], job.start);
    if (HasSlowdown(job)) take(slowdowns_, static_cast<float>(Slowdown(job)));
  }

  void Add(const StudiedJob& job) {
    const absl::Span<const StudiedJob> runs = table_.RunsOf(job);
    OfSize& entry = SizeEntry(job);
    AddUsage(job, runs, study_.unit, entry.usage);
    if (job.measurements != 0 || runs.size() > 1) AddMeasurements(table_, job, entry.usage);
    if (job.limit_seconds > 0) ++requests_[job.limit_seconds];
    if (entry.bin >= 0) {
      SizeBin& bin = study_.bins[entry.bin];
      *bin.jobs_over_limit += bin.limit_seconds && job.limit_seconds > *bin.limit_seconds;
    }
    ++study_.outcomes[static_cast<size_t>(job.state)];
    ++queue_jobs_[job.queue];
    people_[job.user] = 1;
    if (load_) load_->Add(job, runs);
    if (job.Has(StudiedJob::kNoSubmit)) return;
    arrivals_.Add(job.submit);
    first_submit_ = std::min(first_submit_, job.submit);
    last_submit_ = std::max(last_submit_, job.submit);
  }

  void FinishSizes() {
    std::map<int32_t, OfSize> sizes(other_sizes_.begin(), other_sizes_.end());
    for (size_t size = 0; size < small_sizes_.size(); ++size) {
      if (small_sizes_[size].usage.jobs > 0) sizes.emplace(size, small_sizes_[size]);
    }
    for (const auto& [size, entry] : sizes) {
      study_.total.Merge(entry.usage);
      if (size >= 0) study_.sizes.push_back({size, entry.usage});
      if (entry.bin >= 0) {
        study_.bins[entry.bin].usage.Merge(entry.usage);
      } else {
        (size < 0 ? study_.jobs_without_size : study_.jobs_below_bins) += entry.usage.jobs;
      }
    }
    for (SizeBin& bin : study_.bins) {
      if (!bin.limit_seconds || study_.total.with_request == 0) bin.jobs_over_limit.reset();
    }
    for (const auto& [seconds, jobs] : requests_) study_.requests.push_back({seconds, jobs});
    std::sort(study_.requests.begin(), study_.requests.end(),
              [](const RequestCount& a, const RequestCount& b) { return a.seconds < b.seconds; });
    if (people_.size() > 1) study_.people = std::count(people_.begin() + 1, people_.end(), 1);
  }

  void FinishWaits() {
    study_.wait = waits_.Finish();
    study_.slowdown = slowdowns_.Finish();
    study_.slowdown.mean = study_.total.MeanSlowdown();
    for (size_t bin = 0; bin < bin_waits_.size(); ++bin) {
      study_.bins[bin].wait = bin_waits_[bin].Finish();
    }
    if (queue_jobs_.size() == 1) return;
    for (uint32_t queue = 0; queue < queue_jobs_.size(); ++queue) {
      if (queue_jobs_[queue] == 0) continue;
      study_.queues.push_back(
          {table_.QueueLabel(queue), queue_jobs_[queue], queue_waits_[queue].Finish()});
    }
    std::sort(study_.queues.begin(), study_.queues.end(),
              [](const QueueFigures& a, const QueueFigures& b) {
                return a.jobs != b.jobs ? a.jobs > b.jobs : a.name < b.name;
              });
  }

  void FinishTimes() {
    if (load_) study_.load = load_->Finish();
    if (last_submit_ == kNoTime) return;
    study_.first_submit = first_submit_;
    study_.last_submit = last_submit_;
    if (study_.has_dates) study_.arrivals = arrivals_.counts();
  }

  const JobTable& table_;
  Study& study_;
  // Nearly every job is small, and is found without a hash.
  std::array<OfSize, 256> small_sizes_;
  absl::flat_hash_map<int32_t, OfSize> other_sizes_;
  absl::flat_hash_map<int32_t, int64_t> requests_;
  std::vector<uint8_t> people_;
  SpreadFinder<int32_t> waits_;
  SpreadFinder<float> slowdowns_;
  std::vector<SpreadFinder<int32_t>> bin_waits_;
  std::vector<SpreadFinder<int32_t>> queue_waits_;
  std::vector<int64_t> queue_jobs_;
  ArrivalCounter arrivals_;
  std::optional<LoadMeter> load_;
  Instant first_submit_ = std::numeric_limits<Instant>::max();
  Instant last_submit_ = kNoTime;
};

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
  Measurer(table, survey, study).Measure();
  return study;
}

}  // namespace daybook::workload
