// Brings the ledger's blocks up to date with its days.
#pragma once

#include <set>

#include <absl/status/status.h>

#include "common/base/reporter.h"
#include "services/privacy-gate/ledger/ledger.h"
#include "services/privacy-gate/rules/rules.h"

namespace daybook::gate {

// Withdraws the blocks that the `corrected` months' totals no longer hold and, under
// `differencing`, releases each day, month and year that has settled. A month or year is released
// again when a day joins it later, which is as safe as the first time: only usage that was never
// named is looked at. Adds each month whose rows may have changed to `touched`.
absl::Status Settle(const std::set<Month>& corrected, const Rules& rules, Ledger& ledger,
                    Reporter& reporter, std::set<Month>& touched);

}  // namespace daybook::gate
