#include "services/privacy-gate/collect/guards.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>

#include "common/base/status.h"
#include "services/privacy-gate/ledger/records.h"
#include "services/privacy-gate/rules/adopted/adopted_rows.h"

namespace daybook::gate {
namespace {

bool IsAskedFor(const v1::CollectOptions& options, Date date) {
  return (!options.has_since() || DayNumber(date) >= options.since()) &&
         (!options.has_until() || DayNumber(date) < options.until());
}

absl::Status AddNamed(const Period& period, Ledger& ledger, std::map<int32_t, Usage>& named) {
  ASSIGN_OR_RETURN(const v1::BlockRecord block_record, ledger.ReadBlockRecord(period));
  for (const v1::Block& block : block_record.blocks()) {
    for (int entry = 0; entry < block.dates_size() && !block.withdrawn(); ++entry) {
      if (IsUnmatchedOn(block, block.dates(entry))) continue;
      named[block.dates(entry)][MeasureOf(block)] += block.amounts(entry);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Date>> DatesIn(const v1::CollectOptions& options, Ledger& ledger) {
  ASSIGN_OR_RETURN(std::vector<Date> dates, ledger.Dates());
  ASSIGN_OR_RETURN(const std::vector<Date> adopted, ledger.AdoptedDates());
  dates.insert(dates.end(), adopted.begin(), adopted.end());
  std::erase_if(dates, [&](Date date) { return !IsAskedFor(options, date); });
  std::sort(dates.begin(), dates.end());
  return dates;
}

absl::Status CheckClock(Ledger& ledger, Date today, const v1::CollectOptions& options) {
  ASSIGN_OR_RETURN(const v1::LedgerHead head, ledger.ReadHead());
  v1::CollectOptions from_today;
  from_today.set_since(DayNumber(today));
  ASSIGN_OR_RETURN(const std::vector<Date> ahead, DatesIn(from_today, ledger));
  const Date last_run =
      std::max(DateOfNumber(head.today()), ahead.empty() ? today : ahead.back() + 1);
  if (last_run == today) return absl::OkStatus();
  if (options.retract() && std::all_of(ahead.begin(), ahead.end(),
                                       [&](Date date) { return IsAskedFor(options, date); })) {
    return absl::OkStatus();
  }
  return Failure("the clock says ", FormatDate(today), ", but the last run was on ",
                 FormatDate(last_run),
                 "; correct the clock or --now. If it was that run's that was ",
                 "wrong, take its days back with `daybook retract --since ", FormatDate(today),
                 " --until ", FormatDate(last_run), "`");
}

absl::Status AddFloors(Ledger& ledger, v1::UpdateRequest& request) {
  const v1::CollectOptions& options = request.options();
  if (options.replace() || options.retract()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<Date> dates, DatesIn(options, ledger));
  std::map<int32_t, Usage> named;
  std::set<Month> years;
  for (const Date date : dates) RETURN_IF_ERROR(AddNamed(Period(date), ledger, named));
  for (const Month month : std::set<Month>(dates.begin(), dates.end())) {
    RETURN_IF_ERROR(AddNamed(Period(month), ledger, named));
    ASSIGN_OR_RETURN(const std::vector<v1::AdoptedDay> days, ledger.ReadAdoptedDays(Period(month)));
    for (const v1::AdoptedDay& day : days) named[day.figures().first()] = FloorOf(day.figures());
    // A reporting year may start in any month.
    for (Month first = month - 11; first <= month; ++first) years.insert(first);
  }
  for (const Month first : years) RETURN_IF_ERROR(AddNamed(Period::YearFrom(first), ledger, named));

  for (const Date date : dates) {
    const Usage& usage = named[DayNumber(date)];
    if (usage.empty()) continue;
    v1::DayFloor& floor = *request.add_floors();
    floor.set_date(DayNumber(date));
    floor.set_gpu_seconds(usage.gpu_seconds);
    floor.set_cpu_seconds(usage.cpu_seconds);
    floor.set_jobs(usage.jobs);
  }
  return absl::OkStatus();
}

}  // namespace daybook::gate
