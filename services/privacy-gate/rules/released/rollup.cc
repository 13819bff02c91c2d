#include "services/privacy-gate/rules/released/rollup.h"

#include <bit>
#include <optional>

#include "services/privacy-gate/figures/sums.h"
#include "services/privacy-gate/rules/released/labels.h"
#include "services/privacy-gate/rules/released/pooled_waits.h"
#include "services/privacy-gate/rules/released/shown_blocks.h"

namespace daybook::gate {
namespace {

void CopyTables(const v1::Figures& from, v1::Figures& to) {
  ClearTables(to);
  for (const Resource resource : kResources) {
    for (const LabelKind kind : kLabelKinds) {
      MutableTable(MutableResource(to, resource), kind) = TableOf(ResourceOf(from, resource), kind);
    }
  }
  if (from.has_priced_cpu_seconds()) to.set_priced_cpu_seconds(from.priced_cpu_seconds());
  to.set_cpu_seconds_of_priced_days(from.cpu_seconds_of_priced_days());
  if (from.has_detail_through()) to.set_detail_through(from.detail_through());
}

// Days that were adopted before their month settled were published without labels.
void PutShortfallIntoOther(v1::Figures& month) {
  for (const Resource resource : kResources) {
    v1::ResourceFigures& figures = MutableResource(month, resource);
    if (!IsKnown(figures) || figures.days_without_labels() > 0) continue;
    for (const LabelKind kind : kLabelKinds) {
      if (kind == LabelKind::kModel && resource != Resource::kGpu) continue;
      int64_t shortfall = figures.allocated();
      for (const v1::NamedCount& cell : TableOf(figures, kind)) shortfall -= cell.count();
      if (shortfall <= figures.allocated() / 100) continue;
      AddCount(kOtherLabel, shortfall, MutableTable(figures, kind));
    }
  }
}

}  // namespace

void AddAttendance(const v1::MonthDigest& digest, uint32_t days, People& people) {
  if ((digest.days_without_people() & days) != 0) people.MarkIncomplete();
  for (const v1::Attendance& attendance : digest.attendance()) {
    for (int index = 0; index < attendance.days_size(); ++index) {
      if ((attendance.days(index) & days) == 0 || index >= attendance.people_size()) continue;
      people.Add(attendance.secret_fingerprint(), attendance.people(index));
    }
  }
}

v1::Figures Continue(const std::vector<const v1::Figures*>& adopted, const v1::Figures& since,
                     const People& people, const Rules& rules) {
  v1::Figures figures;
  if (adopted.size() == 1 && since.days() == 0) {
    figures = *adopted.front();
  } else {
    for (const v1::Figures* part : adopted) AddFigures(*part, figures);
    AddFigures(since, figures);
  }
  const std::optional<int64_t> count =
      rules.HeadCount(figures.has_people() ? figures.people() : people.Exactly());
  count ? figures.set_people(*count) : figures.clear_people();
  return figures;
}

void Rollup::Add(const v1::MonthDigest& digest) {
  AddFigures(digest.figures(), since_);
  AddWaits(digest.waits(), waits_);
  AddWaits(digest.eligible_waits(), eligible_waits_);
  AddAttendance(digest, kAllDays, people_);
  last_day_ = digest.first() + 31 - std::countl_zero(digest.days());
  if (period_.span() == Span::kMonth) {
    detail_ = digest.figures();
    shares_.others.Add(digest.month_others());
  } else {
    shares_.others.Add(period_.first().month() == 1 ? digest.year_others()
                                                    : digest.reporting_year_others());
  }
  shares_.thin += UsageOf(digest.figures().other().usage());
  for (const v1::ShareDigest& stored : digest.shares()) {
    const auto tier = static_cast<Tier>(stored.tier() % kTiers.size());
    const std::optional<NameIndex> owner = rules_.allowlist().Find(tier, stored.name());
    if (!owner) continue;
    Share& share = shares_.owners[tier][*owner];
    share.used += UsageOf(stored.used());
    share.named += UsageOf(stored.named());
    share.people.Add(stored.people());
    share.adopted_people.Add(stored.adopted_people());
  }
}

void Rollup::AddTablesOf(const v1::Figures& month) { AddFigures(month, detail_); }

void Rollup::AddBlocks(const PeriodBlocks& year) {
  Shares blocks;
  std::vector<ShownBlock> shown;
  AddShownBlocks(year.period, year.block_record, rules_, shown);
  for (const ShownBlock& each : shown) {
    if (each.In(period_) && MonthOfNumber(each.first) != MonthOfNumber(each.last)) {
      blocks.AddBlock(*each.block, each.owners);
    }
  }
  blocks.PassGroupsUp(rules_);
  for (const Tier tier : kTiers) {
    for (const auto& [owner, part] : blocks.owners[tier]) shares_.owners[tier][owner].Add(part);
  }
}

v1::Figures Rollup::Finish(const v1::AdoptedHistory& history) && {
  const AdoptedRows adopted = AdoptedRowsOf(period_, history);
  for (const Tier tier : kTiers) {
    for (auto& [owner, share] : shares_.owners[tier]) {
      if (people_.incomplete()) share.adopted_people.MarkIncomplete();
    }
  }
  v1::Figures figures = Continue(adopted.parts, since_, people_, rules_);
  figures.set_first(DayNumber(period_.first()));
  SetRows(period_.span(), UsageOf(since_.total()), shares_, adopted, rules_, figures);
  if (adopted.parts.empty()) {
    SetPooled(waits_, *figures.mutable_pooled_waits());
    SetPooled(eligible_waits_, *figures.mutable_pooled_eligible_waits());
  }
  SetTables(!adopted.parts.empty(), figures);
  return figures;
}

void Rollup::SetTables(bool has_adopted, v1::Figures& figures) const {
  const bool is_month = period_.span() == Span::kMonth;
  if (is_month && !has_adopted) {
    for (const Resource resource : kResources) {
      *MutableResource(figures, resource).mutable_week_percent() =
          ResourceOf(detail_, resource).week_percent();
    }
    *figures.mutable_waits_by_partition() = detail_.waits_by_partition();
  }
  if (!has_adopted) return;

  FoldLabels(rules_, figures);
  figures.set_detail_through(last_day_);
  if (!rules_.differencing()) return;
  if (!is_month) return CopyTables(detail_, figures);
  rules_.Settled(period_) ? PutShortfallIntoOther(figures) : ClearTables(figures);
}

}  // namespace daybook::gate
