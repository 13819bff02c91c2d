// Rules 7 and 8 of docs/privacy.md: how the blocks of one measure are made.
#pragma once

#include <map>
#include <set>

#include <absl/types/span.h>

#include "services/privacy-gate/ledger/ledger.h"
#include "services/privacy-gate/rules/contributors.h"
#include "services/privacy-gate/rules/open_day.h"
#include "services/privacy-gate/rules/rules.h"

namespace daybook::gate {

// The groups, departments and divisions that have a block of one measure in a period.
using NamedOwners = ByTier<std::set<NameIndex>>;

void NoteNamed(const v1::BlockRecord& block_record, Measure measure, const Rules& rules,
               NamedOwners& named);

// Visits each listed group and, for a month or year, each department and division. Adds the blocks
// that pass to `block_record`, and takes their pieces out of `days`, which are the period's, oldest
// first.
void ReleasePeriod(Span span, Measure measure, absl::Span<OpenDay> days, NamedOwners named,
                   const Rules& rules, v1::BlockRecord& block_record);

// For each owner of one tier with open pieces, what a visit would stumble on. It takes nothing.
std::map<NameIndex, Obstacle> FindObstacles(Span span, Measure measure, Tier tier,
                                            absl::Span<OpenDay> days, const Rules& rules);

}  // namespace daybook::gate
