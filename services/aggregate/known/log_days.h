// What a log shows of each day, before state takes it in.
#pragma once

#include <cstdint>
#include <vector>

#include "services/aggregate/known/settings.h"

namespace daybook::aggregate {

// The instants that tell which period a log was made for.
struct LogEdges {
  void Add(const LogEdges& other);

  Instant first_end = kLate;
  Instant last_submit = 0;
  // The last Submit, End, or Start + Elapsed.
  Instant latest = 0;
  bool has_open_run = false;
};

struct LogDay {
  // A run is known to have been going.
  bool running = false;
  // Or there was a runaway, which sreport goes on counting.
  bool has_run = false;
  // Some run lasted from before its first second to its last.
  bool spanned = false;
  // Those that were submitted and ended on it, which only a log that covers the day can hold.
  int64_t brief_runs = 0;
  int64_t jobs = 0;
  // As sreport would count them, and whether some run lacks the count.
  ByResource<int64_t> seconds{};
  ByResource<bool> uncounted{};
  // Of the rows that were submitted or ended on the day, or that started on it and have not ended.
  LogEdges edges;
};

class LogDays {
 public:
  // `table` has been joined. The range runs from `since`, or the first row if that is earlier,
  // through today, which also stands for any later day.
  LogDays(const RowTable& table, const Settings& settings, int32_t since);

  DayRange range() const { return grid_.range(); }
  // From the first day that has a run or a job to the last.
  DayRange span() const { return span_; }
  const LogDay& On(int32_t date) const { return days_[date - range().since]; }
  Interval TimeOf(int32_t date) const { return grid_.TimeOf(date); }
  LogEdges EdgesOf(DayRange days) const;
  // The first and the last of `days` on which something was running; empty if there is none.
  DayRange RunningWithin(DayRange days) const;

 private:
  LogDay& At(Instant instant) { return days_[grid_.DateOf(instant) - range().since]; }
  [[gnu::noinline]] void AddRow(const RowTable& table, const Row& row, const Charging& charging);
  void AddRun(const RowTable& table, const Row& run, const Charging& charging);

  DayGrid grid_;
  std::vector<LogDay> days_;
  DayRange span_;
};

}  // namespace daybook::aggregate
