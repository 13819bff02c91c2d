#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "common/base/status.h"
#include "joblog/logs/events.h"
#include "joblog/text/time_parser.h"
#include "joblog/text/values.h"

namespace daybook {
namespace {

struct MoabRecord {
  int64_t time = 0;
  absl::string_view object;
  absl::string_view id;
  absl::string_view event;
  absl::string_view body;
};

// "HH:MM:SS EPOCH[:EVENT-ID] OBJECT ID EVENT BODY".
std::optional<MoabRecord> SplitMoabRecord(absl::string_view line) {
  const absl::string_view clock = TakeWord(line);
  if (clock.size() != 8 || clock[2] != ':' || clock[5] != ':') return std::nullopt;
  const absl::string_view stamp = TakeWord(line);
  MoabRecord record{ParseDigits(stamp.substr(0, stamp.find(':'))).value_or(0)};
  if (record.time < kEarliestTime || record.time > kLatestTime) return std::nullopt;
  record.object = TakeWord(line);
  record.id = TakeWord(line);
  record.event = TakeWord(line);
  record.body = line;
  if (record.event.empty()) return std::nullopt;
  return record;
}

std::optional<LogEvent> EventOfMoab(absl::string_view word) {
  const std::string name = absl::AsciiStrToUpper(word);
  if (name == "JOBSUBMIT") return LogEvent::kQueued;
  if (name == "JOBSTART") return LogEvent::kStarted;
  if (name == "JOBPREEMPT") return LogEvent::kInterrupted;
  if (name == "JOBEND") return LogEvent::kEnded;
  if (name == "JOBCANCEL") return LogEvent::kDeleted;
  return std::nullopt;
}

// "A,B" and "[A][B]".
std::vector<absl::string_view> MoabList(absl::string_view text) {
  return absl::StrSplit(text, absl::ByAnyChar("[],:"), absl::SkipEmpty());
}

// The place of the flags depends on Moab's version, so they are known by their look.
bool AreMoabFlags(absl::string_view word) {
  constexpr absl::string_view kKnown[] = {"RESTARTABLE", "BACKFILL",    "PREEMPTEE",   "PREEMPTOR",
                                          "INTERACTIVE", "GLOBALQUEUE", "SUSPENDABLE", "ADVRES"};
  const std::vector<absl::string_view> parts = MoabList(word);
  return std::ranges::find_first_of(parts, kKnown) != parts.end();
}

// Names the fields from 17 on, where they have the order of the vendor's manual.
void NameLaterPositions(const std::vector<absl::string_view>& words, Attributes& told) {
  constexpr size_t kFirst = 17;
  const auto field = [&words](size_t number) {
    const absl::string_view word = number - kFirst < words.size() ? words[number - kFirst] : "";
    return word == "-" || word == "[NONE]" ? "" : word;
  };
  const auto compares = [&field](size_t number) { return field(number).find_first_of("<=>") == 0; };
  if (kFirst + words.size() <= 36) return;
  if (!compares(20) || !compares(22)) {
    // The fields have another order, so the processors of a task are unknown.
    told.Set("DPROCS", "-1");
    return;
  }
  const absl::string_view qos = field(28).substr(field(28).rfind(':') + 1);
  if (qos != "-") told.Set("QOS", qos);
  for (const auto& [number, key] : {std::pair<size_t, absl::string_view>(26, "TASKS"),
                                    {30, "ACCOUNT"},
                                    {34, "PSUTILIZED"},
                                    {36, "DPROCS"},
                                    {37, "DMEM"},
                                    {42, "TASKLIST"}}) {
    told.Set(key, field(number));
  }
}

// Gives the positional fields the names that they have in the wiki form. False if there are too
// few.
bool NamePositions(absl::string_view body, Attributes& told) {
  constexpr absl::string_view kKeys[] = {"REQUESTEDNC",  "REQUESTEDTC", "UNAME",       "GNAME",
                                         "WCLIMIT",      "STATE",       "RCLASS",      "SUBMITTIME",
                                         "DISPATCHTIME", "STARTTIME",   "COMPLETETIME"};
  told.Parse("");
  for (const absl::string_view key : kKeys) {
    const absl::string_view word = TakeWord(body);
    if (word.empty()) return false;
    if (word != "-" && word != "[NONE]") told.Set(key, word);
  }
  std::vector<absl::string_view> rest;
  for (absl::string_view word = TakeWord(body); !word.empty(); word = TakeWord(body)) {
    if (AreMoabFlags(word)) told.Set("FLAGS", word);
    rest.push_back(word);
  }
  NameLaterPositions(rest, told);
  return true;
}

JobState StateOfMoab(Attributes& told) {
  const absl::string_view state = told.Text("STATE");
  if (absl::EqualsIgnoreCase(state, "Removed")) return JobState::kCancelled;
  if (absl::EqualsIgnoreCase(state, "Vacated")) return JobState::kNodeFail;
  // Moab leaves out what is zero.
  if (told.Integer("EXITCODE").value_or(0) != 0) return JobState::kFailed;
  return state.empty() || absl::EqualsIgnoreCase(state, "Completed") ? JobState::kCompleted
                                                                     : JobState::kOther;
}

void ReadMoabResources(Attributes& told, Job& job) {
  const double asked = told.Count("REQUESTEDTC");
  const double given = static_cast<double>(ParseDigits(told.Text("TASKS")).value_or(0));
  const double tasks = given > 0 ? given : std::max(asked, 0.0);
  // Moab leaves out the usual 1, and writes -1 for all of a node, of which it gives no size.
  const int64_t stated = told.Integer("DPROCS").value_or(1);
  const auto each = static_cast<double>(stated < 0 ? 0 : std::max<int64_t>(stated, 1));
  job.requested_nodes = told.Count("REQUESTEDNC");
  job.requested_cpus = told.Total("the request for processors", asked * each);
  job.cpus = told.Total("the count of processors", given * each);
  const auto kib = static_cast<double>(ParseMemoryKib(told.Text("DMEM"), 1024).value_or(0));
  job.memory_mib =
      told.Total("the MiB of memory", tasks * kib / 1024, std::numeric_limits<int32_t>::max());
  job.requested_memory_mib = job.memory_mib;
  absl::flat_hash_set<absl::string_view> hosts;
  for (const absl::string_view host : MoabList(told.Text("TASKLIST"))) {
    if (!ParseDigits(host)) hosts.insert(host.substr(0, host.find('*')));
  }
  if (!hosts.empty()) job.nodes = static_cast<int32_t>(hosts.size());
  if (double used = 0;
      absl::SimpleAtod(told.Text("PSUTILIZED"), &used) && used > 0 && used < 1e15) {
    job.used_cpu_seconds = std::llround(used);
  }
}

Job JobOfMoab(const MoabRecord& record, Attributes& told) {
  Job job;
  job.id = JobId(record.id);
  job.id_text = record.id;
  job.submit = told.Time("SUBMITTIME");
  job.start = told.Time("STARTTIME");
  job.end = told.Time("COMPLETETIME");
  ReadMoabResources(told, job);
  job.time_limit_seconds = told.Duration("WCLIMIT");
  job.state = StateOfMoab(told);
  return job;
}

void NameMoabJob(const Attributes& told, Interner& names, Job& job) {
  job.user = names.User(told.Text("UNAME"));
  const absl::string_view account = told.Text("ACCOUNT");
  job.account = names.Account(account.empty() ? told.Text("GNAME") : account);
  const std::vector<absl::string_view> classes = MoabList(told.Text("RCLASS"));
  if (!classes.empty()) job.partition = names.Partition(classes.front());
  job.qos = names.Qos(told.Text("QOS"));
  job.flag_set = names.FlagSet(absl::StrJoin(MoabList(told.Text("FLAGS")), ","));
}

// False if the event needs a body and has none that can be read.
bool ParseMoabBody(absl::string_view body, LogEvent event, Attributes& told) {
  absl::string_view rest = body;
  const absl::string_view first = TakeWord(rest);
  const absl::string_view second = TakeWord(rest);
  if (ParseDigits(first) && ParseDigits(second)) return NamePositions(body, told);
  // Other events may have just a message.
  told.Parse(body);
  return event != LogEvent::kEnded || absl::StrContains(body, '=');
}

}  // namespace

bool IsMoabLine(absl::string_view line) { return SplitMoabRecord(line).has_value(); }

absl::Status ReadMoab(Reading& reading) {
  for (const char* what : {"commands", "hosts", "reservations", "exit codes"}) reading.Unread(what);
  reading.summary().has_own_durations = false;
  reading.names().SetGpusUnknown(true);
  JobEvents events(reading);
  Attributes told;
  RETURN_IF_ERROR(reading.ForEachLine([&](absl::string_view line) {
    if (line.front() == '#') return absl::OkStatus();
    RETURN_IF_ERROR(reading.BeginRecord());
    const std::optional<MoabRecord> record = SplitMoabRecord(line);
    if (!record) return reading.Reject("not an event of the form HH:MM:SS EPOCH job ID EVENT");
    const std::optional<LogEvent> event = EventOfMoab(record->event);
    if (record->object != "job" || !event) return absl::OkStatus();
    if (!ParseMoabBody(record->body, *event, told)) {
      return reading.Reject("neither 16 fields nor KEY=value pairs; is the line cut short?");
    }
    Job job = JobOfMoab(*record, told);
    if (!told.cause().empty()) return reading.Reject(told.cause());
    NameMoabJob(told, reading.names(), job);
    return events.Add(*event, record->time, job);
  }));
  return events.Finish();
}

}  // namespace daybook
