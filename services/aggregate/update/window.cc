#include "services/aggregate/update/window.h"

#include <algorithm>

#include "common/base/status.h"

namespace daybook::aggregate {
namespace {

DayRange BeforeToday(DayRange days, int32_t today) {
  const int32_t until = std::min(days.until, today);
  return {std::min(days.since, until), until};
}

// A run with dates may have filled a later day, so the search starts where the nightly runs ended.
int32_t FirstMissedDay(const Store& store) {
  if (store.days().empty()) return kNever;
  int32_t date = store.facts().nightly_until;
  if (date == 0) {
    // A dump's last days may hold only its longer jobs.
    auto last = store.days().rbegin();
    while (!last->second.whole && std::next(last) != store.days().rend()) ++last;
    date = last->first;
  }
  while (store.days().contains(date) && store.days().at(date).whole) ++date;
  return date;
}

}  // namespace

absl::Status CheckDates(const v1::CollectOptions& options) {
  if ((options.has_since() && options.since() < 1) ||
      (options.has_until() && options.until() < 1)) {
    return UsageError("--since and --until must be after 1970-01-01");
  }
  if (options.now() < kSecondsPerDay || options.now() >= Extent::kLate) {
    return UsageError("--now must lie between 1970 and 2106");
  }
  if (options.has_since() && options.has_until() && options.since() >= options.until()) {
    return UsageError("--since ", FormatDate(DateOfNumber(options.since())),
                      " is not before --until ", FormatDate(DateOfNumber(options.until())),
                      "; --until is the day after the last one wanted");
  }
  return absl::OkStatus();
}

DayRange LiveWindow(const v1::CollectOptions& options, const Settings& settings,
                    const Store& store) {
  const int32_t until = std::min(options.has_until() ? options.until() : kNever, settings.today);
  const int32_t trailing = until - std::max(settings.resettle_days, 1);
  const int32_t since =
      options.has_since() ? options.since() : std::min(trailing, FirstMissedDay(store));
  return BeforeToday({since, until}, settings.today);
}

absl::StatusOr<Coverage> DumpCoverage(const v1::CollectOptions& options, const Settings& settings,
                                      const Extent& extent) {
  if (extent.last_submit == 0 && !(options.has_since() && options.has_until())) {
    return Failure("the dump holds no jobs; was it made with --allusers, and for the right dates?");
  }
  // sacct gives the jobs that were waiting or running at some time in the period asked for. So that
  // period began by the first end and lasted past the last submit. Outside those, the dump may have
  // only the long jobs that reach out of it.
  DayRange whole{settings.DateOf(extent.first_end), settings.DateOf(extent.last_submit) + 1};
  DayRange window{
      settings.DateOf(extent.first_start != Extent::kLate ? extent.first_start : extent.first_end),
      extent.has_open_run ? settings.today : settings.DateOf(extent.last_end) + 1};
  if (options.has_since()) window.since = whole.since = options.since();
  if (options.has_until()) window.until = whole.until = options.until();

  window = BeforeToday(window, settings.today);
  whole = whole.Within(window);
  return Coverage{window, whole.empty() ? DayRange{window.since, window.since} : whole};
}

}  // namespace daybook::aggregate
