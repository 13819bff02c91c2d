// A row of a job log, in the 24 bytes that let millions be held at once. Times are Unix seconds,
// and zero where there is none.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>

#include <absl/types/span.h>

#include "common/base/calendar.h"
#include "joblog/job/job.h"
#include "joblog/rows/rules.h"

namespace daybook::aggregate {

// Later than any time that a row can hold.
inline constexpr Instant kLate = std::numeric_limits<uint32_t>::max();

// What many rows have in common. Names and GPUs are indices into a RowTable.
struct Shape {
  bool operator==(const Shape& other) const { return std::memcmp(this, &other, sizeof other) == 0; }

  uint32_t partition = 0;
  uint32_t qos = 0;
  uint32_t gpu_mix = 0;
  int32_t cpus = kUnknown;
  int32_t nodes = kUnknown;
  int32_t memory_mib = kUnknown;
  int32_t billing = kUnknown;
  int32_t time_limit_seconds = kUnknown;
  int32_t requested_cpus = kUnknown;
  int32_t requested_nodes = kUnknown;
  int32_t requested_gpus = kUnknown;
  int32_t requested_memory_mib = kUnknown;
  // From this time on the log no longer showed the row, although it should have.
  uint32_t gone_at = 0;
};

// The fields that a row seldom needs room for: most ids are small, few logs have CPU time, and
// the other two mostly follow from its times. RowTable::DetailsOf gives them for any row.
struct Details {
  bool operator==(const Details&) const = default;

  uint64_t id = 0;
  uint32_t eligible = 0;
  int32_t elapsed_seconds = kUnknown;
  int64_t used_cpu_seconds = kUnknown;
};

inline constexpr int kRowIndexBits = 25;

struct Row {
  JobState state() const { return static_cast<JobState>(state_number); }
  bool ran() const { return start != 0; }
  bool ended() const { return end != 0; }
  bool running() const { return ran() && !ended(); }
  bool finished() const { return ended() && IsFinal(state()); }
  int64_t span() const { return ran() ? int64_t{end} - start : 0; }
  // Of a run that has ended.
  Instant last_second() const { return std::max(start, end - 1); }
  RowTimes times() const {
    const auto time = [](uint32_t value) { return value != 0 ? Instant{value} : kNoTime; };
    return {time(submit), time(start), time(end), state()};
  }
  // These two are RowTimes', without the unpacking.
  Instant anchor() const { return ran() ? start : (ended() ? end : submit); }
  Instant submitted() const { return submit != 0 ? submit : anchor(); }

  // The id or, with `has_details`, a place in the table's `details`.
  uint32_t id_or_place;
  uint32_t submit;
  uint32_t start;
  // Never before `start`. A row in a final state always has one.
  uint32_t end;
  uint32_t shape : kRowIndexBits;
  uint32_t state_number : 5;
  // Without details: Eligible is Submit, not absent; ElapsedRaw is End - Start, not unknown.
  uint32_t eligible_at_submit : 1;
  uint32_t elapsed_is_span : 1;
  uint32_t member : kRowIndexBits;
  uint32_t has_details : 1;
  // It is in the answer being folded.
  uint32_t fresh : 1;
  // State had it, in this form or another.
  uint32_t stored : 1;
  // It continues the job of the row before it.
  uint32_t joined : 1;
  // It is the lead row of a job that counts.
  uint32_t leads : 1;
  // It is about to be removed.
  uint32_t dropped : 1;
  // Its shape has a `gone_at`.
  uint32_t gone : 1;
};
static_assert(sizeof(Row) == 24 && kJobStateNames.size() <= 32);

// The rows of one job, oldest first.
class JobRows {
 public:
  explicit JobRows(absl::Span<const Row> rows) : rows_(rows) {}

  // Whether a row is the only one of its job, as nearly every row is.
  static bool IsAlone(absl::Span<const Row> rows, size_t index) {
    return !rows[index].joined && (index + 1 == rows.size() || !rows.data()[index + 1].joined);
  }
  // `rows[index]` is any of the job's rows.
  static JobRows Around(absl::Span<const Row> rows, size_t index) {
    size_t first = index;
    while (rows[first].joined) --first;
    size_t end = index + 1;
    while (end < rows.size() && rows[end].joined) ++end;
    return JobRows(rows.subspan(first, end - first));
  }

  absl::Span<const Row> rows() const { return rows_; }
  const Row& first() const { return rows_.front(); }
  const Row& last() const { return rows_.back(); }
  // The row that gives the job its day: the first run, or the last row if none ran.
  const Row& lead() const {
    return *std::find_if(rows_.begin(), rows_.end() - 1, [](const Row& row) { return row.ran(); });
  }
  // False while it waits for its first run.
  bool counts() const { return lead().ran() || last().finished(); }

 private:
  absl::Span<const Row> rows_;
};

// Calls `visit` with each job of rows that have been joined.
template <typename Visit>
[[gnu::flatten]] void ForEachJob(absl::Span<const Row> rows, Visit visit) {
  for (size_t index = 0; index < rows.size();) {
    // `visit` is compiled once more for the usual case, without its loops.
    if (JobRows::IsAlone(rows, index)) {
      visit(JobRows({&rows[index++], 1}));
      continue;
    }
    const JobRows job = JobRows::Around(rows, index);
    index += job.rows().size();
    visit(job);
  }
}

// The instants from `begin` up to, but not including, `end`.
struct Interval {
  bool Overlaps(Interval other) const {
    return std::max(begin, other.begin) < std::min(end, other.end);
  }
  bool Holds(Instant instant) const { return begin <= instant && instant < end; }

  Instant begin = 0;
  Instant end = 0;
};

}  // namespace daybook::aggregate
