// The blocks that are part of some row, and the people whose usage lies outside them.
#pragma once

#include <cstdint>
#include <vector>

#include <absl/types/span.h>

#include "services/privacy-gate/ledger/ledger.h"
#include "services/privacy-gate/rules/rules.h"

namespace daybook::gate {

struct ShownBlock {
  // Whether it lies wholly inside the period.
  bool In(const Period& period) const { return period.Holds(first) && period.Holds(last); }

  const v1::Block* block;
  Owners owners;
  int32_t first;
  int32_t last;
};

// Adds those of a record of `period`. There are none under `threshold`, and none while a raised
// `resettle_days` has made the period unsettled again. The record must outlive them.
void AddShownBlocks(const Period& period, const v1::BlockRecord& block_record, const Rules& rules,
                    std::vector<ShownBlock>& shown);

// For each row of the day's usage, a bit for each of `periods` in which the person had a run, and
// usage that is in no group's row. `shown` has all the blocks that touch the day.
std::vector<uint8_t> OthersIn(absl::Span<const Period> periods, const StoredDay& day,
                              const std::vector<ShownBlock>& shown);

}  // namespace daybook::gate
