#include "joblog/slurm/sacct_row.h"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "common/base/encoding.h"
#include "joblog/text/repeated_hour.h"
#include "joblog/text/values.h"

namespace daybook {
namespace {

constexpr int64_t kLargestNumber = std::numeric_limits<int32_t>::max();
constexpr int64_t kLargestCount = 100'000'000;
constexpr size_t kMostCachedBytes = size_t{4} << 20;

template <typename Value>
void Remember(TextMap<Value>& cache, absl::string_view text, const Value& value) {
  if (cache.bytes() > kMostCachedBytes) cache = TextMap<Value>();
  cache.Insert(text, value);
}

// sacct writes "04:00:00", which a spreadsheet can turn into "4:00", or into a fraction of a day.
bool IsRewrittenDuration(absl::string_view text) {
  if (!absl::StrContains(text, ':')) return !ParseCount(text) && absl::StrContains(text, '.');
  return IsTwoPartDuration(text);
}

constexpr absl::string_view kRewrittenDuration =
    "is not HH:MM:SS, and could be in more than one unit; if a spreadsheet rewrote it, use sacct's "
    "own file";

// ReqMem: "100Mc" is for each CPU, "48000Mn" for each node, and "62.50G" for the job.
int32_t RequestedMemoryMib(absl::string_view text, const Job& job) {
  int64_t times = 1;
  if (absl::ConsumeSuffix(&text, "c")) {
    times = job.requested_cpus > 0 ? job.requested_cpus : job.cpus;
  } else if (absl::ConsumeSuffix(&text, "n")) {
    times = job.requested_nodes > 0 ? job.requested_nodes : job.nodes;
  }
  const std::optional<int64_t> kib = ParseMemoryKib(text, 1024);
  if (!kib || times <= 0) return kUnknown;
  return static_cast<int32_t>(
      std::min(std::min(*kib / 1024, kLargestNumber) * times, kLargestNumber));
}

}  // namespace

bool SacctRowParser::Refuse(Column column, absl::string_view problem) {
  refused_column_ = column;
  if (!IsUtf8(Text(column))) problem = kNotUtf8;
  cause_ = absl::StrCat(ColumnName(column), " (field ", layout_->place(column) + 1, ") ", problem);
  return false;
}

// "101.0" is a step of job 101, unless a spreadsheet made it of the job's own id.
bool SacctRowParser::IsStep(absl::string_view job, absl::string_view step) const {
  if (step == "batch" || step == "extern" || step == "interactive") return true;
  if (job.empty() || !absl::ascii_isdigit(job[0])) return false;
  // sacct leaves these empty for a step, and never writes its number with a leading zero.
  const auto lacks = [this](Column column) { return layout_->has(column) && Text(column).empty(); };
  if (lacks(Column::kPartition)) return true;
  const bool owned = !Text(Column::kUser).empty() || !Text(Column::kUid).empty();
  const bool padded = step.size() > 1 && step[0] == '0';
  if (!owned && (layout_->has(Column::kUser) || layout_->has(Column::kUid))) {
    return !padded || !layout_->has(Column::kPartition);
  }
  return JobId(job) == last_id_ ? !padded : !owned && !padded && step != "0" && step.size() < 3;
}

SacctRowParser::Outcome SacctRowParser::ReadOddId(Job& job) {
  const absl::string_view text = Text(Column::kId);
  const size_t point = text.find('.');
  const bool dotted = point != absl::string_view::npos && !absl::StrContains(text, "_[");
  if (text.empty() || absl::StrContains(text, "E+") || absl::StrContains(text, "e+")) {
    Refuse(Column::kId, text.empty() ? "is empty" : Explain(TimeFault::kRounded));
    return Outcome::kBad;
  }
  if (dotted && IsStep(text.substr(0, point), text.substr(point + 1))) return Outcome::kStep;
  std::optional<int64_t> number = ParseCount(text);
  // "123.000" may be 123 or 123,000. An id only tells jobs apart, so either will do.
  if (!number && absl::EndsWith(text, ".000"))
    number = ParseDigits(text.substr(0, text.size() - 4));
  job.id = number ? *number : JobId(text);
  id_of_steps_ = JobId(text);
  return Outcome::kJob;
}

bool SacctRowParser::ReadState(Job& job) {
  const JobState* known = states_.Find(Padded(Column::kState));
  if (known == nullptr) return ReadNewState(job);
  job.state = *known;
  return true;
}

bool SacctRowParser::ReadNewState(Job& job) {
  const absl::string_view text = Text(Column::kState);
  if (!layout_->has(Column::kState)) return true;
  const std::optional<JobState> state = ParseState(text);
  // A later Slurm may have states that this program does not know.
  const bool in_capitals = !text.empty() && text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") ==
                                                absl::string_view::npos;
  if (!state && !in_capitals) return Refuse(Column::kState, "is not a job state");
  job.state = state.value_or(JobState::kOther);
  Remember(states_, text, job.state);
  return true;
}

bool SacctRowParser::ReadNumber(Column column, int32_t& into) {
  const int32_t number = ParseFewDigits(Padded(column));
  if (number < 0) return Text(column).empty() || ReadOddNumber(column, into);
  into = number;
  return true;
}

bool SacctRowParser::ReadOddNumber(Column column, int32_t& into) {
  const absl::string_view text = Text(column);
  if (IsNoLimit(text)) return true;
  const bool duration = column == Column::kElapsed;
  // A job that waits can ask for a range of nodes.
  const std::optional<int64_t> number =
      duration ? ParseDuration(text) : ParseCount(text.substr(0, text.find('-')));
  if (!number) return Refuse(column, duration ? "is not a duration" : "is not a whole number");
  if (*number > (duration ? kLargestNumber : kLargestCount)) {
    return Refuse(column,
                  duration ? "is past the limit of 68 years" : "is past the limit of 100,000,000");
  }
  into = static_cast<int32_t>(*number);
  return true;
}

const SacctRowParser::Resources* SacctRowParser::ReadResources(Column column) {
  const bool gres = column == Column::kGres || column == Column::kRequestedGres;
  const Resources* known = (gres ? gres_ : tres_).Find(Padded(column));
  if (known != nullptr) return known;
  return ReadNewResources(column, new_resources_) ? &new_resources_ : nullptr;
}

bool SacctRowParser::ReadNewResources(Column column, Resources& into) {
  const absl::string_view text = Text(column);
  const bool gres = column == Column::kGres || column == Column::kRequestedGres;
  std::optional<Tres> tres;
  if (!gres) {
    tres = ParseTres(text);
  } else if (std::optional<GpuMix> gpus = ParseGres(text)) {
    gpus->shards = ParseGres(text, "shard").value_or(GpuMix()).total;
    gpus->mps = ParseGres(text, "mps").value_or(GpuMix()).total;
    tres = Tres{.gpus = *std::move(gpus)};
  }
  if (!tres || tres->cpus > kLargestCount || tres->nodes > kLargestCount) {
    return Refuse(column,
                  absl::StrCat("is not a list such as ", gres ? "gpu:a100:2" : "cpu=8,gres/gpu=2",
                               " with whole counts, of at most 1,000,000 GPUs"));
  }
  const bool absurd = tres->memory_mib > kLargestNumber;
  if (absurd && column == Column::kTres) return Refuse(column, "has over 2 PiB of memory");
  into = {.cpus = tres->cpus,
          .nodes = tres->nodes,
          .memory_mib = absurd ? kUnknown : static_cast<int32_t>(tres->memory_mib),
          .billing = tres->billing,
          .gpus = tres->gpus.total,
          .gpu_mix = interner_.Gpus(tres->gpus),
          .listed = !IsAbsent(text)};
  if (absurd) return true;
  Remember(gres ? gres_ : tres_, text, into);
  return true;
}

bool SacctRowParser::ReadAllocation(Job& job, bool& allocated) {
  const Resources* held = ReadResources(Column::kTres);
  if (held == nullptr) return false;
  job.cpus = held->cpus;
  job.nodes = held->nodes;
  job.memory_mib = held->memory_mib;
  job.billing = held->billing;
  job.gpu_mix = held->gpu_mix;
  allocated = held->listed;
  if (layout_->has(Column::kGres) && held->gpu_mix == 0) {
    held = ReadResources(Column::kGres);
    if (held == nullptr) return false;
    job.gpu_mix = held->gpu_mix;
    allocated |= held->listed;
  }
  if (!layout_->has(Column::kTres) && !allocated) {
    allocated = layout_->has(Column::kNodeList)
                    ? !absl::StartsWith(Text(Column::kNodeList), "None")
                    : job.state != JobState::kCancelled && job.state != JobState::kDeadline &&
                          job.state != JobState::kPending;
  }
  return ReadNumber(Column::kCpus, job.cpus) && ReadNumber(Column::kNodes, job.nodes) &&
         ReadNumber(Column::kElapsed, job.elapsed_seconds);
}

bool SacctRowParser::ReadTimes(Job& job) {
  const auto plain = [this](Column column, int64_t& into) {
    into = times_.ParsePlain(Text(column));
    return into != kNoTime;
  };
  return (plain(Column::kSubmit, job.submit) && plain(Column::kStart, job.start) &&
          plain(Column::kEnd, job.end) &&
          (!layout_->has(Column::kEligible) || plain(Column::kEligible, job.eligible))) ||
         ReadOddTimes(job);
}

bool SacctRowParser::ReadOddTimes(Job& job) {
  const ParsedTimes times = {.submit = times_.Parse(Text(Column::kSubmit)),
                             .eligible = layout_->has(Column::kEligible)
                                             ? times_.Parse(Text(Column::kEligible))
                                             : ParsedTime(),
                             .start = times_.Parse(Text(Column::kStart)),
                             .end = times_.Parse(Text(Column::kEnd))};
  const auto& [submit, eligible, start, end] = times;
  if (submit.fault != TimeFault::kNone) return Refuse(Column::kSubmit, Explain(submit.fault));
  if (start.fault != TimeFault::kNone) return Refuse(Column::kStart, Explain(start.fault));
  if (end.fault != TimeFault::kNone) return Refuse(Column::kEnd, Explain(end.fault));
  // A held job can be eligible at the end of time.
  if (eligible.fault != TimeFault::kNone && eligible.fault != TimeFault::kOutOfRange) {
    return Refuse(Column::kEligible, Explain(eligible.fault));
  }
  if (submit.instant == kNoTime) return Refuse(Column::kSubmit, "has no time");
  SetJobTimes(times, job);
  if (start.coarse && end.coarse) {
    // Only the elapsed time can show that no seconds were lost.
    if (job.elapsed_seconds == kUnknown ? for_accounting_
                                        : job.elapsed_seconds != job.end - job.start) {
      return Refuse(Column::kStart,
                    "and End have lost their seconds, as in a spreadsheet; use sacct's own file");
    }
    doubts_.without_seconds += job.elapsed_seconds == kUnknown;
  }
  return true;
}

bool SacctRowParser::SettleRun(Job& job, bool allocated) {
  if (!allocated && job.elapsed_seconds <= 0) {
    const bool waiting = job.state == JobState::kPending;
    if (waiting || (job.end != kNoTime && job.end <= job.start)) job.start = kNoTime;
  }
  if (!allocated && job.start == job.end) job.start = kNoTime;
  if (job.start == kNoTime) {
    if (allocated && job.elapsed_seconds > 0 && Text(Column::kStart).empty()) {
      return Refuse(Column::kStart, "is empty, although the job ran");
    }
    job.gpu_mix = 0;
    job.memory_mib = job.billing = kUnknown;
    job.requested_cpus = job.cpus;
    job.requested_nodes = job.nodes;
    return true;
  }
  if (job.end == kNoTime) return true;
  if (job.end < job.start) {
    return Refuse(Column::kEnd,
                  "is before Start; is the time zone right, and was --truncate left out?");
  }
  if (const int64_t span = job.end - job.start;
      span > job.elapsed_seconds + int64_t{1} && IsRewrittenDuration(Text(Column::kElapsed))) {
    return Refuse(Column::kElapsed, kRewrittenDuration);
  }
  return job.elapsed_seconds <= job.end - job.start + 60 || SettleOverlongRun(job);
}

bool SacctRowParser::SettleOverlongRun(Job& job) {
  if (!for_accounting_) {
    ++doubts_.overlong;
    return true;
  }
  const int64_t span = job.end - job.start;
  if (std::abs(job.elapsed_seconds - span - 3600) <= 1 && !ParseDigits(Text(Column::kStart))) {
    return Refuse(Column::kElapsed,
                  "is an hour more than lies between Start and End, so the dump is of another "
                  "zone; correct `timezone`, or make it with SLURM_TIME_FORMAT=%s");
  }
  // As in sreport, Start and End decide.
  job.elapsed_seconds = static_cast<int32_t>(span);
  return true;
}

// A job's row has the sum of its steps that have ended. It has zero if sacct was asked for no
// steps, or if Slurm measures none.
bool SacctRowParser::ReadCpuTime(Job& job) {
  const absl::string_view text = Text(Column::kCpuTime);
  if (job.start == kNoTime || job.end == kNoTime || text == "00:00:00" || IsNoLimit(text)) {
    return true;
  }
  // A spreadsheet's "4:00" could be in either of two units.
  if (IsRewrittenDuration(text) || text.find_first_not_of("0:.") == absl::string_view::npos) {
    return true;
  }
  // A counter that has wrapped round gives a number that cannot be read, and is no measurement.
  job.used_cpu_seconds = ParseDuration(text).value_or(kUnknown);
  return absl::ascii_isdigit(text[0]) || Refuse(Column::kCpuTime, "is not a duration");
}

bool SacctRowParser::ReadTimeLimit(Job& job) {
  const bool minutes = layout_->has(Column::kLimitMinutes);
  const Column column = minutes ? Column::kLimitMinutes : Column::kLimit;
  const absl::string_view text = Text(column);
  // Slurm counts a limit in minutes.
  const std::optional<int64_t> count = ParseCount(text);
  const std::optional<int64_t> limit =
      count ? std::min(*count, kLargestNumber) * 60 : ParseDuration(text);
  if (!limit) return IsNoLimit(text) || Refuse(column, "is not a time limit");
  const bool fits_as_minutes = text.find(':') == 2 && job.elapsed_seconds <= *limit + 300;
  if (!count && !fits_as_minutes && IsRewrittenDuration(text)) {
    return Refuse(column, kRewrittenDuration);
  }
  if (*limit > 0 && *limit <= kLargestNumber) job.time_limit_seconds = static_cast<int32_t>(*limit);
  return true;
}

bool SacctRowParser::ReadDetails(Job& job) {
  if (!absl::StartsWith(Text(Column::kNodeList), "None")) job.node_list = Text(Column::kNodeList);
  job.uid = ParseCount(Text(Column::kUid)).value_or(kUnknown);
  // Without an energy plugin it is 0.
  const int64_t joules = ParseCount(Text(Column::kEnergy)).value_or(0);
  if (joules > 0) job.energy_joules = joules;

  const Resources* asked = ReadResources(Column::kRequestedTres);
  if (asked == nullptr) return false;
  if (asked->cpus != kUnknown) job.requested_cpus = asked->cpus;
  if (asked->nodes != kUnknown) job.requested_nodes = asked->nodes;
  if (asked->listed) job.requested_gpus = asked->gpus;
  job.requested_memory_mib = asked->memory_mib;
  if (layout_->has(Column::kRequestedGres) && asked->gpus == 0) {
    asked = ReadResources(Column::kRequestedGres);
    if (asked == nullptr) return false;
    // It is for each node.
    const int64_t nodes = std::max({job.requested_nodes, job.nodes, 1});
    job.requested_gpus = static_cast<int32_t>(std::min(asked->gpus * nodes, kLargestCount));
  }
  if (!ReadNumber(Column::kRequestedCpus, job.requested_cpus) ||
      !ReadNumber(Column::kRequestedNodes, job.requested_nodes)) {
    return false;
  }
  if (job.requested_nodes == 0) job.requested_nodes = kUnknown;
  if (job.requested_memory_mib == kUnknown) {
    job.requested_memory_mib = RequestedMemoryMib(Text(Column::kRequestedMemory), job);
  }
  return ReadTimeLimit(job);
}

SacctRowParser::Outcome SacctRowParser::Parse(const Fields& fields, const SacctLayout& layout,
                                              Job& job) {
  fields_ = &fields;
  layout_ = &layout;
  job = blank_;
  job.id_text = Text(layout.has(Column::kShownId) ? Column::kShownId : Column::kId);
  if (const int32_t id = ParseFewDigits(Padded(Column::kId)); id >= 0) {
    job.id = id;
    id_of_steps_ = job.id;
  } else if (const Outcome outcome = ReadOddId(job); outcome != Outcome::kJob) {
    return outcome;
  }
  bool allocated = false;
  if (!ReadState(job) || !ReadAllocation(job, allocated) || !ReadTimes(job) ||
      !SettleRun(job, allocated) || (layout.has(Column::kCpuTime) && !ReadCpuTime(job)) ||
      (layout.has_details() && !ReadDetails(job))) {
    return Outcome::kBad;
  }
  return Outcome::kJob;
}

void SacctRowParser::Accept(Job& job) {
  last_id_ = id_of_steps_;
  first_step_.reset();
  job.user = interner_.User(Padded(Column::kUser));
  job.account = interner_.Account(Padded(Column::kAccount));
  job.partition = interner_.Partition(Padded(Column::kPartition));
  job.qos = interner_.Qos(Padded(Column::kQos));
  if (layout_->has(Column::kCluster)) job.cluster = interner_.Cluster(Padded(Column::kCluster));
  if (layout_->has(Column::kFlags)) job.flag_set = interner_.FlagSet(Padded(Column::kFlags));
  if (job.uid != kUnknown && (job.user == 0 || job.user > users_with_uid_)) NameByUid(job);
  if (for_accounting_) return;
  job.used_memory_kib = PeakMemoryKib();
  // Without the request, what a run held tells its size.
  if (job.requested_gpus == kUnknown && job.start != kNoTime && !interner_.names().gpus_unknown) {
    job.requested_gpus = interner_.names().gpu_mixes[job.gpu_mix].total;
  }
}

// sacct has no name for someone who has left.
void SacctRowParser::NameByUid(Job& job) {
  uint32_t& known = user_of_uid_[job.uid];
  if (job.user == 0) job.user = known != 0 ? known : interner_.User(absl::StrCat(job.uid));
  if (known == 0) known = job.user;
  users_with_uid_ = std::max(users_with_uid_, job.user);
}

// Of all a step's tasks. MaxRSS is that of the largest.
int64_t SacctRowParser::PeakMemoryKib() const {
  constexpr double kByte = 1.0 / 1024;
  if (!layout_->has(Column::kPeakMemory) && !layout_->has(Column::kStepUsage)) return kUnknown;
  for (absl::string_view entry : absl::StrSplit(Text(Column::kStepUsage), ',')) {
    if (absl::ConsumePrefix(&entry, "mem=")) return ParseMemoryKib(entry, kByte).value_or(kUnknown);
  }
  const std::optional<int64_t> kib = ParseMemoryKib(Text(Column::kPeakMemory), kByte);
  const int64_t tasks =
      std::clamp<int64_t>(ParseCount(Text(Column::kTasks)).value_or(1), 1, kLargestCount);
  return kib && *kib < int64_t{1} << 36 ? *kib * tasks : kUnknown;
}

void SacctRowParser::AddStep(Job& job) {
  const absl::string_view id = Text(Column::kId);
  const size_t point = id.find('.');
  if (JobId(id.substr(0, point)) != job.id) return;
  if (!first_step_) first_step_ = ParseDigits(id.substr(point + 1));
  // sacct leaves out the steps that ended before --starttime, from the job's sum too.
  if (first_step_ > 0) {
    job.used_cpu_seconds = job.used_memory_kib = kUnknown;
  } else if (!for_accounting_) {
    job.used_memory_kib = std::max(job.used_memory_kib, PeakMemoryKib());
  }
}

}  // namespace daybook
