// Rule 1 of docs/privacy.md: under which names an account's usage may appear.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

#include "common/config/groups.h"
#include "services/privacy-gate/ledger/records.h"

namespace daybook::gate {

// The three tables of rows. The numbers are stored.
enum class Tier : uint8_t { kGroup, kDepartment, kDivision };
inline constexpr FirstValues<Tier, 3> kTiers;
template <typename Value>
using ByTier = OneEach<Tier, kTiers.size(), Value>;

// A place among one tier's names, which ascend. A group's is its place in GroupsConfig::groups.
using NameIndex = size_t;
using GroupIndex = NameIndex;

// The group, the department and the division that some usage belongs to, where it has them.
using Owners = ByTier<std::optional<NameIndex>>;

class Allowlist {
 public:
  // An entry covers the accounts below it in `tree`, unless they have their own.
  Allowlist(const GroupsConfig& config, const v1::AccountTree& tree);

  const std::vector<std::string>& names(Tier tier) const { return names_[tier]; }
  std::optional<NameIndex> Find(Tier tier, absl::string_view name) const;

  // Null if no entry covers the account.
  const Owners* EntryOf(absl::string_view account) const;
  Owners OwnersOf(absl::string_view account) const;
  Owners OwnersOf(const Group& group) const;
  // Those that all of the block's accounts share.
  Owners OwnersOf(const v1::Block& block) const;
  // One entry for each of the `accounts` of `rows`.
  std::vector<Owners> OwnersOf(const v1::PersonalUsage& rows) const;

  // Differs whenever some account's owners do.
  std::string Text() const;

 private:
  ByTier<std::vector<std::string>> names_;
  ByTier<absl::flat_hash_map<std::string, NameIndex>> places_;
  absl::flat_hash_map<std::string, Owners> accounts_;
};

}  // namespace daybook::gate
