// Consecutive calendar days, on which an instant is found without asking the time zone.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "common/base/calendar.h"
#include "services/aggregate/rows/row.h"

namespace daybook::aggregate {

// The day numbers from `since` up to, but not including, `until`.
struct DayRange {
  bool empty() const { return since >= until; }
  int32_t size() const { return empty() ? 0 : until - since; }
  bool Holds(int32_t date) const { return since <= date && date < until; }
  DayRange Within(DayRange other) const {
    return {std::max(since, other.since), std::min(until, other.until)};
  }

  int32_t since = 0;
  int32_t until = 0;
};

class DayGrid {
 public:
  // `range` is not empty.
  DayGrid(const Calendar& calendar, DayRange range) : calendar_(calendar), range_(range) {
    for (int32_t date = range.since; date <= range.until; ++date) {
      starts_.push_back(calendar.Start(DateOfNumber(date)));
    }
  }

  const Calendar& calendar() const { return calendar_; }
  DayRange range() const { return range_; }
  Interval TimeOf(int32_t date) const {
    return {starts_[date - range_.since], starts_[date - range_.since + 1]};
  }

  // An instant beyond the grid is on its first or last day.
  int32_t DateOf(Instant instant) const {
    instant = std::clamp(instant, starts_.front(), starts_.back() - 1);
    size_t day = std::min<size_t>((instant - starts_.front()) / kSecondsPerDay, starts_.size() - 2);
    while (instant < starts_[day]) --day;
    while (instant >= starts_[day + 1]) ++day;
    return range_.since + static_cast<int32_t>(day);
  }

  DayRange DaysOf(Interval time) const {
    if (time.begin >= time.end) return {range_.since, range_.since};
    const int32_t first = DateOf(time.begin);
    return {first, (time.end <= TimeOf(first).end ? first : DateOf(time.end - 1)) + 1};
  }

 private:
  const Calendar& calendar_;
  DayRange range_;
  std::vector<Instant> starts_;
};

// Finds the days of instants, most of which lie on the same day as the one before.
class DayCursor {
 public:
  explicit DayCursor(const DayGrid& grid) : grid_(grid) {}

  int32_t MoveTo(Instant instant) {
    if (!time_.Holds(instant)) time_ = grid_.TimeOf(date_ = grid_.DateOf(instant));
    return date_;
  }
  Interval time() const { return time_; }

 private:
  const DayGrid& grid_;
  int32_t date_ = 0;
  Interval time_;
};

// Some of a grid's days. Marking a range or asking about one takes constant time.
class DaySet {
 public:
  explicit DaySet(DayRange all) : all_(all), counts_(all.size() + 1) {}

  void Mark(DayRange days) {
    ++counts_[days.since - all_.since];
    --counts_[days.until - all_.since];
  }
  void Mark(int32_t date) { Mark({date, date + 1}); }

  // Call it once, between the last mark and the first question.
  void Close() {
    int64_t marks = 0;
    int64_t marked_before = 0;
    for (int64_t& count : counts_) {
      marks += count;
      count = marked_before;
      marked_before += marks > 0 ? 1 : 0;
    }
  }

  bool HasAny(DayRange days) const {
    return counts_[days.until - all_.since] > counts_[days.since - all_.since];
  }
  bool Has(int32_t date) const { return HasAny({date, date + 1}); }

 private:
  DayRange all_;
  // At first the marks that begin on each day less those that end; then the marked days before it.
  std::vector<int64_t> counts_;
};

}  // namespace daybook::aggregate
