// The test that rule 12 of docs/privacy.md puts to each cell of a month's table, and the rounding.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "format/schema/figures.h"
#include "services/privacy-gate/rules/contributors.h"
#include "services/privacy-gate/rules/rules.h"

namespace daybook::gate {

using FewGroups = absl::InlinedVector<GroupIndex, 1>;

// One label's usage of one resource in one month.
class LabelCell {
 public:
  void AddSeconds(int64_t seconds) { seconds_ += seconds; }
  // `groups` are the listed groups of which any one may have all of the contribution.
  void AddPerson(const Contribution& contribution, const FewGroups& groups);
  void Add(const LabelCell& other);

  int64_t seconds() const { return seconds_; }
  Obstacle Judge(const Rules& rules);

 private:
  // A secret, and a hash made with it.
  using Person = std::pair<uint64_t, uint64_t>;

  // Leaves one entry in `groups_` for each person, in order.
  void Narrow();
  int64_t FewestOutsideAGroup(size_t groups) const;

  int64_t seconds_ = 0;
  Contributors contributors_;
  // For each person who counts, the groups of which any one may have all their usage.
  std::vector<std::pair<Person, FewGroups>> groups_;
};

struct RoundedTable {
  Counts percents;
  // Of the labels that are not among them.
  std::map<std::string, Obstacle> obstacles;
};

// `cells` may have one for "other" already.
RoundedTable RoundTable(std::map<std::string, LabelCell> cells, const Rules& rules);

}  // namespace daybook::gate
