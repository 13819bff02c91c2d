#include "services/privacy-gate/rules/month_members.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "services/privacy-gate/rules/contributors.h"

namespace daybook::gate {
namespace {

std::vector<AccountRows> AccountsOf(const v1::PersonalUsage& rows, const Allowlist& allowlist) {
  static constexpr Owners kUnlisted{};
  static constexpr GroupIndex kNoGroup = ~GroupIndex{0};
  std::vector<AccountRows> accounts;
  accounts.reserve(rows.accounts_size());
  for (int row = 0; row < rows.person_size(); ++row) {
    if (row == 0 || rows.account(row) != rows.account(row - 1)) {
      const std::string& name = AccountOf(rows, row);
      const Owners* owners = allowlist.EntryOf(name);
      accounts.push_back({&name, owners != nullptr ? owners : &kUnlisted, row});
    }
    accounts.back().end = row + 1;
  }
  const auto key = [](const AccountRows& account) {
    return std::pair((*account.owners)[Tier::kGroup].value_or(kNoGroup), account.first);
  };
  std::sort(accounts.begin(), accounts.end(),
            [&](const AccountRows& a, const AccountRows& b) { return key(a) < key(b); });
  return accounts;
}

}  // namespace

MonthMembers::MonthMembers(const StoredMonth& month, const Rules& rules) : month_(month) {
  // By secret and hash, the person's first member; and for each member, the person's next.
  std::map<uint64_t, absl::flat_hash_map<uint64_t, uint32_t>> firsts;
  std::vector<std::optional<uint32_t>> next;
  for (const StoredDay& stored : month.days) {
    const v1::PersonalUsage& rows = stored.record.usage();
    const uint64_t secret = stored.record.secret_fingerprint();
    auto& of_secret = firsts[secret];
    MemberDay day{stored, AccountsOf(rows, rules.allowlist()),
                  std::vector<uint32_t>(rows.person_size())};
    for (const AccountRows& account : day.accounts) {
      const std::optional<GroupIndex> group = (*account.owners)[Tier::kGroup];
      for (int row = account.first; row < account.end; ++row) {
        const uint64_t person = rows.person(row);
        const bool counts = IsUnchanged(stored.block_record, person);
        const uint32_t first = of_secret.try_emplace(person, size()).first->second;
        uint32_t number = first;
        while (number < size() &&
               (members_[number].group != group || members_[number].counts != counts)) {
          if (!next[number]) next[number] = size();
          number = *next[number];
        }
        if (number == size()) {
          members_.push_back({secret, person, group, counts, first});
          next.emplace_back();
        }
        day.members[row] = number;
      }
    }
    days_.push_back(std::move(day));
  }
  order_.resize(size());
  std::iota(order_.begin(), order_.end(), 0);
  std::sort(order_.begin(), order_.end(), [&](uint32_t a, uint32_t b) {
    return std::pair(members_[a].secret, members_[a].person) <
           std::pair(members_[b].secret, members_[b].person);
  });
}

}  // namespace daybook::gate
