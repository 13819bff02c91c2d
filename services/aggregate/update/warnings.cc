#include "services/aggregate/update/warnings.h"

#include <cstdlib>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "common/base/text.h"

namespace daybook::aggregate {
namespace {

std::string DateText(int32_t date) { return FormatDate(DateOfNumber(date)); }

std::string HoursText(int64_t seconds) {
  return Grouped(static_cast<double>(seconds) / kSecondsPerHour, 2);
}

// "2025-06-02", or "3 days from 2025-06-02 to 2025-06-09".
std::string DaysText(const std::set<int32_t>& dates) {
  if (dates.size() == 1) return DateText(*dates.begin());
  return absl::StrCat(Counted(static_cast<int64_t>(dates.size()), "day"), " from ",
                      DateText(*dates.begin()), " to ", DateText(*dates.rbegin()));
}

int64_t Gap(const DayEntry& entry) {
  return entry.gpu_seconds - entry.sreport_allocated.value_or(0);
}

void WarnOfGap(const DayIndex& days, const std::set<int32_t>& dates, absl::string_view side,
               absl::string_view causes, Reporter& reporter) {
  if (dates.empty()) return;
  const int32_t worst = *std::max_element(dates.begin(), dates.end(), [&](int32_t a, int32_t b) {
    return std::abs(Gap(days.at(a))) < std::abs(Gap(days.at(b)));
  });
  const DayEntry& entry = days.at(worst);
  reporter.Warn(absl::StrCat(
      "allocated GPU-hours are more than 1% ", side, " sreport's on ", DaysText(dates), " (",
      HoursText(entry.gpu_seconds), " against ", HoursText(entry.sreport_allocated.value_or(0)),
      dates.size() > 1 ? absl::StrCat(" on ", DateText(worst)) : "", "). Likely causes: ", causes));
}

void WarnOfRunaways(const Oddities& oddities, const Settings& settings, Reporter& reporter) {
  if (oddities.runaways.empty()) return;
  const auto& [start, id] = *oddities.runaways.begin();
  // An id with the top bit set is a hash, which would tell the operator nothing.
  const std::string job = id >> 63 == 0 ? absl::StrCat("job ", id, ", ") : "";
  reporter.Warn(absl::StrCat(
      Counted(static_cast<int64_t>(oddities.runaways.size()), "suspected runaway job"),
      ": no end after ", Counted(settings.charging.longest_seconds / kSecondsPerDay, "day"),
      ", so no more hours and no record (the oldest: ", job, "started on ",
      DateText(settings.DateOf(start)),
      "). See `sacctmgr show runawayjobs`, or raise sources.slurm.longest_job_days"));
}

}  // namespace

void WarnOfDifferences(const DayIndex& days, DayRange window, Reporter& reporter) {
  std::set<int32_t> above;
  std::set<int32_t> below;
  std::set<int32_t> empty;
  for (auto day = days.lower_bound(window.since); day != days.lower_bound(window.until); ++day) {
    const DayEntry& entry = day->second;
    if (!entry.sreport_allocated || std::abs(Gap(entry)) <= *entry.sreport_allocated / 100)
      continue;
    (Gap(entry) > 0 ? above : (entry.busy ? below : empty)).insert(day->first);
  }
  WarnOfGap(days, above, "above",
            "GPU jobs inside a reservation that names no GPUs, jobs with only typed GPU entries, "
            "or a rollup that lags",
            reporter);
  WarnOfGap(days, below, "below",
            "a reservation that holds GPUs unused, runaway jobs, or jobs that sacct has purged or "
            "that PrivateData hides",
            reporter);
  if (!empty.empty()) {
    reporter.Warn(absl::StrCat("sacct gave no jobs for ", DaysText(empty),
                               ", where sreport shows GPUs allocated. An unused reservation looks "
                               "like this; so do purged or hidden jobs"));
  }
}

void WarnOfOldDump(const Extent& extent, DayRange window, const Settings& settings,
                   Reporter& reporter) {
  constexpr int32_t kLongestSilenceDays = 3;
  const int32_t last = settings.DateOf(extent.last_event());
  if (!extent.has_open_run || window.until - 1 - last <= kLongestSilenceDays) return;
  reporter.Warn(absl::StrCat(
      "nothing in the dump was submitted or ended after ", FormatDate(DateOfNumber(last)),
      ", but a job in it is still running, so days are written up to ",
      FormatDate(DateOfNumber(window.until - 1)),
      ". If the dump is that old, load it with --until ", FormatDate(DateOfNumber(last + 1)),
      ", or follow it with a newer one"));
}

void WarnOfOddities(const Oddities& oddities, const Settings& settings, Reporter& reporter) {
  WarnOfRunaways(oddities, settings, reporter);
  if (oddities.vanished_runs > 0) {
    reporter.Warn(absl::StrCat("the log lacks ", Counted(oddities.vanished_runs, "run"),
                               " that it had before; the window's days no longer include them"));
  }
  if (!oddities.days_left.empty()) {
    reporter.Note(
        absl::StrCat("left as before: ", DaysText(oddities.days_left),
                     ", of which the dump may hold only the longer jobs; give --since "
                     "and --until if it holds them all. Logs that list jobs by their end must be "
                     "joined, and loaded in one run"));
  }
}

}  // namespace daybook::aggregate
