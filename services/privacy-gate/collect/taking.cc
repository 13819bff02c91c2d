#include "services/privacy-gate/collect/taking.h"

#include <cstdint>
#include <vector>

#include "common/base/status.h"
#include "common/base/text.h"
#include "joblog/job/stored_day.h"
#include "services/privacy-gate/collect/guards.h"
#include "services/privacy-gate/figures/totals.h"
#include "services/privacy-gate/rules/adopted/adopted_days.h"
#include "services/privacy-gate/rules/intake.h"
#include "services/privacy-gate/rules/settle.h"

namespace daybook::gate {
namespace {

void MoveCursor(const v1::Snapshot& snapshot, v1::LedgerHead& head, Reporter& reporter) {
  if (snapshot.state_id() != head.state_id()) {
    if (!head.state_id().empty()) {
      reporter.Warn(
          "aggregate's state is new. The ledger keeps the days that it has; collect any that were "
          "missed with --since");
    }
    head.set_state_since(head.collections());
  }
  head.set_state_id(snapshot.state_id());
  head.set_revision(snapshot.revision());
}

// The ledger may have days that aggregate's state lacks, and aggregate may have dropped days in a
// run that the gate did not finish.
absl::StatusOr<std::set<Date>> DatesToRetract(const v1::CollectOptions& options,
                                              const v1::Snapshot& snapshot, Ledger& ledger) {
  std::set<Date> dates;
  for (const int32_t date : snapshot.retracted()) dates.insert(DateOfNumber(date));
  if (!options.retract()) return dates;
  ASSIGN_OR_RETURN(const std::vector<Date> asked, DatesIn(options, ledger));
  dates.insert(asked.begin(), asked.end());
  return dates;
}

// A retraction reads no source, and its release repeats what they last said.
void CarryFindings(bool retraction, v1::Snapshot& snapshot, v1::LedgerHead& head) {
  const auto copy = [](const v1::Snapshot& from, v1::Snapshot& to) {
    to.set_mode(from.mode());
    to.set_days_with_sreport(from.days_with_sreport());
    to.clear_inventory();
    if (from.has_inventory()) *to.mutable_inventory() = from.inventory();
    *to.mutable_readings() = from.readings();
  };
  if (!retraction) return copy(snapshot, *head.mutable_last_findings());
  if (head.last_findings().mode() != v1::MODE_UNSPECIFIED) copy(head.last_findings(), snapshot);
}

void WarnOfExcess(const ByResource<std::vector<int32_t>>& dates, Reporter& reporter) {
  for (const Resource resource : kResources) {
    if (dates[resource].empty()) continue;
    reporter.Warn(absl::StrCat(
        "more ", kResourceTerms[resource].hours,
        " were allocated than cluster.yaml has room for on ",
        Counted(std::ssize(dates[resource]), "day"), ", the first ", FormatDay(dates[resource][0]),
        ", so utilization is above 100%. Unless jobs share what they hold, correct "
        "capacity_timeline; the next run then mends every day"));
  }
}

}  // namespace

absl::StatusOr<Taken> TakeDays(const v1::CollectOptions& options, Upstream& upstream, Rules& rules,
                               Ledger& ledger, v1::LedgerHead& head, Reporter& reporter) {
  v1::UpdateRequest request;
  *request.mutable_options() = options;
  request.set_state_id(head.state_id());
  request.set_revision(head.revision());
  RETURN_IF_ERROR(AddFloors(ledger, request));

  AdoptedDays adopted(rules, ledger);
  RETURN_IF_ERROR(adopted.Read());
  Intake intake(rules, ledger, head.collections(), options.replace());
  ByResource<std::vector<int32_t>> excess;
  const auto take = [&](absl::string_view record) {
    const auto arena = MakeArena();
    v1::Day& day = *v1::Day::default_instance().New(arena.get());
    if (!ParseDay(record, day)) {
      return Failure(
          "daybook-aggregate sent a day that cannot be read; install one version everywhere");
    }
    for (const Resource resource : kResources) {
      if (ExceedsTimeline(day, rules.config(), resource)) excess[resource].push_back(day.date());
    }
    return adopted.Has(DateOfNumber(day.date())) ? adopted.Recompute(day, reporter)
                                                 : intake.Take(day, record);
  };
  Taken taken;
  ASSIGN_OR_RETURN(taken.snapshot, upstream.Update(request, take, reporter));
  WarnOfExcess(excess, reporter);
  MoveCursor(taken.snapshot, head, reporter);
  CarryFindings(options.retract(), taken.snapshot, head);
  RETURN_IF_ERROR(intake.Finish(head.state_since(), reporter));
  for (const Date date : intake.withdrawn()) {
    reporter.Warn(absl::StrCat(FormatDate(date),
                               ": a correction left less usage than was named, so the gate "
                               "withdrew the rows that rest on it"));
  }

  ASSIGN_OR_RETURN(const std::set<Date> unwanted, DatesToRetract(options, taken.snapshot, ledger));
  ASSIGN_OR_RETURN(const std::vector<Date> known, DatesIn({}, ledger));
  for (const Date date : known) {
    if (!unwanted.contains(date)) continue;
    taken.retracted_now.insert(date);
    RETURN_IF_ERROR(adopted.Has(date) ? adopted.Retract(date) : intake.Retract(date));
  }
  taken.touched = intake.touched();
  RETURN_IF_ERROR(adopted.Finish(taken.touched));
  RETURN_IF_ERROR(RememberAccounts(taken.snapshot.account_tree(), ledger, rules));
  RETURN_IF_ERROR(Settle(rules, ledger, taken.touched));

  taken.adopted = adopted.TakeHistory();
  taken.adopted_dates = adopted.dates();
  ASSIGN_OR_RETURN(const std::vector<Date> retracted, ledger.RetractedDates());
  taken.retracted_dates = adopted.retracted();
  taken.retracted_dates.insert(retracted.begin(), retracted.end());
  return taken;
}

}  // namespace daybook::gate
