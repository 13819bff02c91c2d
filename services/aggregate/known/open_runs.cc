#include "services/aggregate/known/open_runs.h"

#include <algorithm>
#include <limits>

namespace daybook::aggregate {
namespace {

const LogPart& PartOf(const Row& run, const KnownDays& known, const Settings& settings) {
  const int32_t first_day = settings.DateOf(run.start);
  return *std::find_if(known.parts().begin(), known.parts().end() - 1,
                       [&](const LogPart& part) { return first_day < part.days.until; });
}

}  // namespace

void LimitOpenRuns(const KnownDays& known, const Settings& settings, const DayIndex& days,
                   RowTable& table) {
  if (!table.had_open_run) return;
  const auto last_known =
      std::find_if(days.rbegin(), days.rend(), [](const auto& day) { return day.second.whole; });
  for (Row& run : table.rows.span()) {
    if (!run.running()) continue;
    const LogPart& part = PartOf(run, known, settings);
    const Shape shape = table.ShapeOf(run);
    const Instant latest = shape.gone_at != 0 ? shape.gone_at : part.edges.latest;

    // A row from the earlier of two joined logs has the elapsed time of that one.
    Details details = table.DetailsOf(run);
    const int64_t seconds =
        std::clamp<int64_t>(latest - run.start, 0, std::numeric_limits<int32_t>::max());
    if (details.elapsed_seconds < 0 ||
        (run.state() != JobState::kSuspended && settings.charging.IsTooLong(shape, seconds))) {
      details.elapsed_seconds = std::max(details.elapsed_seconds, static_cast<int32_t>(seconds));
      table.SetDetails(run, details);
    }
    if (&part != &known.parts().back() ||
        (last_known != days.rend() && last_known->first >= settings.DateOf(latest))) {
      table.SetGone(run, latest);
    }
  }
}

void ForgetPartialCpuTime(const KnownDays& known, const Settings& settings, RowTable& table) {
  if (table.details.empty()) return;
  for (const Row& run : table.rows.span()) {
    if (!run.has_details || !run.ran() || !run.ended()) continue;
    if (!known.Has(settings.DateOf(run.last_second())) &&
        run.end > PartOf(run, known, settings).edges.last_submit) {
      table.details[run.id_or_place].used_cpu_seconds = kUnknown;
    }
  }
}

}  // namespace daybook::aggregate
