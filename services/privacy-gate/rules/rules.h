// What may be named on one day's run: the allowlist, k and the protection level of docs/privacy.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "common/config/config.h"
#include "daybook/v1/ledger.pb.h"
#include "services/privacy-gate/ledger/period.h"

namespace daybook::gate {

// A place in the allowlist's groups, which are in the order of their names.
using GroupIndex = size_t;

inline constexpr char kOtherLabel[] = "other";
inline constexpr char kUnspecifiedModel[] = "unspecified";

class Rules {
 public:
  // `config` must outlive it.
  Rules(const Config& config, Date today);

  const Config& config() const { return config_; }
  Date today() const { return today_; }
  int64_t k() const { return config_.privacy.k; }
  bool differencing() const { return config_.privacy.protection == Protection::kDifferencing; }

  Date SettlesOn(const Period& period) const {
    return period.last() + config_.privacy.resettle_days;
  }
  bool Settled(const Period& period) const { return SettlesOn(period) <= today_; }

  const std::vector<Group>& groups() const { return config_.groups.groups; }
  std::optional<GroupIndex> GroupOfAccount(absl::string_view account) const;
  std::optional<GroupIndex> GroupNamed(absl::string_view name) const;
  // One entry for each of the day's accounts.
  std::vector<std::optional<GroupIndex>> GroupsOf(const v1::PersonalUsage& rows) const;
  // The listed group that has all the block's accounts.
  std::optional<GroupIndex> OwnerOf(const v1::Block& block) const;
  // Its owner, unless the block is withdrawn or was released under a lower k that it just met.
  std::optional<GroupIndex> ShownAs(const v1::Block& block) const;

  // Rule 3: the name if it is listed, or else "other".
  absl::string_view Model(const std::string& name) const;
  absl::string_view Partition(const std::string& name) const;
  absl::string_view Qos(const std::string& name) const;

 private:
  const Config& config_;
  Date today_;
  absl::flat_hash_map<std::string, GroupIndex> by_account_;
  absl::flat_hash_map<std::string, GroupIndex> by_name_;
};

}  // namespace daybook::gate
