// Reads a published day, month or year back into figures. cluster-impact's keys are a subset of
// ours, so one reader serves both; what a file lacks stays missing.
#pragma once

#include <string>
#include <vector>

#include "cli/gate/history/node.h"
#include "daybook/v1/figures.pb.h"

namespace daybook::cli {

// The names that the row for all other usage may have.
using FallbackNames = std::vector<std::string>;

v1::Figures ReadDay(const Node& day, const FallbackNames& fallback);
// `rest` is as for Node::FirstDay.
v1::Figures ReadRollup(const Node& period, absl::string_view rest, const FallbackNames& fallback);

}  // namespace daybook::cli
