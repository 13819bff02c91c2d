// A back-test's result, for people and for programs.
#pragma once

#include <string>

#include "cli/page/document.h"
#include "services/aggregate/prediction/backtest.h"

namespace daybook::cli {

std::string ScorecardText(const prediction::Backtest& backtest);
std::string ScorecardJson(const prediction::Backtest& backtest);
page::Document ScorecardReport(const prediction::Backtest& backtest);

}  // namespace daybook::cli
