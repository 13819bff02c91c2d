#include "joblog/logs/csv_row.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "common/base/encoding.h"
#include "joblog/logs/reading.h"
#include "joblog/logs/slurm_table.h"
#include "joblog/logs/written_number.h"
#include "joblog/text/repeated_hour.h"
#include "joblog/text/values.h"

namespace daybook {
namespace {

constexpr double kMostSeconds = std::numeric_limits<int32_t>::max();
// A shorter run is too much rounded to show the unit of its duration.
constexpr int64_t kTellingSeconds = 600;

std::optional<JobState> StateOfWord(absl::string_view text) {
  using enum JobState;
  constexpr std::pair<absl::string_view, JobState> kWords[] = {
      {"pass", kCompleted}, {"success", kCompleted},  {"succeeded", kCompleted},
      {"done", kCompleted}, {"complete", kCompleted}, {"ok", kCompleted},
      {"fail", kFailed},    {"error", kFailed},       {"killed", kCancelled},
      {"exit", kFailed},    {"failure", kFailed},     {"queued", kPending}};
  for (const auto& [word, state] : kWords) {
    if (absl::EqualsIgnoreCase(word, text)) return state;
  }
  return ParseState(text);
}

}  // namespace

absl::string_view CsvRowParser::Text(CsvField field) const {
  const std::optional<CsvLayout::Source>& source = (*layout_)[field];
  return source ? (*fields_)[source->place] : absl::string_view();
}

void CsvRowParser::Refuse(CsvField field, absl::string_view problem) {
  if (!cause_.empty()) return;
  if (!IsUtf8(Text(field))) problem = kNotUtf8;
  cause_ =
      absl::StrCat(CsvFieldName(field), " (field ", (*layout_)[field]->place + 1, ") ", problem);
}

// None for an empty cell and for -1.
std::optional<double> CsvRowParser::Number(CsvField field) {
  absl::string_view text = Text(field);
  if (text.empty()) return std::nullopt;
  if (const std::optional<int64_t> plain = ParseDigits(absl::StripSuffix(text, ".0"))) {
    return static_cast<double>(*plain);
  }
  if (IsAbsent(text)) return std::nullopt;
  const double sign = absl::ConsumePrefix(&text, "-") ? -1 : 1;
  const std::optional<double> size = ParseWrittenNumber(text, decimal_mark_);
  if (!size) {
    Refuse(field, "is not a number");
    return std::nullopt;
  }
  return sign * *size == -1 ? std::nullopt : std::optional(sign * *size);
}

int32_t CsvRowParser::Count(CsvField field) {
  const std::optional<double> count = Number(field);
  if (!count) return (*layout_)[field] && (*layout_)[field]->unit == "or0" ? 0 : kUnknown;
  if (*count >= 0 && *count <= kMostUnits && *count == std::floor(*count)) {
    return static_cast<int32_t>(*count);
  }
  Refuse(field, "is not a whole number from 0 to 100,000,000");
  return kUnknown;
}

std::optional<int32_t> CsvRowParser::Duration(CsvField field) {
  absl::string_view text = Text(field);
  if (text.empty() || (!absl::ascii_isdigit(text.front()) && IsNoLimit(text))) return std::nullopt;
  std::optional<double> seconds;
  if (absl::StrContains(text, ':')) {
    const int64_t sign = absl::ConsumePrefix(&text, "-") ? -1 : 1;
    if (const std::optional<int64_t> whole = ParseDuration(text)) seconds = sign * *whole;
    if (!seconds) Refuse(field, "is not a duration");
    const bool two_parts = IsTwoPartDuration(text);
    const CsvLayout::Source& source = *(*layout_)[field];
    if (seconds && two_parts && source.scale >= 60) *seconds *= 60;
    if (two_parts && source.unit.empty() && seconds != 0) {
      Refuse(field, absl::StrCat("is like 4:00, which could be hours or minutes; say --columns ",
                                 CsvFieldName(field), "=COLUMN:h for H:MM, or :s for M:SS"));
    }
  } else if (absl::ConsumeSuffix(&text, " days") || absl::ConsumeSuffix(&text, " day")) {
    if (const std::optional<int64_t> days = ParseDigits(text)) seconds = 86400.0 * *days;
    if (!seconds) Refuse(field, "is not a duration");
  } else if (const std::optional<double> number = Number(field)) {
    seconds = *number * (*layout_)[field]->scale;
  }
  if (!seconds) return std::nullopt;
  if (std::abs(*seconds) <= kMostSeconds) return static_cast<int32_t>(std::llround(*seconds));
  Refuse(field, absl::StrCat("is over 68 years; give its unit, as in --columns ",
                             CsvFieldName(field), "=COLUMN:ns"));
  return std::nullopt;
}

// A number in the column's unit, or Slurm's "4000M", "100Mc" for each CPU or "2Gn" for each node.
int64_t CsvRowParser::MemoryKib(CsvField field, const Job& job) {
  absl::string_view text = Text(field);
  if (IsAbsent(text)) return kUnknown;
  const double scale = (*layout_)[field]->scale;
  double kib = 0;
  if (absl::ascii_isdigit(text.back())) {
    kib = Number(field).value_or(-1) * scale;
  } else {
    double times = 1;
    if (absl::ConsumeSuffix(&text, "c")) times = std::max(job.requested_cpus, job.cpus);
    if (absl::ConsumeSuffix(&text, "n")) times = std::max(job.requested_nodes, job.nodes);
    const std::optional<int64_t> each = ParseMemoryKib(text, scale);
    kib = each ? static_cast<double>(*each) * times : -1;
  }
  return kib < 0 ? kUnknown : std::llround(std::min(kib, 1e18));
}

std::optional<double> CsvRowParser::Share(CsvField field) {
  absl::string_view text = Text(field);
  if (IsAbsent(text)) return std::nullopt;
  const double scale = absl::ConsumeSuffix(&text, "%") ? 0.01 : (*layout_)[field]->scale;
  const double share = ParseWrittenNumber(text, decimal_mark_).value_or(-1) * scale;
  return share >= 0 ? std::optional(share) : std::nullopt;
}

ParsedTime CsvRowParser::Time(CsvField field) {
  const std::optional<CsvLayout::Source>& source = (*layout_)[field];
  if (!source) return {};
  // Once submissions count from the log's beginning, so do all times.
  if (!(*layout_)[CsvField::kSubmit]->unit.empty()) {
    const std::optional<double> seconds = Number(field);
    if (seconds && *seconds >= 0 && *seconds <= kMostSeconds) return {std::llround(*seconds)};
    if (seconds) Refuse(field, "is not a count of seconds of up to 68 years");
    return {};
  }
  const absl::string_view text = Text(field);
  if (text == "-1") return {};
  const ParsedTime time = times_.Parse(text);
  if (time.fault != TimeFault::kNone) Refuse(field, Explain(time.fault));
  return time;
}

void CsvRowParser::ReadTimes(Job& job) {
  const ParsedTimes times = {.submit = Time(CsvField::kSubmit),
                             .eligible = Time(CsvField::kEligible),
                             .start = Time(CsvField::kStart),
                             .end = Time(CsvField::kEnd)};
  job.elapsed_seconds = std::max(Duration(CsvField::kRun).value_or(kUnknown), kUnknown);
  // Times without seconds are up to a minute off, which must not decide a repeated hour.
  const int32_t run = job.elapsed_seconds;
  const bool coarse = times.start.coarse && times.end.coarse;
  if (coarse && run > 0) job.elapsed_seconds = std::max(run - 59, 0);
  SetJobTimes(times, job);
  job.elapsed_seconds = run;
  if (job.submit == kNoTime) {
    Refuse(CsvField::kSubmit,
           "has no time; if it counts seconds from the log's beginning, add --columns "
           "submit=COLUMN:relative");
    return;
  }
  const bool timed = run >= 0;
  if (job.start != kNoTime && job.end != kNoTime) {
    const int64_t span = job.end - job.start;
    if (coarse && timed && std::abs(span - run) < 60) job.end = job.start + run;
    if (timed && span >= kTellingSeconds && (*layout_)[CsvField::kRun]->unit.empty()) {
      ++bare_runs_;
      misfits_ += (run * int64_t{30} < span || run > span * 30) &&
                  !absl::StrContains(Text(CsvField::kRun), ':');
    }
    const int64_t suspended = Duration(CsvField::kSuspended).value_or(0);
    if (!timed && suspended > 0 && suspended <= span &&
        span <= std::numeric_limits<int32_t>::max()) {
      job.elapsed_seconds = static_cast<int32_t>(span - suspended);
    }
  }
  if (const std::optional<int32_t> wait = Duration(CsvField::kWait)) job.start = job.submit + *wait;
  if (!(*layout_)[CsvField::kStart] && !(*layout_)[CsvField::kWait] && timed &&
      job.end != kNoTime) {
    job.start = job.end - job.elapsed_seconds;
  }
  if (!(*layout_)[CsvField::kEnd] && timed && job.start != kNoTime) {
    job.end = job.start + job.elapsed_seconds;
  }
}

void CsvRowParser::ReadLimit(Job& job) {
  const absl::string_view text = Text(CsvField::kLimit);
  if (layout_->is_slurm_table() && ParseCount(text) >= kSlurmNoValue) return;
  job.time_limit_seconds = std::max(Duration(CsvField::kLimit).value_or(kUnknown), kUnknown);
  if (job.time_limit_seconds <= 0 || job.start == kNoTime || job.end == kNoTime ||
      !(*layout_)[CsvField::kLimit]->unit.empty() ||
      text.find_first_of(":d") != absl::string_view::npos) {
    return;
  }
  ++bare_limits_;
  const int64_t run = job.elapsed_seconds >= 0 ? job.elapsed_seconds : job.end - job.start;
  overruns_ += run > int64_t{2} * job.time_limit_seconds + 300;
}

void CsvRowParser::ReadState(Job& job) {
  const absl::string_view text = Text(CsvField::kState);
  const std::optional<JobState>* known = states_.Find(text);
  const auto parse = [&] {
    const std::optional<int64_t> number = ParseCount(text);
    return number && layout_->is_slurm_table() ? StateOfSlurmNumber(*number) : StateOfWord(text);
  };
  const std::optional<JobState> state = known != nullptr ? *known : parse();
  if (known == nullptr && states_.bytes() < (1 << 20)) states_.Insert(text, state);
  if (state) {
    job.state = *state;
  } else if (const absl::string_view code = Text(CsvField::kExit); !IsAbsent(code)) {
    const bool zero = code.find_first_not_of("0:.") == absl::string_view::npos;
    job.state = zero ? JobState::kCompleted : JobState::kFailed;
  } else if (job.end == kNoTime && job.elapsed_seconds < 0) {
    job.state = job.start == kNoTime ? JobState::kPending : JobState::kRunning;
  } else {
    unknown_states_ += !IsAbsent(text);
  }
  // Slurm gives a waiting job the start that it expects, and one cancelled in the queue its end.
  const bool cancelled_waiting = job.state == JobState::kCancelled && job.start == job.end;
  if (job.elapsed_seconds <= 0 && (job.state == JobState::kPending || cancelled_waiting)) {
    job.start = kNoTime;
  }
  if (job.state == JobState::kRunning || job.state == JobState::kPending) job.end = kNoTime;
}

// It stands in for the counts that no column of their own gives.
void CsvRowParser::ReadTres(Job& job, GpuMix& gpus) {
  const absl::string_view text = Text(CsvField::kTres);
  const bool numbered = layout_->is_slurm_table();
  std::optional<Tres> tres = numbered ? ParseTres(NameSlurmTres(text)) : ParseTres(text);
  if (!tres || std::max(tres->cpus, tres->nodes) > kMostUnits ||
      tres->memory_mib > std::numeric_limits<int32_t>::max()) {
    return Refuse(CsvField::kTres, "is not a list such as cpu=8,gres/gpu=2");
  }
  if (job.requested_cpus <= 0) job.requested_cpus = tres->cpus;
  if (job.requested_nodes <= 0) job.requested_nodes = tres->nodes;
  if (gpus.total < 0 && !numbered && (job.requested_gpus < 0 || !IsAbsent(text))) {
    gpus = std::move(tres->gpus);
  }
  job.requested_memory_mib = static_cast<int32_t>(tres->memory_mib);
  if (job.start == kNoTime) return;
  job.memory_mib = job.requested_memory_mib;
  job.billing = tres->billing;
  if (!absl::StrContains(ColumnKey((*layout_)[CsvField::kTres]->name), "alloc")) return;
  if (job.cpus <= 0) job.cpus = tres->cpus;
  if (job.nodes <= 0) job.nodes = tres->nodes;
}

void CsvRowParser::ReadResources(Job& job) {
  job.nodes = Count(CsvField::kNodes);
  job.cpus = Count(CsvField::kCpus);
  job.requested_nodes = Count(CsvField::kRequestedNodes);
  job.requested_cpus = Count(CsvField::kRequestedCpus);
  job.requested_gpus = Count(CsvField::kRequestedGpus);
  GpuMix gpus{Count(CsvField::kGpus)};
  if ((*layout_)[CsvField::kTres]) ReadTres(job, gpus);
  if (job.requested_gpus < 0) job.requested_gpus = gpus.total;
  if (job.start != kNoTime) {
    if (job.nodes <= 0) job.nodes = job.requested_nodes;
    if (job.cpus <= 0) job.cpus = job.requested_cpus;
    if (gpus.total < 0) gpus.total = job.requested_gpus;
    job.gpu_mix = names_.Gpus(gpus);
  }
  if (const int64_t kib = MemoryKib(CsvField::kRequestedMemory, job); kib >= 0) {
    job.requested_memory_mib = static_cast<int32_t>(std::min<int64_t>(kib / 1024, 2'000'000'000));
  }
}

void CsvRowParser::ReadUse(Job& job) {
  job.used_memory_kib = MemoryKib(CsvField::kUsedMemory, job);
  if (const std::optional<double> share = Share(CsvField::kMemoryEfficiency);
      share && job.used_memory_kib == kUnknown && job.requested_memory_mib > 0) {
    job.used_memory_kib = std::llround(std::min(*share * 1024 * job.requested_memory_mib, 1e18));
  }
  if (job.start != kNoTime && job.end != kNoTime) {
    const int64_t run = job.elapsed_seconds >= 0 ? job.elapsed_seconds : job.end - job.start;
    const double held = static_cast<double>(run) * job.cpus;
    const std::optional<double> share = Share(CsvField::kCpuEfficiency);
    const absl::string_view text = Text(CsvField::kCpuTime);
    // CPU time can pass the 68 years of other durations. Zero means that it was not measured.
    double used = absl::StrContains(text, ':') && !IsTwoPartDuration(text)
                      ? static_cast<double>(ParseDuration(text).value_or(0))
                      : ParseWrittenNumber(text, decimal_mark_).value_or(0);
    if (used > 0 && !absl::StrContains(text, ':')) used *= (*layout_)[CsvField::kCpuTime]->scale;
    if (used > 0) {
      job.used_cpu_seconds = std::llround(std::min(used, 1e18));
    } else if (share && held > 0) {
      job.used_cpu_seconds = std::llround(std::min(*share * held, 1e18));
    }
  }
  // Slurm rounds it to "1.2M" unless asked for the raw figure.
  const absl::string_view energy = Text(CsvField::kEnergy);
  if (energy.empty() || !absl::ascii_isdigit(energy.back())) return;
  const double joules =
      Number(CsvField::kEnergy).value_or(0) * (*layout_)[CsvField::kEnergy]->scale;
  if (joules > 0 && joules < 1e18) job.energy_joules = std::llround(joules);
}

bool CsvRowParser::Parse(const Fields& fields, const CsvLayout& layout, Job& job) {
  fields_ = &fields;
  layout_ = &layout;
  cause_.clear();
  job = Job();
  ReadTimes(job);
  ReadState(job);
  ReadLimit(job);
  ReadResources(job);
  ReadUse(job);
  if (!cause_.empty()) return false;
  // Last, so that the shifted fields of a bad row are never taken for names.
  job.id_text = Text(CsvField::kId);
  job.user = names_.User(Text(CsvField::kUser));
  job.account = names_.Account(Text(CsvField::kAccount));
  job.partition = names_.Partition(Text(CsvField::kQueue));
  job.qos = names_.Qos(Text(CsvField::kQos));
  job.cluster = names_.Cluster(Text(CsvField::kCluster));
  job.flag_set = names_.FlagSet(Text(CsvField::kFlags));
  return true;
}

}  // namespace daybook
