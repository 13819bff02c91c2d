// Looks up the accounts and numbers the people of one month, once, for all the rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "services/privacy-gate/ledger/ledger.h"
#include "services/privacy-gate/rules/rules.h"

namespace daybook::gate {

// Rows of usage are of one member if the rules cannot tell them apart.
struct MonthMember {
  uint64_t secret = 0;
  uint64_t person = 0;
  std::optional<GroupIndex> group;
  // False on a day for which the person's figures have changed.
  bool counts = false;
  // The first member that is the same person.
  uint32_t namesake = 0;
};

// One account's rows of a day's usage, from `first` up to `end`.
struct AccountRows {
  const std::string* name;
  const Owners* owners;
  int first = 0;
  int end = 0;
};

struct MemberDay : StoredDay {
  // Those of a group stand side by side, in the order of their names.
  std::vector<AccountRows> accounts;
  // For each row.
  std::vector<uint32_t> members;
};

class MonthMembers {
 public:
  // Both must outlive it.
  MonthMembers(const StoredMonth& month, const Rules& rules);

  const StoredMonth& month() const { return month_; }
  const std::vector<MemberDay>& days() const { return days_; }
  size_t size() const { return members_.size(); }
  const MonthMember& operator[](size_t number) const { return members_[number]; }
  // The members by secret and hash.
  const std::vector<uint32_t>& order() const { return order_; }

 private:
  const StoredMonth& month_;
  std::vector<MemberDay> days_;
  std::vector<MonthMember> members_;
  std::vector<uint32_t> order_;
};

}  // namespace daybook::gate
