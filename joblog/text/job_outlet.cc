#include "joblog/text/job_outlet.h"

#include <algorithm>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "common/base/status.h"
#include "common/base/text.h"
#include "joblog/text/time_parser.h"
#include "joblog/text/values.h"

namespace daybook {
namespace {

constexpr int64_t kYearSeconds = 365 * kSecondsPerDay;
// The scheduler's clock may be a little ahead of this machine's.
constexpr int64_t kClockSkew = 600;
constexpr int64_t kLongestSuspension = 180 * kSecondsPerDay;
// A row of last year's date lies less than a year before the log's first.
constexpr int64_t kLoneInBusyLog = 90 * kSecondsPerDay;
constexpr int64_t kRowsOfBusyLog = 100;
constexpr int64_t kMostTasks = 10'000'000;
// Leaves room in 64 bits for the sums of years, and for percentages of them.
constexpr double kMostUnitSeconds = 1e16;

int64_t SecondsHeld(const Job& job) {
  const bool ended = job.start != kNoTime && job.end != kNoTime;
  return std::max<int64_t>(ended ? job.end - job.start : job.elapsed_seconds, 0);
}

struct TaskRange {
  int64_t first = 0;
  int64_t last = 0;
  int64_t step = 1;
};

// "2-60,70,80-110:2%4]", where what follows "%" is how many may run at once. Empty if it is cut.
std::vector<TaskRange> ParseTaskRanges(absl::string_view text) {
  if (!absl::ConsumeSuffix(&text, "]")) return {};
  std::vector<TaskRange> ranges;
  for (const absl::string_view part : absl::StrSplit(text.substr(0, text.find('%')), ',')) {
    const std::pair<absl::string_view, absl::string_view> stepped = absl::StrSplit(part, ':');
    const absl::string_view ends = stepped.first;
    const std::optional<int64_t> first = ParseDigits(ends.substr(0, ends.find('-')));
    const std::optional<int64_t> last = ParseDigits(ends.substr(ends.find('-') + 1));
    const int64_t step = stepped.second.empty() ? 1 : ParseDigits(stepped.second).value_or(0);
    if (!first || !last || *last < *first || step == 0) return {};
    ranges.push_back({*first, *last, step});
  }
  return ranges;
}

}  // namespace

JobOutlet::JobOutlet(LogUse use, const JobNames& names, JobSink& sink, BadRows& bad_rows)
    : use_(use),
      names_(names),
      sink_(sink),
      bad_rows_(bad_rows),
      latest_(Now() + kClockSkew),
      years_(use == LogUse::kDaysFromFile ? latest_ / kYearSeconds + 1 : 0) {}

inline const char* JobOutlet::WhyImpossible(const Job& job) const {
  if (job.submit == kNoTime) return "the job has no submit time";
  if (job.end > latest_) return "End is after this machine's clock; check its year, and the clock";
  if (std::max(job.submit, job.start) > latest_) {
    return "Submit or Start is after this machine's clock; check its year, and the clock";
  }
  if (job.submit < kEarliestTime || (job.end != kNoTime && job.end < kEarliestTime)) {
    return "a time is before 1990";
  }
  if (job.start == kNoTime) return nullptr;
  if (job.start < job.submit - kSecondsPerDay) {
    return "Start is more than a day before Submit; check their dates";
  }
  if (job.end == kNoTime) return nullptr;
  if (job.end < job.start) return "the job ends before it starts";
  if (job.elapsed_seconds >= 0 && job.end - job.start - job.elapsed_seconds > kLongestSuspension) {
    return "Start and End are over 180 days further apart than the elapsed time; check their years";
  }
  return nullptr;
}

// Counters wrap round, and schedulers record what they then read.
void JobOutlet::DropImpossibleMeasurements(Job& job) {
  constexpr double kMostWattsOfNode = 50'000;
  constexpr double kMostCoresOfNode = 4096;
  constexpr int64_t kSamplingSlack = 600;
  const int32_t size = job.nodes > 0 ? job.nodes : job.cpus;
  const double node_seconds =
      static_cast<double>(std::max<int64_t>(SecondsHeld(job), job.elapsed_seconds) +
                          kSamplingSlack) *
      (size > 0 ? size : 100'000);
  for (const auto& [measurement, most] :
       {std::pair(&job.energy_joules, kMostWattsOfNode),
        std::pair(&job.used_cpu_seconds, std::max<double>(kMostCoresOfNode, job.cpus))}) {
    if (static_cast<double>(*measurement) <= most * node_seconds) continue;
    *measurement = kUnknown;
    ++impossible_measurements_;
  }
}

[[gnu::always_inline]] inline absl::Status JobOutlet::Pass(const Job& job, int64_t line) {
  const bool may_be_range = job.start == kNoTime || absl::EndsWith(job.id_text, "]");
  if (may_be_range && absl::StrContains(job.id_text, "_[")) return PassTasks(job, line);
  return sink_.Add(job, names_);
}

absl::Status JobOutlet::Add(Job& job, int64_t line) {
  if (job.state == JobState::kRevoked) return absl::OkStatus();
  if (job.energy_joules > 0 || job.used_cpu_seconds > 0) DropImpossibleMeasurements(job);
  if (use_ == LogUse::kStudy) return Pass(job, line);
  if (const char* cause = WhyImpossible(job)) return bad_rows_.Reject(line, cause);

  const int64_t seconds = SecondsHeld(job);
  const int32_t units =
      std::max(std::max(job.cpus, job.billing),
               std::max(job.memory_mib / 128, names_.gpu_mixes[job.gpu_mix].total));
  unit_seconds_ += std::max(static_cast<double>(units) * static_cast<double>(seconds),
                            static_cast<double>(job.used_cpu_seconds));
  if (unit_seconds_ > kMostUnitSeconds) {
    return bad_rows_.Stop(line,
                          "the usage up to this row is too large to add up: over 300 million "
                          "years of a CPU, or of 128 MiB; check the counts and their columns");
  }
  if (use_ != LogUse::kDaysFromFile) return Pass(job, line);

  const Instant last =
      job.start == kNoTime ? std::max(job.submit, job.end) : std::min(job.start + seconds, latest_);
  Year& year = years_[static_cast<uint64_t>(last) / kYearSeconds];
  year.first = std::min(year.first, last);
  year.last = std::max(year.last, last);
  return ++year.rows > 2 ? Pass(job, line) : AddToNewYear(year, job, line);
}

absl::Status JobOutlet::AddToNewYear(Year& year, const Job& job, int64_t line) {
  if (year.rows == 1 && job.start != kNoTime && job.end != kNoTime) {
    year.alone.emplace(job, line);
    return absl::OkStatus();
  }
  if (std::optional<KeptRow> kept = std::exchange(year.alone, std::nullopt)) {
    RETURN_IF_ERROR(Pass(kept->job(), kept->line()));
  }
  return Pass(job, line);
}

bool JobOutlet::IsLone(const Year& own, const Job& run) const {
  int64_t rows = 0;
  for (const Year& year : years_) rows += year.rows;
  const int64_t reach = rows >= kRowsOfBusyLog ? kLoneInBusyLog : kYearSeconds;
  bool others = false;
  for (const Year& year : years_) {
    if (year.rows == 0 || &year == &own) continue;
    if (year.first - run.end <= reach && run.start - year.last <= reach) return false;
    others = true;
  }
  return others;
}

absl::Status JobOutlet::PassTasks(Job job, int64_t line) {
  // A job that waits counts on no day.
  if (use_ != LogUse::kStudy && job.start == kNoTime && job.end == kNoTime) {
    return sink_.Add(job, names_);
  }
  const absl::string_view array = job.id_text.substr(0, job.id_text.find("_[") + 1);
  const std::vector<TaskRange> ranges = ParseTaskRanges(job.id_text.substr(array.size() + 1));
  if (ranges.empty()) {
    return bad_rows_.Reject(line,
                            "the id is a list of array tasks that is cut short or damaged; run "
                            "sacct with SLURM_BITSTR_LEN=0 in its environment");
  }
  int64_t tasks = 0;
  for (const TaskRange& range : ranges) {
    tasks += std::min((range.last - range.first) / range.step, kMostTasks) + 1;
  }
  if (further_tasks_ + tasks > kMostTasks) {
    return bad_rows_.Reject(line, "ranges of array tasks pass the limit of 10,000,000 in one log");
  }
  further_tasks_ += tasks - 1;
  // As in Slurm, the array's own number goes to its last task.
  const uint64_t own_id = job.id;
  const bool numbered = !IsHashedId(own_id);
  for (const TaskRange& range : ranges) {
    for (int64_t task = range.first; task <= range.last; task += range.step) {
      const std::string id = absl::StrCat(array, task);
      job.id_text = id;
      job.id = --tasks == 0 && numbered ? own_id : JobId(id);
      RETURN_IF_ERROR(sink_.Add(job, names_));
    }
  }
  return absl::OkStatus();
}

absl::Status JobOutlet::Finish(absl::string_view file_name, Reporter& reporter) {
  for (Year& year : years_) {
    if (!year.alone) continue;
    KeptRow& row = *year.alone;
    RETURN_IF_ERROR(IsLone(year, row.job())
                        ? bad_rows_.Reject(row.line(),
                                           "the run is months or years from every other job; "
                                           "check its year")
                        : Pass(row.job(), row.line()));
  }
  if (impossible_measurements_ > 0) {
    reporter.Warn(absl::StrCat(file_name, ": ", Counted(impossible_measurements_, "measurement"),
                               " of more energy or CPU time than the job's nodes could use: taken "
                               "as unknown"));
  }
  return absl::OkStatus();
}

}  // namespace daybook
