#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "common/base/status.h"
#include "joblog/logs/events.h"
#include "joblog/text/time_parser.h"
#include "joblog/text/values.h"

namespace daybook {
namespace {

struct PbsRecord {
  absl::CivilSecond stamp;
  char type = 0;
  absl::string_view id;
  absl::string_view message;
};

// "MM/DD/YYYY HH:MM:SS;TYPE;ID;MESSAGE". PBS Pro can add microseconds.
std::optional<PbsRecord> SplitPbsRecord(absl::string_view line) {
  line = absl::StripAsciiWhitespace(line);
  const size_t gap = line.find(';');
  if (gap < 19 || gap > 26 || line.size() < gap + 4 || line[gap + 2] != ';') return std::nullopt;
  if (line[2] != '/' || line[5] != '/' || !absl::ascii_isalpha(line[gap + 1])) return std::nullopt;
  const auto part = [line](size_t at, size_t size) {
    return static_cast<int>(ParseDigits(line.substr(at, size)).value_or(-1));
  };
  const absl::CivilSecond stamp(part(6, 4), part(0, 2), part(3, 2), part(11, 2), part(14, 2),
                                part(17, 2));
  if (stamp.month() != part(0, 2) || stamp.day() != part(3, 2) || stamp.year() < 1990 ||
      stamp.year() > 2099) {
    return std::nullopt;
  }
  const std::pair<absl::string_view, absl::string_view> rest =
      absl::StrSplit(line.substr(gap + 3), absl::MaxSplits(';', 1));
  return PbsRecord{stamp, line[gap + 1], rest.first, rest.second};
}

std::optional<LogEvent> EventOfPbs(char type) {
  if (type == 'Q') return LogEvent::kQueued;
  if (type == 'S') return LogEvent::kStarted;
  if (type == 'R') return LogEvent::kInterrupted;
  if (type == 'E') return LogEvent::kEnded;
  if (type == 'D' || type == 'A') return LogEvent::kDeleted;
  return std::nullopt;
}

JobState StateOfPbs(std::optional<int64_t> exit_status, const Job& job) {
  // PBS Pro's code for a job that ran out of time. Other servers give a signal or a negative code.
  constexpr int64_t kOverWallTime = -29;
  constexpr int64_t kBySignal = 256;
  if (!exit_status) return job.start == kNoTime ? JobState::kCancelled : JobState::kOther;
  if (*exit_status == 0) return JobState::kCompleted;
  const bool killed = *exit_status < 0 || *exit_status > kBySignal;
  const bool out_of_time =
      job.time_limit_seconds > 0 && job.elapsed_seconds >= job.time_limit_seconds;
  return *exit_status == kOverWallTime || (killed && out_of_time) ? JobState::kTimeout
                                                                  : JobState::kFailed;
}

// As in "gres=gpu:2".
bool AsksForGenericGpus(const Attributes& told) {
  const auto words =
      absl::StrSplit(told.Text("Resource_List.gres"), absl::ByAnyChar("+,%:="), absl::SkipEmpty());
  return std::any_of(words.begin(), words.end(), [](absl::string_view word) {
    return absl::EqualsIgnoreCase(absl::StripSuffix(word, "s"), "gpu");
  });
}

// A record's stamp is local time with no zone. One that also has the time as a Unix time shows the
// offset, which is better evidence than the zone that was given.
class StampClock {
 public:
  explicit StampClock(absl::TimeZone zone) : zone_(zone) {}

  void Learn(const PbsRecord& record, Attributes& told) {
    constexpr int64_t kQuarterHour = 900;
    if (record.type != 'S' && record.type != 'E') return;
    const int64_t time = told.Time(record.type == 'S' ? "start" : "end");
    if (time == kNoTime) return;
    const int64_t ahead = record.stamp - absl::CivilSecond(1970) - time;
    const int64_t offset = std::llround(static_cast<double>(ahead) / kQuarterHour) * kQuarterHour;
    if (std::abs(ahead - offset) <= 60 && std::abs(offset) <= 14 * kSecondsPerHour)
      offset_ = offset;
  }

  int64_t InstantOf(absl::CivilSecond stamp) const {
    return offset_ ? stamp - absl::CivilSecond(1970) - *offset_
                   : absl::ToUnixSeconds(absl::FromCivil(stamp, zone_));
  }
  bool has_learnt() const { return offset_.has_value(); }

 private:
  absl::TimeZone zone_;
  std::optional<int64_t> offset_;
};

class PbsReader {
 public:
  explicit PbsReader(Reading& reading)
      : reading_(reading), events_(reading), clock_(reading.summary().calendar.zone()) {
    LineReader& lines = reading.lines();
    for (const absl::string_view line : absl::StrSplit(lines.Head(), lines.line_end())) {
      const std::optional<PbsRecord> record = SplitPbsRecord(line);
      if (!record) continue;
      told_.Parse(record->message);
      clock_.Learn(*record, told_);
      if (clock_.has_learnt()) break;
    }
  }

  absl::Status Take(absl::string_view line) {
    if (line.front() == '#') return absl::OkStatus();
    RETURN_IF_ERROR(reading_.BeginRecord());
    const std::optional<PbsRecord> record = SplitPbsRecord(line);
    if (!record || record->id.empty()) {
      return reading_.Reject("not a record of the form MM/DD/YYYY HH:MM:SS;TYPE;ID;MESSAGE");
    }
    const std::optional<LogEvent> event = EventOfPbs(record->type);
    // An array as a whole is no job: its tasks have records of their own.
    if (!event || absl::StrContains(record->id, "[]")) return absl::OkStatus();
    told_.Parse(record->message);
    Job job = JobOf(*record);
    if (*event == LogEvent::kEnded && job.end == kNoTime) told_.Refuse("end", "is missing");
    if (reading_.lines().ended_in_mid_line() && *event == LogEvent::kEnded && IsCutShort()) {
      told_.Refuse("the last line",
                   "has no end, and lacks the rest of its record; copy the file again");
    }
    if (!told_.cause().empty()) return reading_.Reject(told_.cause());
    Name(record->id, job);
    clock_.Learn(*record, told_);
    return events_.Add(*event, clock_.InstantOf(record->stamp), job);
  }

  absl::Status Finish() { return events_.Finish(); }

 private:
  // A server writes the exit status and then the time used after all else that is read.
  bool IsCutShort() const {
    const absl::string_view used = told_.Text("resources_used.walltime");
    return told_.Text("Exit_status").empty() || (!used.empty() && used.size() < 8);
  }

  Job JobOf(const PbsRecord& record) {
    Job job;
    job.submit = told_.Time("ctime");
    if (job.submit == kNoTime) job.submit = told_.Time("qtime");
    job.eligible = told_.Time("etime");
    job.start = told_.Time("start");
    job.end = told_.Time("end");
    ReadPbsResources(told_, reading_.names(), job);
    if (reading_.for_days() && job.start != kNoTime && job.gpu_mix == 0 &&
        AsksForGenericGpus(told_)) {
      told_.Refuse("Resource_List.gres",
                   "asks for GPUs, which may be for each task or for the job; add the job's count "
                   "as Resource_List.ngpus");
    }
    if (record.type == 'E') job.state = StateOfPbs(told_.Integer("Exit_status"), job);
    return job;
  }

  void Name(absl::string_view id, Job& job) {
    Interner& names = reading_.names();
    const std::pair<absl::string_view, absl::string_view> number_and_server =
        absl::StrSplit(id, absl::MaxSplits('.', 1));
    job.id = JobId(number_and_server.first);
    job.id_text = id;
    job.cluster = names.Cluster(number_and_server.second);
    job.user = names.User(told_.Text("user"));
    for (const char* key :
         {"account", "Account_Name", "project", "Resource_List.project", "group"}) {
      const absl::string_view name = told_.Text(key);
      if (name.empty() || name == "_pbs_project_default") continue;
      job.account = names.Account(name);
      break;
    }
    job.partition = names.Partition(told_.Text("queue"));
  }

  Reading& reading_;
  JobEvents events_;
  StampClock clock_;
  Attributes told_;
};

}  // namespace

bool IsPbsLine(absl::string_view line) { return SplitPbsRecord(line).has_value(); }

absl::Status ReadPbs(Reading& reading) {
  for (const char* what : {"job names", "hosts", "exit codes"}) reading.Unread(what);
  PbsReader reader(reading);
  RETURN_IF_ERROR(reading.ForEachLine([&](absl::string_view line) { return reader.Take(line); }));
  return reader.Finish();
}

}  // namespace daybook
