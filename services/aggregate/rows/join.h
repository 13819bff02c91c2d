// From an answer's rows and state's, in any order and with repeats, to jobs.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "services/aggregate/rows/row_table.h"

namespace daybook::aggregate {

struct JoinScope {
  Interval window;
  // The part of the window for which the answer holds every row.
  Interval whole;
  Charging charging;
  // Keep the jobs that have waited since before the window's end.
  bool keep_waiting = false;
};

struct JoinResult {
  // The time that stored rows touched, before the answer gave them another.
  std::vector<Interval> revised;
  // Stored runs that the answer should hold, and does not.
  int64_t vanished_runs = 0;
  // The start and the id of each runaway that the answer shows in the window.
  std::vector<std::pair<Instant, uint64_t>> runaways;
};

// Leaves each row once, in its latest form, and each job's rows side by side, oldest first. A job
// that is new to state and does not touch the window is removed. What remains depends on the rows'
// content alone, and the time taken is linear but for the rows that share an id.
JoinResult JoinRows(RowTable& table, const JoinScope& scope);

}  // namespace daybook::aggregate
