#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include "common/base/status.h"
#include "joblog/logs/reading.h"
#include "joblog/logs/swf.h"
#include "joblog/text/time_parser.h"
#include "joblog/text/values.h"

namespace daybook {
namespace {

using Swf = SwfRecord;

double LargestSwfValue(size_t field) {
  if (field == Swf::kSubmit) return kLatestTime;
  if (field == Swf::kCpus || field == Swf::kRequestedCpus) return kMostUnits;
  const bool duration = field == Swf::kWait || field == Swf::kRun || field == Swf::kRequestedTime;
  return duration ? std::numeric_limits<int32_t>::max() : 1e15;
}

std::optional<double> ParseSwfNumber(absl::string_view word) {
  if (word == "-1") return -1;
  if (const std::optional<int64_t> whole = ParseDigits(word)) return static_cast<double>(*whole);
  double value = 0;
  if (!absl::SimpleAtod(word, &value) || !std::isfinite(value)) return std::nullopt;
  return value;
}

// The cause, if the line is not a record.
std::string ParseSwfRecord(absl::string_view line, SwfRecord& record) {
  const auto is_space = [](char letter) { return letter == ' ' || letter == '\t'; };
  size_t count = 0;
  for (const char* at = line.begin();; ++count) {
    at = std::find_if_not(at, line.end(), is_space);
    if (at == line.end() || *at == ';') break;
    const char* word = std::exchange(at, std::find_if(at, line.end(), is_space));
    if (count >= Swf::kFields) continue;
    const std::optional<double> value = ParseSwfNumber({word, static_cast<size_t>(at - word)});
    if (!value) return absl::StrCat("field ", count + 1, " is not a number");
    if (std::abs(*value) > LargestSwfValue(count)) {
      return absl::StrCat("field ", count + 1, " is past the limit of ",
                          static_cast<int64_t>(LargestSwfValue(count)));
    }
    record.values[count] = *value;
  }
  if (count != Swf::kFields) {
    return absl::StrCat(count, " fields, expected 18; SWF writes -1 for what is not known");
  }
  return record[Swf::kStatus] < -1 || record[Swf::kStatus] > Swf::kCancelled
             ? "field 11, the status, is not from -1 to 5"
             : "";
}

int32_t PositiveOrUnknown(double value) {
  return value >= 0.5 ? static_cast<int32_t>(std::llround(value)) : kUnknown;
}

JobState StateOfSwf(double status) {
  using enum JobState;
  constexpr JobState kStates[] = {kFailed, kCompleted, kRequeued, kCompleted, kFailed, kCancelled};
  return status < 0 ? kOther : kStates[static_cast<size_t>(status)];
}

void SetSwfTimes(const SwfRecord& record, Job& job) {
  const int64_t run = std::llround(record[Swf::kRun]);
  if (run >= 0) job.elapsed_seconds = static_cast<int32_t>(run);
  if (job.submit == kNoTime || record[Swf::kWait] == -1) return;
  const int64_t waited_until = job.submit + std::llround(record[Swf::kWait]);
  const bool cancelled = job.state == JobState::kCancelled;
  const bool never_ran =
      job.cpus > 0 ? run == -1 && cancelled : run == -1 || (run == 0 && cancelled);
  if (never_ran) {
    job.end = waited_until;
    return;
  }
  job.start = waited_until;
  if (run != -1) job.end = job.start + run;
}

void SetSwfResources(const SwfRecord& record, Job& job) {
  job.cpus = PositiveOrUnknown(record[Swf::kCpus]);
  job.requested_cpus = PositiveOrUnknown(record[Swf::kRequestedCpus]);
  job.time_limit_seconds = PositiveOrUnknown(record[Swf::kRequestedTime]);
  const double cpus = std::max(job.cpus > 0 ? job.cpus : job.requested_cpus, 1);
  if (record[Swf::kCpuTime] > 0) {
    job.used_cpu_seconds = std::llround(std::min(record[Swf::kCpuTime] * cpus, 1e18));
  }
  if (record[Swf::kUsedMemory] >= 0) {
    job.used_memory_kib = std::llround(std::min(record[Swf::kUsedMemory] * cpus, 1e18));
  }
  if (record[Swf::kRequestedMemory] >= 0) {
    const double asked_for = job.requested_cpus > 0 ? job.requested_cpus : cpus;
    job.requested_memory_mib = static_cast<int32_t>(
        std::min(std::ceil(record[Swf::kRequestedMemory] * asked_for / 1024), 2e9));
  }
}

class SwfReader {
 public:
  explicit SwfReader(Reading& reading) : reading_(reading) {}

  absl::Status Take(absl::string_view line) {
    line = absl::StripAsciiWhitespace(line);
    if (absl::ConsumePrefix(&line, ";")) return TakeComment(absl::StripAsciiWhitespace(line));
    RETURN_IF_ERROR(reading_.BeginRecord());
    SwfRecord record;
    if (const std::string cause = ParseSwfRecord(line, record); !cause.empty()) {
      return reading_.Reject(cause);
    }
    if (!first_start_) {
      // Some logs have no UnixStartTime, and write Unix times instead.
      reading_.summary().has_dates = start_ || record[Swf::kSubmit] >= kEarliestTime;
      first_start_ = start_.value_or(0);
      reading_.names().SetGpusUnknown(notes_[SwfNote::kGpus].empty());
    }
    in_header_ = false;
    if (record[Swf::kSubmit] >= 0) record[Swf::kSubmit] += start_.value_or(0) - *first_start_;
    if (SwfObserver* observer = reading_.options().swf_observer) observer->Record(record);
    const auto number = static_cast<int64_t>(record[Swf::kJob]);
    if (record.is_part()) {
      parts_[number].push_back(record);
      return absl::OkStatus();
    }
    const absl::AlphaNum id(number);
    Job job = JobOf(record, SubmitOf(record));
    job.id = ids_.Unique(JobId(id.Piece()));
    if (reading_.summary().joined) ids_of_last_file_.Unique(JobId(id.Piece()));
    job.id_text = id.Piece();
    return number < 0 ? reading_.Emit(job) : reading_.EmitUnlessRepeated(job);
  }

  absl::Status Finish() {
    RETURN_IF_ERROR(EmitParts());
    reading_.Warn(ids_.repeats(), "line", "with an earlier job's number: each counts as a job");
    return absl::OkStatus();
  }

 private:
  // A job's parts count only where no line sums them up. Each waits from the end of the one before.
  absl::Status EmitParts() {
    const JobIds& summed = reading_.summary().joined ? ids_of_last_file_ : ids_;
    for (const auto& [number, parts] : std::exchange(parts_, {})) {
      const std::string id = absl::StrCat(number);
      if (summed.Has(JobId(id))) continue;
      const uint64_t unique = ids_.Unique(JobId(id));
      int64_t submit = SubmitOf(parts.front());
      for (const SwfRecord& part : parts) {
        Job job = JobOf(part, submit);
        job.id = unique;
        job.id_text = id;
        RETURN_IF_ERROR(reading_.Emit(job));
        // Never the same twice, which would make it a repeated row.
        if (submit != kNoTime) submit = std::max(job.end, submit + 1);
      }
    }
    return absl::OkStatus();
  }

  absl::Status TakeComment(absl::string_view comment) {
    const size_t colon = comment.find(':');
    absl::string_view key = comment.substr(0, colon);
    const bool keyed = colon != absl::string_view::npos && !key.empty() &&
                       std::ranges::all_of(key, absl::ascii_isalpha) &&
                       !absl::StartsWith(comment.substr(colon), "://");
    if (!keyed) key = {};
    const absl::string_view value =
        keyed ? absl::StripAsciiWhitespace(comment.substr(colon + 1)) : comment;
    SwfObserver* observer = reading_.options().swf_observer;
    if (observer != nullptr && !first_start_) observer->Header(key, value);
    if (key == "Version" && !in_header_) {
      // Another file was joined on, with job numbers of its own.
      RETURN_IF_ERROR(EmitParts());
      in_header_ = reading_.summary().joined = true;
      ids_of_last_file_ = {};
      notes_ = {};
    }
    if (const char* fault = TakeHeader(absl::AsciiStrToLower(key), value)) {
      return Failure(reading_.lines().name(), ":", reading_.lines().line_number(), ": ", fault);
    }
    return absl::OkStatus();
  }

  const char* TakeHeader(absl::string_view key, absl::string_view value) {
    const absl::string_view word = value.substr(0, value.find_first_of(" \t"));
    const std::optional<int64_t> number = ParseDigits(word);
    if (key == "queue" && number && word.size() < value.size()) {
      queue_names_[*number] = std::string(value.substr(word.size()));
    }
    if (key == "timezonestring" && !reading_.options().calendar) TakeZone(word);
    if (key == "note" && !ReadSwfNote(value, notes_)) {
      return "this note of job sizes or states is damaged; convert the log again, or delete it";
    }
    if (key != "unixstarttime" || word.empty() || word == "-1" || number == 0) return nullptr;
    if (!number || *number > kLatestTime) return "UnixStartTime is not a count of seconds";
    if (first_start_ && !start_) return "UnixStartTime follows jobs; move it to the top";
    start_ = number;
    return nullptr;
  }

  void TakeZone(absl::string_view name) {
    absl::StatusOr<Calendar> calendar = Calendar::ForZone(name);
    if (calendar.ok()) {
      reading_.summary().calendar = *std::move(calendar);
      return;
    }
    reading_.reporter().Warn(absl::StrCat(reading_.lines().name(), ":",
                                          reading_.lines().line_number(),
                                          ": unknown time zone; using UTC (see --timezone)"));
  }

  int64_t SubmitOf(const SwfRecord& record) const {
    if (record[Swf::kSubmit] == -1) return kNoTime;
    return first_start_.value_or(0) + std::llround(record[Swf::kSubmit]);
  }

  Job JobOf(const SwfRecord& record, int64_t submit) {
    Interner& names = reading_.names();
    const auto number = [&record](Swf::Field field) { return static_cast<int64_t>(record[field]); };
    const auto name = [&](Swf::Field field) {
      return number(field) < 0 ? std::string() : absl::StrCat(number(field));
    };
    Job job;
    job.submit = submit;
    job.state = StateOfSwf(record[Swf::kStatus]);
    SetSwfResources(record, job);
    SetSwfTimes(record, job);
    if (job.cpus < 0 && job.start != kNoTime) job.cpus = job.requested_cpus;
    job.user = names.User(name(Swf::kUser));
    job.account = names.Account(name(Swf::kGroup));
    job.cluster = names.Cluster(name(Swf::kPartition));
    // Some sites call their queues partitions.
    const auto named = queue_names_.find(number(Swf::kQueue));
    job.partition =
        names.Partition(named != queue_names_.end()
                            ? named->second
                            : name(number(Swf::kQueue) < 0 ? Swf::kPartition : Swf::kQueue));
    ApplyNotes(number(Swf::kJob), job);
    return job;
  }

  void ApplyNotes(int64_t number, Job& job) {
    const auto units = [&](SwfNote::Kind kind) {
      return static_cast<int32_t>(std::min(notes_[kind].Of(number), kMostUnits));
    };
    job.nodes = PositiveOrUnknown(units(SwfNote::kNodes));
    job.requested_gpus = units(SwfNote::kGpus);
    if (job.start != kNoTime && job.requested_gpus > 0) {
      job.gpu_mix = reading_.names().Gpus(job.requested_gpus);
    }
    if (const int64_t joules = notes_[SwfNote::kJoules].Of(number); joules > 0)
      job.energy_joules = joules;
    const auto state = static_cast<size_t>(notes_[SwfNote::kState].Of(number));
    if (state == 0 || state >= kJobStateNames.size()) return;
    job.state = static_cast<JobState>(state);
    if (job.state == JobState::kRunning) job.end = kNoTime;
  }

  Reading& reading_;
  // UnixStartTime: the latest, and the one in force at the first record.
  std::optional<int64_t> start_;
  std::optional<int64_t> first_start_;
  bool in_header_ = true;
  absl::flat_hash_map<int64_t, std::string> queue_names_;
  SwfNotes notes_;
  JobIds ids_;
  JobIds ids_of_last_file_;
  std::map<int64_t, std::vector<SwfRecord>> parts_;
};

}  // namespace

bool IsSwfLine(absl::string_view line) {
  line = absl::StripLeadingAsciiWhitespace(line);
  if (absl::ConsumePrefix(&line, ";")) {
    line = absl::StripLeadingAsciiWhitespace(line);
    return absl::StartsWith(line, "UnixStartTime:") || absl::StartsWith(line, "Version: 2");
  }
  SwfRecord record;
  return ParseSwfRecord(line, record).empty();
}

absl::Status ReadSwf(Reading& reading) {
  reading.summary().has_own_durations = false;
  SwfReader reader(reading);
  RETURN_IF_ERROR(reading.ForEachLine([&](absl::string_view line) { return reader.Take(line); }));
  return reader.Finish();
}

}  // namespace daybook
