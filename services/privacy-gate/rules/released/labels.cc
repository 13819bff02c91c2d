#include "services/privacy-gate/rules/released/labels.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "services/privacy-gate/ledger/records.h"
#include "services/privacy-gate/rules/released/label_cell.h"

namespace daybook::gate {
namespace {

// Days of format 1 have only GPU time in their labels.
bool HasLabels(const v1::Day& day, Resource resource) {
  return resource == Resource::kGpu || day.labels_have_usage() || SecondsOf(day, resource) == 0;
}

bool HasNames(const DayLabels& labels) {
  return std::any_of(labels.begin(), labels.end(),
                     [](const v1::LabelUsage& label) { return !label.name().empty(); });
}

// Format 1 cut a label's list of people short, but never below this.
constexpr int kFewestPeopleKept = 32;

// A label of format 1 has only some of its people, and not their amounts or accounts. So each may
// have put all of their day into it, from any of their groups.
void AddBounds(const StoredDay& day, const v1::LabelUsage& label, const Rules& rules,
               LabelCell& cell) {
  const v1::PersonalUsage& rows = day.record.usage();
  const std::vector<Owners> owners = rules.allowlist().OwnersOf(rows);
  absl::flat_hash_map<uint64_t, std::pair<int64_t, FewGroups>> people;
  for (int row = 0; row < rows.person_size(); ++row) {
    if (rows.gpu_seconds(row) == 0) continue;
    auto& [seconds, groups] = people[rows.person(row)];
    seconds += rows.gpu_seconds(row);
    const std::optional<GroupIndex> group = owners[rows.account(row)][Tier::kGroup];
    if (group && std::find(groups.begin(), groups.end(), *group) == groups.end()) {
      groups.push_back(*group);
    }
  }
  for (const auto& [person, most] : people) {
    const bool known = std::binary_search(label.people().begin(), label.people().end(), person);
    if (!known && label.people_size() < kFewestPeopleKept) continue;
    cell.AddPerson(
        {day.record.secret_fingerprint(), person, std::min(most.first, label.gpu_seconds()),
         known && IsUnchanged(day.block_record, person), known},
        most.second);
  }
}

// `seconds` has an entry for each member.
void AddMembers(const MonthMembers& members, const std::vector<int64_t>& seconds, LabelCell& cell) {
  for (const uint32_t number : members.order()) {
    if (seconds[number] <= 0) continue;
    const MonthMember& member = members[number];
    cell.AddPerson({member.secret, member.person, seconds[number], member.counts, true},
                   member.group ? FewGroups{*member.group} : FewGroups());
  }
}

// One label on one day.
using LabelDay = std::pair<const MemberDay*, const v1::LabelUsage*>;

LabelCell CellOf(const std::vector<LabelDay>& days, Resource resource, const MonthMembers& members,
                 const Rules& rules) {
  LabelCell cell;
  std::vector<int64_t> of_members(members.size());
  for (const auto& [day, label] : days) {
    cell.AddSeconds(SecondsOf(*label, resource));
    if (!day->record.labels_have_usage()) AddBounds(*day, *label, rules, cell);
    const std::vector<uint32_t>& of_rows = day->members;
    const PackedColumn rows(label->rows());
    const PackedColumn seconds = SecondsOfRows(*label, resource);
    for (size_t at = 0; at < rows.size(); ++at) of_members[of_rows[rows[at]]] += seconds[at];
  }
  AddMembers(members, of_members, cell);
  return cell;
}

}  // namespace

const DayLabels& LabelsOf(const v1::Day& day, LabelKind kind) {
  return *ByLabelKind<const DayLabels*>{{&day.models(), &day.partitions(), &day.qos()}}[kind];
}

const Counts& TableOf(const v1::ResourceFigures& figures, LabelKind kind) {
  return *ByLabelKind<const Counts*>{
      {&figures.models(), &figures.partitions(), &figures.qos()}}[kind];
}

Counts& MutableTable(v1::ResourceFigures& figures, LabelKind kind) {
  return *ByLabelKind<Counts*>{
      {figures.mutable_models(), figures.mutable_partitions(), figures.mutable_qos()}}[kind];
}

absl::string_view Listed(LabelKind kind, const std::string& name, const Rules& rules) {
  if (kind == LabelKind::kModel) return rules.Model(name);
  return kind == LabelKind::kPartition ? rules.Partition(name) : rules.Qos(name);
}

void SetExactTables(const v1::Day& day, const Rules& rules, v1::Figures& figures) {
  for (const Resource resource : kResources) {
    v1::ResourceFigures& of_resource = MutableResource(figures, resource);
    for (const LabelKind kind : kLabelKinds) {
      if (!IsKnown(of_resource) || !HasNames(LabelsOf(day, kind))) continue;
      for (const v1::LabelUsage& label : LabelsOf(day, kind)) {
        AddCount(Listed(kind, label.name(), rules), SecondsOf(label, resource),
                 MutableTable(of_resource, kind));
      }
    }
  }
}

void FoldLabels(const Rules& rules, v1::Figures& figures) {
  for (v1::ResourceFigures& resource : *figures.mutable_resources()) {
    for (const LabelKind kind : kLabelKinds) {
      Counts folded;
      for (const v1::NamedCount& entry : TableOf(resource, kind)) {
        AddCount(Listed(kind, entry.name(), rules), entry.count(), folded);
      }
      MutableTable(resource, kind).Swap(&folded);
    }
  }
  auto& waits = *figures.mutable_waits_by_partition();
  const auto unlisted = [&](const v1::LabelWaits& label) {
    return rules.Partition(label.name()) != label.name();
  };
  waits.erase(std::remove_if(waits.begin(), waits.end(), unlisted), waits.end());
}

void ClearTables(v1::Figures& figures) {
  for (v1::ResourceFigures& resource : *figures.mutable_resources()) {
    for (const LabelKind kind : kLabelKinds) MutableTable(resource, kind).Clear();
  }
  figures.clear_priced_cpu_seconds();
  figures.clear_cpu_seconds_of_priced_days();
  figures.clear_detail_through();
}

std::optional<int64_t> CpuOnlySeconds(const v1::Day& day) {
  if (day.has_cpu_only_seconds()) return day.cpu_only_seconds();
  return If(day.has_cpu_seconds() && day.gpu_seconds() == 0, day.cpu_seconds());
}

MonthTable JudgeTable(const MonthMembers& members, Resource resource, LabelKind kind,
                      const Rules& rules) {
  if (kind == LabelKind::kModel && resource != Resource::kGpu) return {};
  const StoredMonth& month = members.month();
  if (!std::all_of(month.days.begin(), month.days.end(),
                   [&](const StoredDay& day) { return HasLabels(day.record, resource); })) {
    LabelVerdict all{.obstacle = Obstacle::kNotStored};
    for (const StoredDay& day : month.days) all.seconds += SecondsOf(day.record, resource);
    return {{}, {all}};
  }
  std::map<absl::string_view, std::vector<LabelDay>> listed;
  std::map<std::string, int64_t> seconds;
  bool has_names = false;
  bool exact = true;
  for (const MemberDay& day : members.days()) {
    has_names |= HasNames(LabelsOf(day.record, kind));
    for (const v1::LabelUsage& label : LabelsOf(day.record, kind)) {
      if (SecondsOf(label, resource) == 0) continue;
      exact &= day.record.labels_have_usage();
      seconds[label.name()] += SecondsOf(label, resource);
      listed[Listed(kind, label.name(), rules)].emplace_back(&day, &label);
    }
  }
  if (!has_names) return {};

  std::map<std::string, LabelCell> cells;
  for (const auto& [name, days] : listed)
    cells.emplace(name, CellOf(days, resource, members, rules));
  RoundedTable rounded = RoundTable(std::move(cells), rules);
  MonthTable table{std::move(rounded.percents)};
  for (const auto& [name, amount] : seconds) {
    Obstacle obstacle = rounded.obstacles[name];
    const bool by_bounds =
        obstacle == Obstacle::kMostlyOnePerson || obstacle == Obstacle::kMostlyOneGroup;
    if (by_bounds && !exact) obstacle = Obstacle::kNotStored;
    if (Listed(kind, name, rules) == kOtherLabel) obstacle = Obstacle::kUnlisted;
    table.labels.push_back({name, amount, obstacle});
  }
  return table;
}

std::optional<int64_t> JudgeCpuOnly(const MonthMembers& members, const Rules& rules) {
  constexpr char kCpuOnly[] = "without GPUs";
  std::map<std::string, LabelCell> cells;
  std::vector<int64_t> without_gpus(members.size());
  std::vector<int64_t> with_gpus(members.size());
  for (const MemberDay& day : members.days()) {
    const v1::PersonalUsage& rows = day.record.usage();
    const std::optional<int64_t> seconds = CpuOnlySeconds(day.record);
    if (!seconds && !rows.person().empty()) return std::nullopt;
    cells[kCpuOnly].AddSeconds(seconds.value_or(0));
    cells[kOtherLabel].AddSeconds(day.record.cpu_seconds() - seconds.value_or(0));
    const absl::Span<const uint32_t> of_rows = day.members;
    const auto& cpu_only =
        day.record.has_cpu_only_seconds() ? rows.cpu_only_seconds() : rows.cpu_seconds();
    for (int row = 0; row < rows.person_size(); ++row) {
      const int64_t without = cpu_only.empty() ? 0 : cpu_only[row];
      without_gpus[of_rows[row]] += without;
      with_gpus[of_rows[row]] += rows.cpu_seconds(row) - without;
    }
  }
  AddMembers(members, without_gpus, cells[kCpuOnly]);
  AddMembers(members, with_gpus, cells[kOtherLabel]);
  const int64_t seconds = cells[kCpuOnly].seconds();
  const RoundedTable table = RoundTable(std::move(cells), rules);
  for (const v1::NamedCount& cell : table.percents) {
    if (cell.name() == kCpuOnly) return cell.count();
  }
  return If(seconds == 0, int64_t{0});
}

}  // namespace daybook::gate
