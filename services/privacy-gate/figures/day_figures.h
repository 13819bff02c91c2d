// From a day's private record to what may be published of it. Every longer period is a sum of
// these, so that none can give away what a day withholds.
#pragma once

#include "services/privacy-gate/ledger/ledger.h"
#include "services/privacy-gate/rules/rules.h"

namespace daybook::gate {

// Sets all but the group rows of empty `figures`, with rules 3 and 11 applied.
void SetDayFigures(const v1::Day& day, const Rules& rules, v1::Figures& figures);

// Folds the labels that are not listed into "other".
void FoldLabels(const Rules& rules, v1::Figures& figures);

}  // namespace daybook::gate
