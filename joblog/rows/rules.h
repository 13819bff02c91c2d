// How a log's rows make jobs. Every user of a log keeps rows in its own packed form, and asks here
// which of two forms is the later and which rows are one job. docs/method.md states the rules.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <tuple>
#include <vector>

#include <absl/types/span.h>

#include "common/base/calendar.h"
#include "joblog/job/job.h"

namespace daybook {

// kNoTime where there is none.
struct RowTimes {
  bool ran() const { return start != kNoTime; }
  bool ended() const { return end != kNoTime; }
  bool finished() const { return ended() && IsFinal(state); }
  // The time that puts the row on a day.
  Instant anchor() const { return ran() ? start : (ended() ? end : submit); }
  // Submit, or what stands in for it in a log that has none. Rows with one cluster, id and such
  // time are forms of one row.
  Instant submitted() const { return submit != kNoTime ? submit : anchor(); }
  // Of a row's forms, the one for which this is greatest counts.
  auto progress() const { return std::tuple(finished(), ended(), ran(), end, start); }

  Instant submit = kNoTime;
  Instant start = kNoTime;
  Instant end = kNoTime;
  JobState state = JobState::kOther;
};

// A run in a final state that has no End stopped after its elapsed time.
inline RowTimes WithImpliedEnd(RowTimes times, int32_t elapsed_seconds) {
  if (times.ran() && !times.ended() && IsFinal(times.state) && elapsed_seconds >= 0) {
    times.end = times.start + elapsed_seconds;
  }
  return times;
}

inline RowTimes TimesOf(const Job& job) {
  return WithImpliedEnd({job.submit, job.start, job.end, job.state}, job.elapsed_seconds);
}

// Whether `later`, a row of the same id and person, is a requeue or a resize of `earlier`. If it is
// and `earlier` is a run without an End, that run was over by the time `later` was submitted.
inline bool IsRequeue(const RowTimes& earlier, const RowTimes& later, int64_t longest_job_seconds) {
  if (earlier.submitted() == kNoTime) return false;
  if (earlier.ended()) return std::abs(later.submitted() - earlier.end) <= kSecondsPerDay;
  // The earlier row is from a log that was written before the requeue.
  return later.submitted() - earlier.anchor() <= longest_job_seconds;
}

// `rows` share an id, and are in the order of their submit times. Brings each job's rows side by
// side, oldest first, and calls `link` with each two that follow one another.
template <typename Row, typename Continues, typename Link>
void ChainRequeues(absl::Span<Row> rows, Continues continues, Link link) {
  // Another person's row may lie between two of one job, but hardly more than a few.
  constexpr ptrdiff_t kReach = 16;
  for (Row* row = rows.begin(); rows.end() - row > 1; ++row) {
    Row* const limit = row + std::min(rows.end() - row, kReach);
    Row* const next =
        std::find_if(row + 1, limit, [&](const Row& later) { return continues(*row, later); });
    if (next == limit) continue;
    std::rotate(row + 1, next, next + 1);
    link(row[0], row[1]);
  }
}

// Calls `visit` with each stretch of two or more neighbours that are the `same`.
template <typename Row, typename Same, typename Visit>
void ForEachGroup(absl::Span<Row> rows, Same same, Visit visit) {
  for (size_t first = 0, end = 0; first < rows.size(); first = end) {
    end = first + 1;
    while (end < rows.size() && same(rows[first], rows[end])) ++end;
    if (end - first > 1) visit(rows.subspan(first, end - first));
  }
}

// Nearly every id is unique. This finds those that are not, and a few others, without sorting all.
class RepeatedIds {
 public:
  explicit RepeatedIds(size_t rows)
      : mask_(std::bit_ceil(rows * 4 + 64) - 1),
        shift_(std::bit_width(mask_)),
        once_(mask_ + 1),
        twice_(Shared(mask_) + 1) {}

  void Add(uint64_t id) {
    const size_t slot = SlotOf(id);
    if (once_[slot]) {
      twice_[Shared(slot)] = true;
      empty_ = false;
    }
    once_[slot] = true;
  }
  bool empty() const { return empty_; }
  bool MayHold(uint64_t id) const { return twice_[Shared(SlotOf(id))]; }

 private:
  // Few ids repeat, so four slots share a bit of `twice_`.
  size_t Shared(size_t slot) const { return slot & (mask_ / 4); }

  // Consecutive ids get consecutive slots, so that they stay in the cache and seldom share one.
  size_t SlotOf(uint64_t id) const {
    return (id + ((id >> shift_) * 0x9e3779b97f4a7c15 >> 24)) & mask_;
  }

  size_t mask_;
  size_t shift_;
  bool empty_ = true;
  std::vector<bool> once_;
  std::vector<bool> twice_;
};

}  // namespace daybook
