#include "services/privacy-gate/explain/explain.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "common/base/status.h"
#include "services/privacy-gate/rules/blocks.h"
#include "services/privacy-gate/rules/released/rows.h"
#include "services/privacy-gate/rules/released/shown_blocks.h"

namespace daybook::gate {
namespace {

// Why a block is no part of its accounts' row of that tier in the period. None if it is.
std::optional<Reason> WhyLeftOut(const v1::Block& block, Tier tier, const Period& period,
                                 const Rules& rules) {
  if (block.withdrawn()) return kWithdrawn;
  if (!block.unmatched_dates().empty()) return kUnmatched;
  if (!rules.StillPasses(block)) return kRulesRaised;
  const Owners owners = rules.ShownAs(block);
  if (owners == Owners()) return kAccountsMoved;
  if (!owners[tier]) return kInLargerRow;
  const auto inside = [&](int32_t date) { return period.Holds(DateOfNumber(date)); };
  if (inside(block.dates(0)) && inside(*block.dates().rbegin())) return std::nullopt;
  return kInLongerPeriod;
}

// One measure of one tier.
struct TierEvidence {
  // Usage that is named elsewhere is open here, so that what kept it from this row shows.
  std::vector<OpenDay> days;
  std::map<NameIndex, std::set<Reason>> reasons;
};

class Explainer {
 public:
  Explainer(const Period& period, const Rules& rules) : period_(period), rules_(rules) {}

  absl::StatusOr<Explanation> Run(Ledger& ledger) && {
    ASSIGN_OR_RETURN(const v1::AdoptedHistory history, ledger.ReadAdoptedHistory());
    for (Month month(period_.first()); month <= Month(period_.last()); ++month) {
      ASSIGN_OR_RETURN(const StoredMonth stored, ledger.ReadMonth(month));
      AddMonth(stored);
    }
    ASSIGN_OR_RETURN(const std::vector<PeriodBlocks> years, ledger.ReadYearsOver(period_));
    for (const auto& [year, block_record] : years) AddBlocks(year, block_record);
    shares_.PassGroupsUp(rules_);
    if (explanation_.days == 0) {
      return Failure("the ledger has no day of ", period_.Name(), "; collect it first");
    }

    AdoptedRows adopted = AdoptedRowsOf(period_, history);
    if (adopted_day_) adopted.parts = {&*adopted_day_};
    v1::Figures published;
    SetRows(period_.span(), explanation_.total, shares_, adopted, rules_, published);
    v1::Figures kept;
    SetRows(period_.span(), {}, {}, adopted, rules_, kept);
    for (const v1::Figures* part : adopted.parts) explanation_.total += UsageOf(part->total());
    for (const Tier tier : kTiers) {
      if (period_.span() == Span::kDay && tier != Tier::kGroup) break;
      ExplainTier(tier, RowsOf(published, tier), RowsOf(kept, tier));
    }
    for (auto& [key, label] : labels_) explanation_.labels.push_back(std::move(label));
    return std::move(explanation_);
  }

 private:
  void AddMonth(const StoredMonth& month) {
    const MonthMembers members(month, rules_);
    for (const MemberDay& day : members.days()) {
      if (period_.Holds(day.date())) AddDay(members, day);
    }
    for (const v1::AdoptedDay& day : month.adopted) {
      if (!period_.Holds(DateOfNumber(day.figures().first()))) continue;
      ++explanation_.days;
      ++explanation_.adopted_days;
      if (period_.span() == Span::kDay) adopted_day_ = day.figures();
    }
    AddBlocks(Period(month.month), month.block_record);
    if (rules_.differencing() && period_.span() == Span::kDay) return;
    for (const Resource resource : kResources) {
      for (const LabelKind kind : kLabelKinds) AddLabels(members, resource, kind);
    }
  }

  void AddDay(const MonthMembers& month, const MemberDay& day) {
    ++explanation_.days;
    explanation_.total += UsageOf(day.record);
    shares_.AddDay(day, rules_);
    AddBlocks(Period(day.date()), day.block_record);
    const v1::PersonalUsage& rows = day.record.usage();
    const std::vector<Owners> owners = rules_.allowlist().OwnersOf(rows);
    for (const Tier tier : kTiers) {
      for (int row = 0; row < rows.person_size(); ++row) {
        const std::optional<NameIndex> owner = owners[rows.account(row)][tier];
        if (!owner || !rows.ran(row)) continue;
        people_[tier][*owner].Add(day.record.secret_fingerprint(), rows.person(row));
      }
      const auto spent = [&](const v1::Block& block) {
        const std::optional<Reason> why = WhyLeftOut(block, tier, period_, rules_);
        return !why || (why->code != kInLargerRow.code && why->code != kInLongerPeriod.code);
      };
      for (const Measure measure : kMeasures) {
        evidence_[tier][measure].days.emplace_back(month, day, measure, rules_, spent);
      }
    }
  }

  void AddBlocks(const Period& of, const v1::BlockRecord& block_record) {
    std::vector<ShownBlock> shown;
    AddShownBlocks(of, block_record, rules_, shown);
    for (const ShownBlock& each : shown) {
      if (each.In(period_)) shares_.AddBlock(*each.block, each.owners);
    }
    if (!rules_.differencing()) return;
    for (const v1::Block& block : block_record.blocks()) {
      for (const Tier tier : kTiers) {
        const std::optional<Reason> why =
            rules_.Settled(of) ? WhyLeftOut(block, tier, period_, rules_) : kNotSettled;
        if (why) NoteLeftOut(block, tier, *why);
      }
    }
  }

  void NoteLeftOut(const v1::Block& block, Tier tier, const Reason& why) {
    for (int entry = 0; entry < block.dates_size(); ++entry) {
      const auto owner = rules_.allowlist().OwnersOf(AccountOf(block, entry))[tier];
      if (!owner || !period_.Holds(DateOfNumber(block.dates(entry)))) continue;
      evidence_[tier][MeasureOf(block)].reasons[*owner].insert(why);
    }
  }

  void AddLabels(const MonthMembers& members, Resource resource, LabelKind kind) {
    const StoredMonth& month = members.month();
    const auto add = [&](const std::string& name, int64_t seconds, std::optional<Reason> why) {
      LabelExplanation& label =
          labels_.try_emplace({resource, kind, name}, LabelExplanation{resource, kind, name})
              .first->second;
      label.seconds += seconds;
      if (why) label.reasons.insert(*why);
      if (!why) label.named_seconds += seconds;
    };
    if (rules_.differencing()) {
      const bool settled = rules_.Settled(Period(month.month));
      for (const LabelVerdict& label : JudgeTable(members, resource, kind, rules_).labels) {
        const auto why = If(label.obstacle != Obstacle::kNone, ReasonOf(label.obstacle));
        add(label.name, label.seconds, settled ? why : kNotSettled);
      }
      return;
    }
    for (const StoredDay& day : month.days) {
      for (const v1::LabelUsage& label : LabelsOf(day.record, kind)) {
        if (!period_.Holds(day.date()) || SecondsOf(label, resource) == 0) continue;
        add(label.name(), SecondsOf(label, resource),
            If(Listed(kind, label.name(), rules_) == kOtherLabel, ReasonOf(Obstacle::kUnlisted)));
      }
    }
  }

  void NoteObstacles(Tier tier, Measure measure) {
    if (!rules_.differencing() || !rules_.Settled(period_)) return;
    TierEvidence& evidence = evidence_[tier][measure];
    for (const auto& [owner, obstacle] :
         FindObstacles(period_.span(), measure, tier, absl::MakeSpan(evidence.days), rules_)) {
      if (obstacle != Obstacle::kNone) evidence.reasons[owner].insert(ReasonOf(obstacle));
    }
  }

  // Why some of what was used on the days that are not adopted is not in the row.
  std::set<Reason> ReasonsFor(Tier tier, Measure measure, NameIndex owner) {
    if (!rules_.differencing()) return {ReasonOf(Obstacle::kTooFewPeople)};
    std::set<Reason> reasons = evidence_[tier][measure].reasons[owner];
    if (!rules_.Settled(period_)) reasons.insert(kNotSettled);
    const bool never_visited = period_.span() == Span::kYear &&
                               period_.first() != rules_.YearOf(Month(period_.first())).first();
    if (reasons.empty()) reasons.insert(never_visited ? kNotTheReportingYear : kNotVisited);
    return reasons;
  }

  void ExplainTier(Tier tier, const Rows& published, const Rows& adopted) {
    std::vector<RowExplanation>& rows = explanation_.rows[tier];
    const Allowlist& allowlist = rules_.allowlist();
    for (const std::string& name : allowlist.names(tier)) rows.push_back({name});
    const auto row_of = [&](const v1::GroupRow& row) -> RowExplanation& {
      return rows[allowlist.Find(tier, row.name()).value_or(0)];
    };
    for (const v1::GroupRow& row : adopted) row_of(row).used = UsageOf(row.usage());
    for (const v1::GroupRow& row : published) {
      row_of(row).has_row = true;
      row_of(row).named = UsageOf(row.usage());
    }
    for (const Measure measure : kMeasures) NoteObstacles(tier, measure);
    for (NameIndex owner = 0; owner < rows.size(); ++owner) {
      RowExplanation& row = rows[owner];
      row.used += shares_.owners[tier][owner].used;
      row.people = If(explanation_.adopted_days == 0, people_[tier][owner].AtLeast());
      for (const Measure measure : kMeasures) {
        std::set<Reason>& reasons = row.reasons[measure];
        if (row.named[measure] < row.used[measure]) reasons = ReasonsFor(tier, measure, owner);
        if (explanation_.adopted_days > 0) reasons.insert(kAdoptedDays);
        if (reasons.empty() && row.used.empty() && !row.has_row) reasons.insert(kNoUsage);
      }
    }
    std::stable_sort(rows.begin(), rows.end(), [](const auto& a, const auto& b) {
      return std::tie(a.used.gpu_seconds, a.used.cpu_seconds) >
             std::tie(b.used.gpu_seconds, b.used.cpu_seconds);
    });
  }

  const Period& period_;
  const Rules& rules_;
  Shares shares_;
  ByTier<std::map<NameIndex, People>> people_;
  ByTier<ByMeasure<TierEvidence>> evidence_;
  std::map<std::tuple<Resource, LabelKind, std::string>, LabelExplanation> labels_;
  std::optional<v1::Figures> adopted_day_;
  Explanation explanation_;
};

}  // namespace

absl::StatusOr<Explanation> Explain(const Period& period, const Rules& rules, Ledger& ledger) {
  return Explainer(period, rules).Run(ledger);
}

}  // namespace daybook::gate
