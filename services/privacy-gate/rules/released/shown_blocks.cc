#include "services/privacy-gate/rules/released/shown_blocks.h"

#include <algorithm>

#include <absl/container/flat_hash_map.h>

#include "services/privacy-gate/rules/contributors.h"

namespace daybook::gate {
namespace {

// Under another secret than the block's, nobody can be told to have come later.
bool CameLater(const v1::Block& block, uint64_t secret, uint64_t person) {
  return std::any_of(
      block.people().begin(), block.people().end(), [&](const v1::HashedPeople& hashes) {
        return hashes.secret_fingerprint() == secret &&
               !std::binary_search(hashes.people().begin(), hashes.people().end(), person);
      });
}

// The block in which an account's group is named, and a bit for each period that holds all of it.
struct NamedIn {
  const v1::Block* block = nullptr;
  uint8_t periods = 0;
};

std::vector<ByMeasure<NamedIn>> NamedByAccount(absl::Span<const Period> periods, const v1::Day& day,
                                               const std::vector<ShownBlock>& shown) {
  const auto& accounts = day.usage().accounts();
  absl::flat_hash_map<absl::string_view, int> places(accounts.size());
  for (int place = 0; place < accounts.size(); ++place) places.emplace(accounts[place], place);
  std::vector<ByMeasure<NamedIn>> named(accounts.size());
  for (const ShownBlock& each : shown) {
    if (!each.owners[Tier::kGroup]) continue;
    uint8_t bits = 0;
    for (size_t at = 0; at < periods.size(); ++at) bits |= each.In(periods[at]) ? 1 << at : 0;
    const EntryRange entries = EntriesOn(*each.block, day.date());
    for (int entry = entries.first; entry < entries.end; ++entry) {
      const auto found = places.find(AccountOf(*each.block, entry));
      if (found != places.end()) named[found->second][MeasureOf(*each.block)] = {each.block, bits};
    }
  }
  return named;
}

}  // namespace

void AddShownBlocks(const Period& period, const v1::BlockRecord& block_record, const Rules& rules,
                    std::vector<ShownBlock>& shown) {
  if (!rules.differencing() || !rules.Settled(period)) return;
  for (const v1::Block& block : block_record.blocks()) {
    const Owners owners = rules.ShownAs(block);
    if (owners == Owners()) continue;
    shown.push_back({&block, owners, block.dates(0), block.dates(block.dates_size() - 1)});
  }
}

std::vector<uint8_t> OthersIn(absl::Span<const Period> periods, const StoredDay& day,
                              const std::vector<ShownBlock>& shown) {
  const v1::PersonalUsage& rows = day.record.usage();
  const std::vector<ByMeasure<NamedIn>> named = NamedByAccount(periods, day.record, shown);
  std::vector<uint8_t> others(rows.person_size());
  for (int row = 0; row < rows.person_size(); ++row) {
    const Usage usage = UsageOf(rows, row);
    const uint64_t person = rows.person(row);
    const bool changed = !IsUnchanged(day.block_record, person);
    uint8_t in_rows = usage.empty() ? 0 : 0xFF;
    for (const Measure measure : kMeasures) {
      const auto& [block, bits] = named[rows.account(row)][measure];
      const bool later =
          changed && block != nullptr && CameLater(*block, day.record.secret_fingerprint(), person);
      in_rows &= usage[measure] == 0 ? 0xFF : (later ? 0 : bits);
    }
    others[row] = rows.ran(row) ? ~in_rows : 0;
  }
  return others;
}

}  // namespace daybook::gate
