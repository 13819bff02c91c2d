// Reads a published day, month or year back into figures. cluster-impact's keys are a subset of
// ours, so one reader serves both; what a file lacks stays missing.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "daybook/v1/figures.pb.h"
#include "format/read/json.h"
#include "format/schema/shape.h"

namespace daybook {

// What a period does not say of itself.
struct PublishedUnder {
  // The names that the row for all other usage may have.
  std::vector<std::string> fallback_names;
  // Whether a row that does not say is the whole of its accounts' usage.
  bool whole_rows = true;
  int64_t reporting_year_starts = 1;
};

// `period` has passed the check of a foreign file for `shape`.
v1::Figures ReadPeriod(const Json& period, const JsonShape& shape, const PublishedUnder& rules);

}  // namespace daybook
