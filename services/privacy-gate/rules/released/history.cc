#include "services/privacy-gate/rules/released/history.h"

#include <bit>
#include <utility>

#include "common/base/status.h"
#include "services/privacy-gate/figures/sums.h"
#include "services/privacy-gate/rules/released/growth.h"
#include "services/privacy-gate/rules/released/rollup.h"

namespace daybook::gate {

class HistoryBuilder {
 public:
  HistoryBuilder(Ledger& ledger, const v1::AdoptedHistory& adopted, const Rules& rules,
                 TakeRollup take)
      : ledger_(ledger),
        adopted_(adopted),
        rules_(rules),
        take_(take),
        recent_since_(rules.today() - 365) {}

  absl::StatusOr<History> Run() && {
    ASSIGN_OR_RETURN(history_.months, ledger_.Months());
    const std::vector<Month>& months = history_.months;
    std::optional<Rollup> year;
    std::optional<Rollup> reporting_year;
    for (size_t index = 0; index < months.size(); ++index) {
      const Month month = months[index];
      ASSIGN_OR_RETURN(const v1::MonthDigest digest, ledger_.ReadDigest(month));
      if (digest.days() == 0 || digest.records_size() != static_cast<int>(kRecordMetrics.size())) {
        return Failure("the ledger is damaged at ", Period(month).Name(),
                       "; restore it, or run `daybook adopt` on the data repository");
      }
      RETURN_IF_ERROR(AddMonth(month, digest));
      const Date next(index + 1 < months.size() ? months[index + 1] : month + 12);
      RETURN_IF_ERROR(AddToYear(Period(Year(month)), digest, next, year));
      if (rules_.config().privacy.reporting_year_starts == 1) continue;
      RETURN_IF_ERROR(AddToYear(rules_.YearOf(month), digest, next, reporting_year));
    }

    std::vector<const v1::Figures*> adopted;
    if (adopted_.all_time().days() > 0) adopted.push_back(&adopted_.all_time());
    history_.all_time = Continue(adopted, since_, people_, rules_);
    history_.cohorts = growth_.Cohorts(adopted_, rules_);
    history_.recent_people = rules_.HeadCount(recent_people_.Exactly());
    return std::move(history_);
  }

 private:
  // Finishes the year if the `next` month is not in it.
  absl::Status AddToYear(const Period& period, const v1::MonthDigest& digest, Date next,
                         std::optional<Rollup>& open) {
    Rollup& year = open ? *open : open.emplace(period, rules_);
    year.Add(digest);
    year.AddTablesOf(last_month_);
    if (period.Holds(next)) return absl::OkStatus();
    ASSIGN_OR_RETURN(const std::vector<PeriodBlocks> books, ledger_.ReadYearsOver(period));
    for (const PeriodBlocks& block_record : books) year.AddBlocks(block_record);
    v1::Figures figures = std::move(year).Finish(adopted_);
    open.reset();
    if (period.first().month() == 1) history_.last_year = WithoutRows(figures);
    return HandOver(period, std::move(figures));
  }

  static v1::Figures WithoutRows(v1::Figures& figures) {
    Rows groups = std::move(*figures.mutable_groups());
    Rows departments = std::move(*figures.mutable_departments());
    Rows divisions = std::move(*figures.mutable_divisions());
    v1::Figures copy = figures;
    *figures.mutable_groups() = std::move(groups);
    *figures.mutable_departments() = std::move(departments);
    *figures.mutable_divisions() = std::move(divisions);
    return copy;
  }

  absl::Status HandOver(const Period& period, v1::Figures figures) {
    NoteNames(period, figures);
    return take_(period, std::move(figures));
  }

  absl::Status AddMonth(Month month, const v1::MonthDigest& digest) {
    const Period period(month);
    Rollup rollup(period, rules_);
    rollup.Add(digest);
    v1::Figures figures = std::move(rollup).Finish(adopted_);
    last_month_ = WithoutRows(figures);

    AddFigures(digest.figures(), since_);
    AddAttendance(digest, kAllDays, people_);
    growth_.Add(digest);
    if (!history_.first_day) history_.first_day = period.first() + std::countr_zero(digest.days());
    history_.last_day = period.first() + (31 - std::countl_zero(digest.days()));
    for (size_t metric = 0; metric < kRecordMetrics.size(); ++metric) {
      const v1::RecordEntry& entry = digest.records(static_cast<int>(metric));
      v1::RecordEntry& best = history_.records[metric];
      if (Beats(kRecordMetrics[metric], entry.value(), best.value())) best = entry;
    }
    history_.storage.insert(history_.storage.end(), digest.storage().begin(),
                            digest.storage().end());
    AddWorkload(digest);
    NoteDays(period, digest);
    return HandOver(period, std::move(figures));
  }

  // Published bins cannot be added to, so a month that is partly adopted has none.
  void AddWorkload(const v1::MonthDigest& digest) {
    const auto add = [&](const v1::WorkloadFigures& bins) {
      if (bins.by_gpus_size() + bins.by_nodes_size() + bins.by_cores_size() == 0) return;
      history_.workload.push_back(bins);
    };
    if (digest.adopted_days() == 0) return add(digest.workload());
    if (digest.adopted_days() != digest.days() || !rules_.Enough(adopted_.k())) return;
    for (const v1::WorkloadFigures& bins : adopted_.workload()) {
      if (bins.first() == digest.first()) add(bins);
    }
  }

  void NoteDays(const Period& month, const v1::MonthDigest& digest) {
    uint32_t recent = 0;
    if (month.last() >= recent_since_) {
      recent = month.Holds(recent_since_) ? ~(DayBit(recent_since_) - 1) : kAllDays;
      AddAttendance(digest, recent, recent_people_);
    }
    NamesInUse& names = history_.names;
    for (const v1::ShareDigest& share : digest.shares()) {
      const std::optional<GroupIndex> group = rules_.GroupNamed(share.name());
      if (group && share.named_days() != 0) names.groups.insert(*group);
      if (group && (share.named_days() & recent) != 0) history_.recent_groups.insert(*group);
    }
    names.models.insert(digest.models().begin(), digest.models().end());
    names.partitions.insert(digest.partitions().begin(), digest.partitions().end());
    names.qos.insert(digest.qos().begin(), digest.qos().end());
  }

  void NoteNames(const Period& period, const v1::Figures& figures) {
    NamesInUse& names = history_.names;
    for (const v1::GroupRow& row : figures.groups()) {
      const std::optional<GroupIndex> index = rules_.GroupNamed(row.name());
      if (index) names.groups.insert(*index);
      if (index && period.first() >= recent_since_) history_.recent_groups.insert(*index);
    }
    for (const v1::GroupRow& row : figures.departments()) names.departments.insert(row.name());
    for (const v1::GroupRow& row : figures.divisions()) names.divisions.insert(row.name());
    if (period.first() >= recent_since_) {
      for (const auto& row : figures.departments()) history_.recent_departments.insert(row.name());
      for (const auto& row : figures.divisions()) history_.recent_divisions.insert(row.name());
    }
    for (const v1::ResourceFigures& resource : figures.resources()) {
      for (const auto& entry : resource.models()) names.models.insert(entry.name());
      for (const auto& entry : resource.partitions()) names.partitions.insert(entry.name());
      for (const auto& entry : resource.qos()) names.qos.insert(entry.name());
    }
  }

  Ledger& ledger_;
  const v1::AdoptedHistory& adopted_;
  const Rules& rules_;
  TakeRollup take_;
  Date recent_since_;

  History history_;
  v1::Figures last_month_;
  v1::Figures since_;
  People people_;
  People recent_people_;
  Growth growth_;
};

absl::StatusOr<History> ReadHistory(Ledger& ledger, const v1::AdoptedHistory& adopted,
                                    const Rules& rules, TakeRollup take) {
  return HistoryBuilder(ledger, adopted, rules, take).Run();
}

}  // namespace daybook::gate
