#include "services/privacy-gate/rules/released/rows.h"

#include <optional>
#include <string>

#include <absl/container/flat_hash_set.h>

namespace daybook::gate {
namespace {

struct DraftRow {
  Usage usage;
  std::optional<int64_t> users;
  ByMeasure<bool> whole{};
};

using RowsByOwner = std::map<NameIndex, std::optional<DraftRow>>;

DraftRow RowOf(const v1::GroupRow& row) {
  return {UsageOf(row.usage()),
          row.has_users() ? std::optional(row.users()) : std::nullopt,
          {{row.whole_gpu_seconds(), row.whole_cpu_seconds(), row.whole_jobs()}}};
}

// Head counts do not add up.
void Join(const DraftRow& row, std::optional<DraftRow>& sum) {
  if (!sum) {
    sum = row;
    return;
  }
  sum->usage += row.usage;
  sum->users.reset();
  for (const Measure measure : kMeasures) sum->whole[measure] &= row.whole[measure];
}

// The adopted rows that keep their name; the rest of them join `other`. A history that has no
// departments or divisions has at least their groups' usage.
RowsByOwner KeptRows(Tier tier, const AdoptedRows& adopted, const Rules& rules,
                     std::optional<DraftRow>& other) {
  const Allowlist& allowlist = rules.allowlist();
  RowsByOwner rows;
  for (const v1::Figures* part : adopted.parts) {
    if (part->has_other()) Join(RowOf(part->other()), other);
    const Tier source = RowsOf(*part, tier).empty() ? Tier::kGroup : tier;
    for (const v1::GroupRow& published : RowsOf(*part, source)) {
      std::optional<NameIndex> owner = allowlist.Find(source, published.name());
      if (owner && source != tier) owner = allowlist.OwnersOf(rules.groups()[*owner])[tier];
      DraftRow row = RowOf(published);
      if (source != tier || adopted.parts.size() > 1) row.whole = {};
      Join(row, owner && rules.Enough(row.users.value_or(adopted.k)) ? rows[*owner] : other);
    }
  }
  return rows;
}

void JoinToAdopted(const Share& share, DraftRow& row) {
  if (share.named.empty() && share.people.empty()) return;
  row.usage += share.named;
  People people = share.adopted_people;
  people.Add(share.people);
  const std::optional<int64_t> count = people.Exactly();
  const bool known = row.users && count && share.adopted_people.AtLeast() >= *row.users;
  row.users = known ? count : std::nullopt;
}

void StoreRow(const DraftRow& row, const std::string& name, v1::GroupRow& stored) {
  stored.set_name(name);
  Store(row.usage, *stored.mutable_usage());
  if (row.users) stored.set_users(*row.users);
  stored.set_whole_gpu_seconds(row.whole[Measure::kGpu]);
  stored.set_whole_cpu_seconds(row.whole[Measure::kCpu]);
  stored.set_whole_jobs(row.whole[Measure::kJobs]);
}

// Fills `stored`, and gives what is left over.
std::optional<DraftRow> MakeTable(Tier tier, Usage rest, const Shares& shares,
                                  const AdoptedRows& adopted, const Rules& rules, Rows& stored) {
  std::optional<DraftRow> other;
  RowsByOwner rows = KeptRows(tier, adopted, rules, other);
  People others = tier == Tier::kGroup ? shares.others : People();
  for (const auto& [owner, share] : shares.owners[tier]) {
    if (share.people.empty() && !rows.contains(owner)) continue;
    std::optional<DraftRow>& row = rows[owner];
    if (row) {
      JoinToAdopted(share, *row);
    } else if (const int64_t users = share.people.AtLeast(); rules.Enough(users)) {
      row = DraftRow{share.named, users};
      // What it used on adopted days is not known.
      row->whole.fill(adopted.parts.empty());
    } else {
      others.Add(share.people);
      continue;
    }
    for (const Measure measure : kMeasures) {
      row->whole[measure] &=
          shares.thin[measure] == 0 && share.named[measure] >= share.used[measure];
    }
    rest -= share.named;
  }
  for (const auto& [owner, row] : rows) {
    if (row) StoreRow(*row, rules.allowlist().names(tier)[owner], *stored.Add());
  }
  if (!rest.empty() || !others.empty()) Join({rest, others.Exactly()}, other);
  return other;
}

bool HasTooFewPeople(const v1::PersonalUsage& rows, Measure measure, const Rules& rules) {
  absl::flat_hash_set<uint64_t> people;
  for (int row = 0; row < rows.person_size(); ++row) {
    if (UsageOf(rows, row)[measure] > 0) people.insert(rows.person(row));
    if (rules.Enough(std::ssize(people))) return false;
  }
  return !people.empty();
}

// Visits the group's share or, without a group, the department's and the division's.
template <typename Visit>
void ForLowestShares(const Owners& owners, Shares& shares, Visit visit) {
  for (const Tier tier : kTiers) {
    const std::optional<NameIndex> owner = owners[tier];
    if (!owner) continue;
    visit(shares.owners[tier][*owner]);
    if (tier == Tier::kGroup) return;
  }
}

}  // namespace

void Shares::AddDay(const MemberDay& day, const Rules& rules) {
  const v1::PersonalUsage& rows = day.record.usage();
  const bool all_named = !rules.differencing();
  for (const Measure measure : kMeasures) {
    if (!all_named && HasTooFewPeople(rows, measure, rules)) {
      thin[measure] += UsageOf(day.record)[measure];
    }
  }
  for (const AccountRows& account : day.accounts) {
    Usage usage;
    for (int row = account.first; row < account.end; ++row) usage += UsageOf(rows, row);
    const auto add_people = [&](People& people) {
      for (int row = account.first; all_named && row < account.end; ++row) {
        if (rows.ran(row)) people.Add(day.record.secret_fingerprint(), rows.person(row));
      }
    };
    if (!(*account.owners)[Tier::kGroup]) add_people(others);
    ForLowestShares(*account.owners, *this, [&](Share& share) {
      share.used += usage;
      if (all_named) share.named += usage;
      add_people(share.people);
    });
  }
}

void Shares::AddBlock(const v1::Block& block, const Owners& of_block) {
  ForLowestShares(of_block, *this, [&](Share& share) {
    share.named[MeasureOf(block)] += AmountOf(block);
    share.people.Add(block.people());
  });
}

void Shares::PassGroupsUp(const Rules& rules) {
  for (const auto& [group, part] : owners[Tier::kGroup]) {
    Owners above = rules.allowlist().OwnersOf(rules.groups()[group]);
    above[Tier::kGroup].reset();
    ForLowestShares(above, *this, [&part = part](Share& share) { share.Add(part); });
  }
}

AdoptedRows AdoptedRowsOf(const Period& period, const v1::AdoptedHistory& history) {
  AdoptedRows adopted{.k = history.k()};
  if (period.span() == Span::kDay) return adopted;
  const bool calendar_year = period.span() == Span::kYear && period.first().month() == 1;
  for (const v1::Figures& part : calendar_year ? history.years() : history.months()) {
    if (period.Holds(DateOfNumber(part.first()))) adopted.parts.push_back(&part);
  }
  return adopted;
}

const Rows& RowsOf(const v1::Figures& figures, Tier tier) {
  return *ByTier<const Rows*>{
      {&figures.groups(), &figures.departments(), &figures.divisions()}}[tier];
}

void SetRows(Span span, const Usage& total, const Shares& shares, const AdoptedRows& adopted,
             const Rules& rules, v1::Figures& figures) {
  figures.clear_groups();
  figures.clear_other();
  figures.clear_departments();
  figures.clear_divisions();
  if (std::optional<DraftRow> other =
          MakeTable(Tier::kGroup, total, shares, adopted, rules, *figures.mutable_groups())) {
    other->users = rules.HeadCount(other->users);
    other->whole.fill(true);
    StoreRow(*other, rules.config().groups.fallback.name, *figures.mutable_other());
  }
  if (span == Span::kDay) return;
  MakeTable(Tier::kDepartment, total, shares, adopted, rules, *figures.mutable_departments());
  MakeTable(Tier::kDivision, total, shares, adopted, rules, *figures.mutable_divisions());
}

}  // namespace daybook::gate
