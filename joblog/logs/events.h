// Turns a log of events, as PBS and Moab write, into rows.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "joblog/logs/reading.h"

namespace daybook {

// Takes a word from the front of `text`. Quotes keep spaces in it, and stay in it.
absl::string_view TakeWord(absl::string_view& text);

// The KEY=VALUE words of a record. Each getter gives "unknown" for a key that is absent, and for
// a value that it cannot read, of which cause() then tells.
class Attributes {
 public:
  // Forgets the record before.
  void Parse(absl::string_view text);
  void Set(absl::string_view key, absl::string_view value) { pairs_.emplace_back(key, value); }

  // Of the first with this key, since a job's name can imitate a later one.
  absl::string_view Text(absl::string_view key) const;
  // Unix seconds, where zero is none.
  int64_t Time(absl::string_view key);
  int32_t Count(absl::string_view key);
  int32_t Duration(absl::string_view key);
  std::optional<int64_t> Integer(absl::string_view key);
  // `amount` rounded, unless it is zero, or more than `most`.
  int32_t Total(absl::string_view key, double amount, int64_t most = kMostUnits);

  void Refuse(absl::string_view key, absl::string_view problem);
  const std::string& cause() const { return cause_; }

 private:
  std::vector<std::pair<absl::string_view, absl::string_view>> pairs_;
  std::string cause_;
};

// What a PBS or Torque record says that its job asked for, was given and used.
void ReadPbsResources(Attributes& told, Interner& names, Job& job);

enum class LogEvent : uint8_t {
  kQueued,
  kStarted,
  // The run stopped, and the job waits again.
  kInterrupted,
  kEnded,
  // Of a running job, kEnded follows.
  kDeleted,
};

// Each run is a row when it ends, and each job without an end is one when the log does.
class JobEvents {
 public:
  explicit JobEvents(Reading& reading) : reading_(reading) {}

  // `told` is what this record says of the job; `when` is the record's own time.
  absl::Status Add(LogEvent event, int64_t when, const Job& told);
  absl::Status Finish();

 private:
  using Key = std::pair<uint64_t, uint32_t>;
  struct OpenJob {
    Job job;
    std::string id;
    int64_t line = 0;
    int64_t deleted = kNoTime;
    bool interrupted = false;
  };
  struct EndedRun {
    int64_t submit = kNoTime;
    int64_t start = kNoTime;
    int64_t end = kNoTime;
  };

  const EndedRun* LastRun(const Key& key) const;
  absl::Status EmitRun(const OpenJob& open, Job job);
  absl::Status Interrupt(OpenJob& open, int64_t when);
  absl::Status EmitUnended(const OpenJob& open);

  Reading& reading_;
  absl::flat_hash_map<Key, OpenJob> open_;
  // Two generations, so that memory stays bounded.
  absl::flat_hash_map<Key, EndedRun> ended_;
  absl::flat_hash_map<Key, EndedRun> ended_earlier_;
  int64_t last_record_ = kNoTime;
  int64_t false_starts_ = 0;
  int64_t strangers_ = 0;
};

}  // namespace daybook
