#include "services/privacy-gate/rules/settle.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/base/status.h"
#include "services/privacy-gate/rules/blocks.h"

namespace daybook::gate {
namespace {

// One measure of a month or year, on its way to the period's release.
struct OpenPeriod {
  std::vector<OpenDay> days;
  NamedOwners named;
};

// New blocks reach no further than their reporting year, so each is settled by itself.
class YearSettler {
 public:
  YearSettler(const Period& year, const Rules& rules, Ledger& ledger, PendingDays& pending,
              std::set<Month>& touched)
      : year_(year), rules_(rules), ledger_(ledger), pending_(pending), touched_(touched) {}

  absl::Status Run() {
    const bool year_due = Due(year_);
    for (Month month(year_.first()); month <= Month(year_.last()); ++month) {
      if (year_due || Due(Period(month)) || HasDueDay(month)) {
        RETURN_IF_ERROR(SettleMonth(month, year_due));
      }
    }
    if (!year_due) return absl::OkStatus();
    ASSIGN_OR_RETURN(v1::BlockRecord block_record, ledger_.ReadBlockRecord(year_));
    for (const Measure measure : kMeasures) {
      OpenPeriod& open = open_[measure];
      ReleasePeriod(Span::kYear, measure, absl::MakeSpan(open.days), open.named, rules_,
                    block_record);
    }
    return Record(year_, block_record, std::nullopt);
  }

 private:
  // Whether the period is settled and has a day that has not been through its release.
  bool Due(const Period& period) const {
    if (!rules_.Settled(period)) return false;
    for (auto day = pending_.lower_bound(period.first());
         day != pending_.end() && period.Holds(day->first); ++day) {
      if (day->second <= period.span()) return true;
    }
    return false;
  }

  bool HasDueDay(Month month) const {
    for (Date date(month); Month(date) == month; ++date) {
      if (Due(Period(date))) return true;
    }
    return false;
  }

  absl::Status SettleMonth(Month month, bool year_due) {
    ASSIGN_OR_RETURN(StoredMonth stored, ledger_.ReadMonth(month));
    touched_.insert(month);
    const bool month_due = Due(Period(month));
    const MonthMembers members(stored, rules_);
    for (const Measure measure : kMeasures) {
      ReleaseMeasure(members, stored.block_record, measure, month_due, year_due);
    }
    for (const StoredDay& day : stored.days) {
      const Period period(day.date());
      if (Due(period)) RETURN_IF_ERROR(Record(period, day.block_record, Span::kMonth));
    }
    return month_due ? Record(Period(month), stored.block_record, Span::kYear) : absl::OkStatus();
  }

  void ReleaseMeasure(const MonthMembers& members, v1::BlockRecord& block_record, Measure measure,
                      bool month_due, bool year_due) {
    OpenPeriod month;
    for (const MemberDay& day : members.days()) {
      const bool day_due = Due(Period(day.date()));
      if (!day_due && !month_due && !year_due) continue;
      OpenDay& open = month.days.emplace_back(members, day, measure, rules_, EveryBlock);
      if (day_due) ReleasePeriod(Span::kDay, measure, {&open, 1}, {}, rules_, day.block_record);
      NoteNamed(day.block_record, measure, rules_, month.named);
    }
    if (month_due) {
      ReleasePeriod(Span::kMonth, measure, absl::MakeSpan(month.days), month.named, rules_,
                    block_record);
    }
    if (!year_due) return;
    OpenPeriod& year = open_[measure];
    NoteNamed(block_record, measure, rules_, year.named);
    for (const Tier tier : kTiers) year.named[tier].merge(month.named[tier]);
    for (OpenDay& day : month.days) {
      day.Shrink();
      if (!day.pieces().empty()) year.days.push_back(std::move(day));
    }
  }

  // Stores a release, and moves the days that waited for it on to the `next`.
  absl::Status Record(const Period& period, const v1::BlockRecord& block_record,
                      std::optional<Span> next) {
    for (auto day = pending_.lower_bound(period.first());
         day != pending_.end() && period.Holds(day->first); ++day) {
      if (day->second > period.span()) continue;
      RETURN_IF_ERROR(ledger_.WritePending(day->first, next));
      if (next) day->second = *next;
    }
    return ledger_.WriteBlockRecord(period, block_record);
  }

  Period year_;
  const Rules& rules_;
  Ledger& ledger_;
  PendingDays& pending_;
  std::set<Month>& touched_;
  ByMeasure<OpenPeriod> open_;
};

absl::Status VisitAgainIfRulesChanged(const Rules& rules, Ledger& ledger) {
  ASSIGN_OR_RETURN(v1::RulesMemory memory, ledger.ReadRulesMemory());
  const std::string fingerprint = rules.Fingerprint();
  if (memory.visited() == fingerprint) return absl::OkStatus();
  memory.set_visited(fingerprint);
  RETURN_IF_ERROR(ledger.MakeAllPending());
  return ledger.WriteRulesMemory(memory);
}

}  // namespace

absl::Status RememberAccounts(const v1::AccountTree& learnt, Ledger& ledger, Rules& rules) {
  ASSIGN_OR_RETURN(v1::RulesMemory memory, ledger.ReadRulesMemory());
  auto& parents = *memory.mutable_accounts()->mutable_parents();
  for (const auto& link : learnt.parents()) parents[link.first] = link.second;
  rules.SetAccountTree(memory.accounts());
  return learnt.parents().empty() ? absl::OkStatus() : ledger.WriteRulesMemory(memory);
}

absl::Status Settle(const Rules& rules, Ledger& ledger, std::set<Month>& touched) {
  if (!rules.differencing()) return absl::OkStatus();
  RETURN_IF_ERROR(VisitAgainIfRulesChanged(rules, ledger));
  ASSIGN_OR_RETURN(PendingDays pending, ledger.ReadPending());
  for (auto day = pending.begin(); day != pending.end();) {
    const Period year = rules.YearOf(Month(day->first));
    RETURN_IF_ERROR(YearSettler(year, rules, ledger, pending, touched).Run());
    day = pending.upper_bound(year.last());
  }
  return absl::OkStatus();
}

}  // namespace daybook::gate
