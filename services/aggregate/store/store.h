// Aggregate's private state: days, and the job rows that can still matter. docs/state.md describes
// the file. One thread at a time may use it.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "common/base/files.h"
#include "common/store/database.h"
#include "daybook/v1/day.pb.h"
#include "daybook/v1/stored.pb.h"
#include "joblog/job/job.h"
#include "services/aggregate/rows/row_table.h"

namespace daybook::aggregate {

// What state knows about itself. Zero or empty means "not yet".
struct Facts {
  std::string state_id;
  int64_t revision = 0;
  std::string timezone;
  uint64_t secret = 0;
  // In lower case.
  std::string cluster;
  // The latest snapshot time of any run.
  Instant last_now = 0;
  // A live window that is not finished: its first day, and the first that is still to do.
  int32_t backfill_since = 0;
  int32_t backfill_next = 0;
};

// What is known about a published day without reading its record.
struct DayEntry {
  bool operator==(const DayEntry&) const = default;

  // When its record last changed.
  int64_t revision = 0;
  // It came from a published history, and has only the totals below.
  bool adopted = false;
  // A source has covered it. Only release 0.1.0 stored days for which this is false.
  bool whole = false;
  // Its rows are no longer kept, so only a source that covers it can change it.
  bool sealed = false;
  uint64_t secret = 0;
  int64_t gpu_seconds = 0;
  int64_t cpu_seconds = 0;
  int64_t jobs = 0;
};
using DayIndex = std::map<int32_t, DayEntry>;

// A day that a run held back, or that was retracted.
struct Gap {
  // A live Slurm has been asked for it, in vain.
  bool asked = false;
  // The revision at which it was retracted, or zero.
  int64_t retracted = 0;
};
using Gaps = std::map<int32_t, Gap>;

inline constexpr int32_t kNever = std::numeric_limits<int32_t>::max();

// Says when a blob of rows is needed.
struct RowsLabel {
  // The day of its jobs.
  int32_t date = 0;
  // From their first submit to their last end.
  Interval time;
  // Every run from this day on takes it.
  int32_t due = kNever;
};

class Store {
 public:
  enum class Access { kWrite, kTrial };

  // Locks the folder. With kTrial, nothing is made and all changes are undone at the end.
  static absl::StatusOr<Store> Open(const Path& folder, Access access);
  // Moves the present state, if any, to a new folder within `folder`, and gives that folder's path.
  // In its place comes a state that holds only `adopted`.
  static absl::StatusOr<Path> Replace(const Path& folder, const DayIndex& adopted, Instant now);

  Facts& facts() { return facts_; }
  const Facts& facts() const { return facts_; }
  const DayIndex& days() const { return days_; }
  const Gaps& gaps() const { return gaps_; }
  // Whether a source has covered the day, or it was adopted.
  bool Knows(int32_t date) const { return days_.contains(date) && days_.at(date).whole; }

  // Commits `work` and the facts, or neither. After an error, the store must be opened anew.
  absl::Status Transact(absl::FunctionRef<absl::Status()> work);
  // Commits the transactions that `work` makes only if it succeeds as a whole.
  absl::Status Together(absl::FunctionRef<absl::Status()> work) { return database_.Transact(work); }

  // An adopted day has only its totals. A day that state lacks has an empty record, without a date.
  absl::StatusOr<v1::Day> ReadDay(int32_t date);
  // Of one of days() that is not adopted: the bytes of its v1::Day.
  absl::StatusOr<std::string> ReadRecord(int32_t date);
  // Takes `whole` and `sealed` from `marks`. The day's revision moves only if its record changes.
  absl::Status WriteDay(v1::Day&& day, const DayEntry& marks);
  // `date` is one of days().
  absl::Status Seal(int32_t date);
  absl::Status Retract(int32_t date);
  absl::Status NoteGap(int32_t date, bool asked);

  // Moves into `table` the rows that are due by `today`, or come near `time`.
  absl::Status TakeRows(int32_t today, Interval time, RowTable& table);
  absl::Status PutRows(const RowsLabel& label, const v1::StoredRows& rows);
  // Gives `choose` the rows of one day's jobs at a time, and removes those that it marks as
  // dropped.
  absl::Status DropRows(absl::FunctionRef<void(RowTable&)> choose);
  absl::Status DropAllRows() { return database_.Execute("DELETE FROM job_rows"); }
  // Gives `sink` every stored row, by submit time. A user's name is the person's hash in hex.
  absl::Status VisitJobs(JobSink& sink);

  // Reads everything, looking for damage.
  absl::Status Check();

 private:
  Store(Descriptor lock, Database database);

  absl::Status Load();
  absl::Status WriteEntry(int32_t date, const DayEntry& entry);
  absl::Status WriteGap(int32_t date, const Gap& gap);
  absl::Status AddRows(absl::string_view blob, RowTable& table) const;

  Descriptor lock_;
  Database database_;
  Facts facts_;
  DayIndex days_;
  Gaps gaps_;
  // What the days that change in this transaction get.
  int64_t next_revision_ = 0;
};

}  // namespace daybook::aggregate
