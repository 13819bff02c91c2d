#include "services/privacy-gate/rules/corrections.h"

#include <algorithm>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include "common/base/status.h"
#include "services/privacy-gate/ledger/records.h"

namespace daybook::gate {
namespace {

// Lets `change` alter the blocks that have a part of the day, and stores them if it returns true.
absl::Status ChangeBlocksOn(Date date, Ledger& ledger, std::set<Month>& touched,
                            absl::FunctionRef<bool(const std::vector<v1::Block*>&)> change) {
  ASSIGN_OR_RETURN(std::vector<PeriodBlocks> books, ledger.ReadYearsOver(Period(date)));
  for (const Period& period : {Period(date), Period(Month(date))}) {
    ASSIGN_OR_RETURN(v1::BlockRecord block_record, ledger.ReadBlockRecord(period));
    books.push_back({period, std::move(block_record)});
  }
  std::vector<v1::Block*> blocks;
  for (PeriodBlocks& each : books) {
    for (v1::Block& block : *each.block_record.mutable_blocks()) {
      if (!block.withdrawn() && !EntriesOn(block, DayNumber(date)).empty())
        blocks.push_back(&block);
    }
  }
  if (blocks.empty() || !change(blocks)) return absl::OkStatus();
  for (const auto& [period, block_record] : books) {
    RETURN_IF_ERROR(ledger.WriteBlockRecord(period, block_record));
    for (Month month(period.first()); month <= Month(period.last()); ++month) touched.insert(month);
  }
  return absl::OkStatus();
}

int64_t AmountOn(const v1::Block& block, int32_t date) {
  const EntryRange entries = EntriesOn(block, date);
  int64_t amount = 0;
  for (int entry = entries.first; entry < entries.end; ++entry) amount += block.amounts(entry);
  return amount;
}

// One day's usage.
class UsageByAccount {
 public:
  explicit UsageByAccount(const v1::Day& day) : date_(day.date()) {
    const v1::PersonalUsage& rows = day.usage();
    for (int row = 0; row < rows.person_size(); ++row) {
      accounts_[AccountOf(rows, row)] += UsageOf(rows, row);
    }
  }

  // What the block has of the day, less what the day has in the block's accounts.
  int64_t Shortfall(const v1::Block& block) const {
    const EntryRange entries = EntriesOn(block, date_);
    int64_t shortfall = AmountOn(block, date_);
    for (int entry = entries.first; entry < entries.end; ++entry) {
      const auto found = accounts_.find(AccountOf(block, entry));
      if (found != accounts_.end()) shortfall -= found->second[MeasureOf(block)];
    }
    return shortfall;
  }

 private:
  int32_t date_;
  absl::flat_hash_map<absl::string_view, Usage> accounts_;
};

// A month's block is not given up for a job that ended a minute sooner, so it may lack a hundredth.
bool HideOrShow(const std::vector<v1::Block*>& blocks, const v1::Day& day) {
  const UsageByAccount usage(day);
  bool changed = false;
  for (v1::Block* block : blocks) {
    auto& dates = *block->mutable_unmatched_dates();
    const auto noted = std::find(dates.begin(), dates.end(), day.date());
    const int64_t shortfall = usage.Shortfall(*block);
    if (noted != dates.end() && shortfall == 0) {
      dates.erase(noted);
      changed = true;
    } else if (noted == dates.end() && shortfall > AmountOf(*block) / 100) {
      dates.Add(day.date());
      changed = true;
    }
  }
  return changed;
}

bool IsOverdrawn(const std::vector<v1::Block*>& blocks, const v1::Day& day) {
  Usage other = UsageOf(day);
  for (const v1::Block* block : blocks) other[MeasureOf(*block)] -= AmountOn(*block, day.date());
  return other.negative();
}

bool HideAll(const std::vector<v1::Block*>& blocks, int32_t date) {
  bool changed = false;
  for (v1::Block* block : blocks) {
    if (IsUnmatchedOn(*block, date)) continue;
    block->add_unmatched_dates(date);
    changed = true;
  }
  return changed;
}

}  // namespace

absl::Status HideBlocksOn(Date date, Ledger& ledger, std::set<Month>& touched) {
  return ChangeBlocksOn(date, ledger, touched, [&](const std::vector<v1::Block*>& blocks) {
    return HideAll(blocks, DayNumber(date));
  });
}

absl::StatusOr<bool> ReviewBlocks(const v1::Day& day, Ledger& ledger, std::set<Month>& touched) {
  bool withdrew = false;
  const auto review = [&](const std::vector<v1::Block*>& blocks) {
    if (!IsOverdrawn(blocks, day)) return HideOrShow(blocks, day);
    withdrew = HideAll(blocks, day.date());
    return withdrew;
  };
  RETURN_IF_ERROR(ChangeBlocksOn(DateOfNumber(day.date()), ledger, touched, review));
  return withdrew;
}

}  // namespace daybook::gate
