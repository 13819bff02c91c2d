// A table's people and members in the order in which a day lists them.
#pragma once

#include <cstdint>
#include <tuple>

#include <google/protobuf/repeated_field.h>

#include "services/aggregate/days/rank_set.h"
#include "services/aggregate/rows/row_table.h"

namespace daybook::aggregate {

class Roster {
 public:
  explicit Roster(const RowTable& table)
      : table_(table),
        people_(
            table.people.size(),
            [&](uint32_t a, uint32_t b) { return table.people[a].hash < table.people[b].hash; }),
        members_(table.members.size(), [&](uint32_t a, uint32_t b) {
          const auto key = [&](const Member& member) {
            return std::tie(table.accounts[member.account], table.people[member.person].hash);
          };
          return key(table.members[a]) < key(table.members[b]);
        }) {}

  uint32_t PersonRank(const Row& row) const {
    return people_.ranks[table_.members[row.member].person];
  }
  uint32_t MemberRank(const Row& row) const { return members_.ranks[row.member]; }
  const Member& MemberAt(uint32_t rank) const { return table_.members[members_.numbers[rank]]; }

  // Empties a set of people's ranks into a list of their hashes.
  void Drain(RankSet& people, google::protobuf::RepeatedField<uint64_t>& hashes) const {
    people.Drain([&](uint32_t rank) { hashes.Add(table_.people[people_.numbers[rank]].hash); });
  }

 private:
  const RowTable& table_;
  Ranking people_;
  Ranking members_;
};

}  // namespace daybook::aggregate
