#include "services/privacy-gate/report/answer.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/base/status.h"
#include "common/base/text.h"
#include "format/release/date_range.h"
#include "joblog/job/stored_day.h"
#include "services/privacy-gate/ledger/ledger.h"
#include "services/privacy-gate/ledger/records.h"
#include "services/privacy-gate/report/usage_sum.h"

namespace daybook::gate {
namespace {

void SetDays(Date since, Date until, v1::Window& window) {
  window.set_since(DayNumber(since));
  window.set_until(DayNumber(until));
}

absl::Status ResolvePeriod(const Config& config, v1::UsageQuery& query) {
  if (query.has_window()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Period period,
                   Period::Parse(query.period(), config.privacy.reporting_year_starts));
  SetDays(period.first(), period.last() + 1, *query.mutable_window());
  return absl::OkStatus();
}

void MoveToPeriodBefore(v1::Window& window) {
  const Date since = DateOfNumber(window.since());
  const Date until = DateOfNumber(window.until());
  const bool whole_months = since.day() == 1 && until.day() == 1;
  SetDays(
      whole_months ? Date(Month(since) - (Month(until) - Month(since))) : since - (until - since),
      since, window);
}

// None for a day that is unknown, or adopted and not recomputed.
absl::StatusOr<std::optional<v1::Day>> ReadExactDay(Date date, bool adopted, Ledger& ledger) {
  if (!adopted) return ledger.ReadDay(date);
  std::optional<v1::Day> day;
  ASSIGN_OR_RETURN(const std::vector<v1::AdoptedDay> stored, ledger.ReadAdoptedDays(Period(date)));
  if (stored.empty() || stored.front().recomputed().empty()) return day;
  if (ParseDay(stored.front().recomputed(), day.emplace()) && IsWellFormed(*day)) return day;
  return Failure("the ledger is damaged at ", FormatDate(date), "; restore it, or adopt");
}

absl::StatusOr<UsageSum> SumDays(const v1::UsageQuery& query, const Rules& rules,
                                 const v1::AccountTree& tree, Ledger& ledger,
                                 v1::UsageReport& report) {
  ASSIGN_OR_RETURN(const std::vector<Date> adopted_dates, ledger.AdoptedDates());
  UsageSum sum(query, rules, tree);
  std::vector<Date> unknown;
  std::vector<Date> adopted;
  for (int32_t number = query.window().since(); number < query.window().until(); ++number) {
    const Date date = DateOfNumber(number);
    const bool is_adopted = std::binary_search(adopted_dates.begin(), adopted_dates.end(), date);
    ASSIGN_OR_RETURN(const std::optional<v1::Day> day, ReadExactDay(date, is_adopted, ledger));
    if (day) {
      sum.Add(*day);
    } else {
      (is_adopted ? adopted : unknown).push_back(date);
    }
  }
  report = sum.Finish();
  for (const DateRange& range : RangesOf(unknown)) {
    SetDays(range.first, range.last + 1, *report.add_unknown());
  }
  for (const DateRange& range : RangesOf(adopted)) {
    SetDays(range.first, range.last + 1, *report.add_adopted());
  }
  return sum;
}

}  // namespace

absl::StatusOr<v1::UsageReport> AnswerReport(v1::UsageQuery query, const Config& config,
                                             const Path& state) {
  RETURN_IF_ERROR(ResolvePeriod(config, query));
  ASSIGN_OR_RETURN(Ledger ledger, Ledger::OpenToAnswer(state));
  ASSIGN_OR_RETURN(const v1::LedgerHead head, ledger.ReadHead());
  ASSIGN_OR_RETURN(const v1::RulesMemory memory, ledger.ReadRulesMemory());
  Rules rules(config, DateOfNumber(head.today()));
  rules.SetAccountTree(memory.accounts());

  v1::UsageReport report;
  ASSIGN_OR_RETURN(const UsageSum sum, SumDays(query, rules, memory.accounts(), ledger, report));
  if (report.days() == 0) {
    return Failure("the ledger has exact figures for no day from ",
                   FormatDay(query.window().since()), " to ", FormatDay(query.window().until() - 1),
                   report.adopted().empty() ? "" : ", only adopted ones",
                   "; backfill them with `daybook run --since DAY`");
  }
  if (!query.account().empty() && report.accounts().empty()) {
    const std::string nearest = Nearest(query.account(), sum.AllAccounts());
    return Failure("the account ", Quoted(query.account()), " has no usage on those days",
                   nearest.empty() ? "" : "; the nearest name that has is " + Quoted(nearest));
  }
  if (query.compare()) {
    MoveToPeriodBefore(*query.mutable_window());
    RETURN_IF_ERROR(
        SumDays(query, rules, memory.accounts(), ledger, *report.mutable_before()).status());
  }
  return report;
}

}  // namespace daybook::gate
