#include "services/aggregate/known/log_days.h"

#include <algorithm>

namespace daybook::aggregate {
namespace {

DayRange RangeOf(const RowTable& table, const Settings& settings, int32_t since) {
  const Instant first = std::min(settings.charging.now, table.first_time);
  return {std::min(since, settings.DateOf(first)), settings.today + 1};
}

// From the first of `days` that passes `test` to the last.
template <typename Test>
DayRange Trimmed(DayRange days, Test test) {
  while (!days.empty() && !test(days.since)) ++days.since;
  while (!days.empty() && !test(days.until - 1)) --days.until;
  return days;
}

void AddSeconds(const ByResource<int64_t>& counts, int64_t seconds, LogDay& day) {
  for (const Resource resource : kResources) {
    if (counts[resource] < 0) {
      day.uncounted[resource] = true;
    } else {
      day.seconds[resource] += counts[resource] * seconds;
    }
  }
}

}  // namespace

void LogEdges::Add(const LogEdges& other) {
  first_end = std::min(first_end, other.first_end);
  last_submit = std::max(last_submit, other.last_submit);
  latest = std::max({latest, other.latest, other.last_submit});
  has_open_run = has_open_run || other.has_open_run;
}

[[gnu::flatten]] LogDays::LogDays(const RowTable& table, const Settings& settings, int32_t since)
    : grid_(settings.calendar, RangeOf(table, settings, since)), days_(range().size()) {
  DayCursor cursor(grid_);
  for (const Row& row : table.rows.span()) {
    const int32_t date = cursor.MoveTo(row.start);
    const Interval time = cursor.time();
    if (!row.ran() || !time.Holds(row.start) || !time.Holds(row.submit) || !time.Holds(row.end)) {
      AddRow(table, row, settings.charging);
      continue;
    }
    // Most rows are brief runs, which concern a single day.
    LogDay& day = days_[date - range().since];
    day.edges.Add({.first_end = row.end, .last_submit = row.submit, .latest = row.end});
    day.jobs += row.leads;
    day.has_run = day.running = true;
    ++day.brief_runs;
    AddSeconds(table.CountsOf(table.ShapeOf(row)), row.span(), day);
  }
  span_ = Trimmed(range(), [&](int32_t date) { return On(date).has_run || On(date).jobs > 0; });
}

void LogDays::AddRow(const RowTable& table, const Row& row, const Charging& charging) {
  At(row.submitted()).edges.Add({.last_submit = row.submitted()});
  if (row.ended()) At(row.end).edges.Add({.first_end = row.end, .latest = row.end});
  if (row.leads) ++At(row.anchor()).jobs;
  if (row.ran()) AddRun(table, row, charging);
}

void LogDays::AddRun(const RowTable& table, const Row& run, const Charging& charging) {
  const Shape& shape = table.ShapeOf(run);
  Instant end = run.end;
  if (!run.ended()) {
    end = Instant{run.start} + std::max(table.DetailsOf(run).elapsed_seconds, 0);
    At(run.start).edges.Add({.latest = end, .has_open_run = shape.gone_at == 0});
  }
  const Instant charged_end = charging.End(table, run);
  const ByResource<int64_t> counts = table.CountsOf(shape);
  const DayRange days = grid_.DaysOf({run.start, std::max(end, Instant{run.start} + 1)});
  for (int32_t date = days.since; date < days.until; ++date) {
    LogDay& day = days_[date - range().since];
    const Interval time = grid_.TimeOf(date);
    const int64_t seconds = std::min(end, time.end) - std::max<Instant>(run.start, time.begin);
    day.has_run = true;
    day.spanned = day.spanned || (run.start < time.begin && std::min(end, charged_end) >= time.end);
    day.brief_runs += run.ended() && time.Holds(run.submitted()) && end < time.end;
    day.running = day.running || date == days.since || charged_end > time.begin;
    AddSeconds(counts, seconds, day);
  }
}

LogEdges LogDays::EdgesOf(DayRange days) const {
  LogEdges edges;
  for (int32_t date = days.since; date < days.until; ++date) edges.Add(On(date).edges);
  return edges;
}

DayRange LogDays::RunningWithin(DayRange days) const {
  return Trimmed(days, [&](int32_t date) { return On(date).running; });
}

}  // namespace daybook::aggregate
