#include "services/privacy-gate/rules/released/label_cell.h"

#include <algorithm>
#include <iterator>
#include <vector>

namespace daybook::gate {
namespace {

using Cells = std::map<std::string, LabelCell>;

// Largest remainders, and ties by name.
std::map<std::string, int64_t> WholePercents(const Cells& cells) {
  int64_t total = 0;
  for (const auto& [name, cell] : cells) total += cell.seconds();
  std::map<std::string, int64_t> percents;
  if (total == 0) return percents;
  std::vector<std::pair<int64_t, std::string>> remainders;
  int64_t left = 100;
  for (const auto& [name, cell] : cells) {
    left -= percents[name] = cell.seconds() * 100 / total;
    remainders.emplace_back(-(cell.seconds() * 100 % total), name);
  }
  std::sort(remainders.begin(), remainders.end());
  for (int64_t next = 0; next < left; ++next) ++percents[remainders[next].second];
  return percents;
}

Cells::iterator SmallestNamed(Cells& cells) {
  auto smallest = cells.end();
  for (auto cell = cells.begin(); cell != cells.end(); ++cell) {
    if (cell->first == kOtherLabel) continue;
    if (smallest == cells.end() || cell->second.seconds() < smallest->second.seconds()) {
      smallest = cell;
    }
  }
  return smallest;
}

void FoldFailingCells(const Rules& rules, Cells& cells,
                      std::map<std::string, Obstacle>& obstacles) {
  LabelCell& other = cells[kOtherLabel];
  const auto fold = [&](Cells::iterator cell, Obstacle obstacle) {
    obstacles[cell->first] = obstacle;
    other.Add(cell->second);
    return cells.erase(cell);
  };
  for (auto cell = cells.begin(); cell != cells.end();) {
    const Obstacle obstacle =
        cell->first == kOtherLabel ? Obstacle::kNone : cell->second.Judge(rules);
    cell = obstacle == Obstacle::kNone ? std::next(cell) : fold(cell, obstacle);
  }
  while (cells.size() > 1 && WholePercents(cells)[kOtherLabel] > 0 &&
         other.Judge(rules) != Obstacle::kNone) {
    fold(SmallestNamed(cells), Obstacle::kJoinedOther);
  }
}

}  // namespace

void LabelCell::AddPerson(const Contribution& contribution, const FewGroups& groups) {
  contributors_.Add(contribution);
  if (contribution.counts)
    groups_.emplace_back(Person(contribution.secret, contribution.person), groups);
}

void LabelCell::Add(const LabelCell& other) {
  seconds_ += other.seconds_;
  contributors_.Add(other.contributors_);
  groups_.insert(groups_.end(), other.groups_.begin(), other.groups_.end());
}

Obstacle LabelCell::Judge(const Rules& rules) {
  const Obstacle obstacle = contributors_.Judge(seconds_, rules).obstacle;
  if (obstacle != Obstacle::kNone) return obstacle;
  Narrow();
  return rules.Enough(FewestOutsideAGroup(rules.groups().size())) ? Obstacle::kNone
                                                                  : Obstacle::kMostlyOneGroup;
}

void LabelCell::Narrow() {
  const auto before = [](const auto& a, const auto& b) { return a.first < b.first; };
  if (!std::is_sorted(groups_.begin(), groups_.end(), before)) {
    std::sort(groups_.begin(), groups_.end(), before);
  }
  size_t count = 0;
  for (const auto& [person, groups] : groups_) {
    if (count == 0 || groups_[count - 1].first != person) {
      groups_[count++] = std::pair(person, groups);
      continue;
    }
    FewGroups& known = groups_[count - 1].second;
    const auto ruled_out = [&groups = groups](GroupIndex group) {
      return std::find(groups.begin(), groups.end(), group) == groups.end();
    };
    known.erase(std::remove_if(known.begin(), known.end(), ruled_out), known.end());
  }
  groups_.resize(count);
}

int64_t LabelCell::FewestOutsideAGroup(size_t groups) const {
  // For each group that has someone, the most who are outside it under any one secret.
  std::vector<int64_t> outside(groups);
  std::vector<bool> has_someone(groups);
  for (auto first = groups_.begin(), end = first; first != groups_.end(); first = end) {
    std::vector<int64_t> inside(groups);
    for (; end != groups_.end() && end->first.first == first->first.first; ++end) {
      for (const GroupIndex group : end->second) ++inside[group];
    }
    for (GroupIndex group = 0; group < groups; ++group) {
      outside[group] = std::max<int64_t>(outside[group], end - first - inside[group]);
      if (inside[group] > 0) has_someone[group] = true;
    }
  }
  int64_t fewest = std::ssize(groups_);
  for (GroupIndex group = 0; group < groups; ++group) {
    if (has_someone[group]) fewest = std::min(fewest, outside[group]);
  }
  return fewest;
}

RoundedTable RoundTable(Cells cells, const Rules& rules) {
  RoundedTable table;
  std::erase_if(cells, [](const auto& cell) { return cell.second.seconds() <= 0; });
  // A table of one label says no more than the total.
  if (cells.size() > 1) FoldFailingCells(rules, cells, table.obstacles);
  for (const auto& [name, percent] : WholePercents(cells)) {
    AddCount(name, percent, table.percents);
    if (percent == 0) table.obstacles[name] = Obstacle::kRoundsToZero;
  }
  return table;
}

}  // namespace daybook::gate
