#include "services/aggregate/update/retention.h"

#include <algorithm>
#include <map>
#include <vector>

#include "common/base/status.h"
#include "services/aggregate/rows/batches.h"

namespace daybook::aggregate {
namespace {

// For how long past the limit on charging a run without an end may still bring its outcome.
constexpr int64_t kPatienceSeconds = 366 * kSecondsPerDay;

// Slurm does not list a requeued job while it is held, so its next row can be long in coming.
bool MayBeRequeued(const Row& row) {
  return !row.finished() || row.state() == JobState::kPreempted ||
         row.state() == JobState::kNodeFail;
}

Interval LongestStretchWithout(const DaySet& days, const DayGrid& grid) {
  DayRange longest;
  int32_t since = grid.range().since;
  for (int32_t date = since; date < grid.range().until; ++date) {
    if (days.Has(date)) since = date + 1;
    if (date + 1 - since > longest.size()) longest = {since, date + 1};
  }
  if (longest.empty()) return {};
  return {grid.TimeOf(longest.since).begin, grid.TimeOf(longest.until - 1).end};
}

struct KeptRows {
  RowsLabel label;
  std::vector<uint32_t> indices;
};

}  // namespace

template <typename Visit>
void Retention::ForEachJobNotOver(Visit visit) const {
  const absl::Span<const Row> rows = table_.rows.span();
  const Interval within{calm_.begin + kSecondsPerDay, calm_.end - kSecondsPerDay};
  const auto is_over = [within](const Row& row) {
    return std::min(row.submit, row.start) >= within.begin && row.end < within.end &&
           !MayBeRequeued(row);
  };
  for (size_t index = 0; index < rows.size(); ++index) {
    const Row& row = rows.data()[index];
    if (row.joined || (is_over(row) && JobRows::IsAlone(rows, index))) continue;
    visit(JobRows::Around(rows, index));
  }
}

Retention::Retention(const RowTable& table, const DayGrid& grid, const Settings& settings,
                     const DayIndex& days, const KnownDays& known)
    : table_(table),
      grid_(grid),
      settings_(settings),
      unsettled_(grid.range()),
      unsealed_(grid.range()) {
  // The others have lost their rows for good.
  DaySet can_stay_open(grid.range());
  for (int32_t date = grid.range().since; date < grid.range().until; ++date) {
    const auto found = days.find(date);
    const DayEntry entry = found != days.end() ? found->second : DayEntry{};
    if (entry.sealed && !known.Has(date)) continue;
    can_stay_open.Mark(date);
    if (date + settings.resettle_days >= settings.today || !(entry.whole || known.Has(date))) {
      unsettled_.Mark(date);
    }
  }
  can_stay_open.Close();
  unsettled_.Close();
  calm_ = LongestStretchWithout(unsettled_, grid);

  DaySet held(grid.range());
  ForEachJobNotOver([&](const JobRows& job) {
    if (!job.counts() || !MayChange(job)) return;
    held.Mark(grid.DateOf(job.lead().anchor()));
    // Only its end will tell whether the run was suspended, which changes its CPU time.
    const Row& last = job.last();
    if (!last.ended() && !settings.charging.IsRunaway(table, last)) {
      held.Mark(grid.DaysOf(settings.charging.Touched(table, last)));
    }
  });
  held.Close();

  for (int32_t date = grid.range().since; date < grid.range().until; ++date) {
    if (unsettled_.Has(date) || (held.Has(date) && can_stay_open.Has(date))) unsealed_.Mark(date);
  }
  unsealed_.Close();
  // Training needs even the jobs that are over.
  calm_ = settings.history_days > 0 ? Interval() : LongestStretchWithout(unsealed_, grid);
}

bool Retention::MayChange(const JobRows& job) const {
  const Charging& charging = settings_.charging;
  const Row& last = job.last();
  const Instant end = last.ended() ? last.end : table_.ShapeOf(last).gone_at;
  if (end == 0) return charging.now - last.anchor() < charging.longest_seconds + kPatienceSeconds;
  const Instant begin = std::min(job.first().submitted(), job.first().anchor());
  const int64_t ahead = MayBeRequeued(last) ? charging.longest_seconds : kSecondsPerDay;
  return unsettled_.HasAny(grid_.DaysOf({begin - kSecondsPerDay, end + ahead + 1}));
}

std::optional<int32_t> Retention::Due(const JobRows& job) const {
  const auto touches_unsealed = [&](const Row& row) {
    return unsealed_.HasAny(grid_.DaysOf(settings_.charging.Touched(table_, row)));
  };
  if (std::any_of(job.rows().begin(), job.rows().end(), touches_unsealed)) return 0;
  if (job.counts() && MayChange(job)) return 0;
  if (settings_.history_days > 0) {
    const int32_t expiry = grid_.DateOf(job.last().anchor()) + settings_.history_days + 1;
    if (expiry > settings_.today) return expiry;
  }
  // A later answer for a few of its days will hold only some of its rows.
  if (job.rows().size() > 1) return kNever;
  return std::nullopt;
}

absl::Status Retention::Keep(Store& store) const {
  const absl::Span<const Row> rows = table_.rows.span();
  std::map<int32_t, KeptRows> by_day;
  ForEachJobNotOver([&](const JobRows& job) {
    const std::optional<int32_t> due = Due(job);
    if (!due) return;
    const Instant anchor = job.lead().anchor();
    const int32_t date = grid_.DateOf(anchor);
    KeptRows& kept = by_day.try_emplace(date, KeptRows{{date, {anchor, anchor}}}).first->second;
    kept.label.due = std::min(kept.label.due, *due);
    for (const Row& row : job.rows()) {
      Interval& time = kept.label.time;
      time.begin = std::min({time.begin, row.submitted(), row.anchor()});
      time.end =
          std::max({time.end, row.submitted(), row.ended() ? row.end : settings_.charging.now});
      kept.indices.push_back(&row - rows.data());
    }
  });
  for (const auto& [date, kept] : by_day) {
    RETURN_IF_ERROR(store.PutRows(kept.label, PackRows(table_, kept.indices)));
  }
  return absl::OkStatus();
}

}  // namespace daybook::aggregate
