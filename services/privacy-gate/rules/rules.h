// What may be named on one day's run: the allowlist, k and the protection level of docs/privacy.md.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/config/config.h"
#include "daybook/v1/ledger.pb.h"
#include "services/privacy-gate/ledger/period.h"
#include "services/privacy-gate/rules/allowlist.h"

namespace daybook::gate {

inline constexpr char kOtherLabel[] = "other";

class Rules {
 public:
  // `config` must outlive it.
  Rules(const Config& config, Date today)
      : config_(config), today_(today), allowlist_(config.groups, {}) {}

  // From here on, an entry of the allowlist also covers the accounts below it.
  void SetAccountTree(const v1::AccountTree& tree) { allowlist_ = {config_.groups, tree}; }

  const Config& config() const { return config_; }
  Date today() const { return today_; }
  int64_t k() const { return config_.privacy.k; }
  bool differencing() const { return config_.privacy.protection == Protection::kDifferencing; }
  // Differs whenever the same days could be named in another way.
  std::string Fingerprint() const;

  bool Enough(int64_t people) const { return people >= k(); }
  // A count of people as it may be published. Zero tells of nobody, and stays.
  std::optional<int64_t> HeadCount(std::optional<int64_t> people) const;

  // The reporting year, which is the year of the rules.
  Period YearOf(Month month) const;
  Date SettlesOn(const Period& period) const {
    return period.last() + config_.privacy.resettle_days;
  }
  bool Settled(const Period& period) const { return SettlesOn(period) <= today_; }
  // Whether a day of the month, or its year, may have settled since a run on `last_run`.
  bool SettlesSince(Month month, Date last_run) const;

  const Allowlist& allowlist() const { return allowlist_; }
  const std::vector<Group>& groups() const { return config_.groups.groups; }
  std::optional<GroupIndex> GroupNamed(absl::string_view name) const {
    return allowlist_.Find(Tier::kGroup, name);
  }
  // False if the block was released under a lower k or a higher max_share, which it just met.
  bool StillPasses(const v1::Block& block) const;
  // The rows that the block is part of. None if it is withdrawn or unmatched, or no longer passes.
  Owners ShownAs(const v1::Block& block) const;

  // Rule 3: the name if it is listed, or else "other".
  absl::string_view Model(const std::string& name) const;
  absl::string_view Partition(const std::string& name) const;
  absl::string_view Qos(const std::string& name) const;

 private:
  const Config& config_;
  Date today_;
  Allowlist allowlist_;
};

}  // namespace daybook::gate
