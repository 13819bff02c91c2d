// Allocated against used: CPU time from Slurm's job steps, and GPU activity from the cards'
// sensors.

#include <absl/strings/str_cat.h>

#include "site/data/time_axis.h"
#include "site/pages/sections.h"

namespace daybook::site {
namespace {

constexpr int kUseMonths = 24;
// Sensors that miss more of the available time than this may have missed the allocated cards.
constexpr double kLeastSensedShare = 0.95;

Value CpuShareUsed(const Json& rollup) {
  const Json time = rollup.At("cpu_time");
  return Unrounded(time.Number("used_share"),
                   Share(time.Number("used_hours"), time.Number("allocated_hours")));
}

// The hours for which GPUs had work, on a day when the sensors saw the whole cluster.
Value BusyGpuHours(const Json& day) {
  const Json sensors = day.At("gpu_telemetry");
  Value sensed = sensors.Number("sm_active_gpu_hours");
  if (!sensed) sensed = Times(Times(sensors.Number("coverage"), sensors.Number("gpus")), 24);
  const Value available = day.Number("gpu_hours.available");
  if (!available || sensed < *available * kLeastSensedShare) return std::nullopt;
  return Times(sensors.Number("sm_active"), sensed);
}

Tile GpuShareTile(const TimeAxis& days) {
  Value busy;
  Value allocated;
  double count = 0;
  for (const Json& day : days.rows()) {
    if (!BusyGpuHours(day)) continue;
    busy = Plus(busy, BusyGpuHours(day));
    allocated = Plus(allocated, day.Number("gpu_hours.allocated"));
    ++count;
  }
  return {"Allocated GPU time used", Percent(Share(busy, allocated)),
          count == 0 ? "It needs sensors on all the available GPUs"
                     : absl::StrCat("busy hours over allocated ones, on the ", Count(count, "day"),
                                    " that sensors covered")};
}

}  // namespace

void AddCpuUse(const Published& data, const PagePeriod& period, Section& section) {
  const Json time = data.Rollup(period).At("cpu_time");
  const Value share = CpuShareUsed(data.Rollup(period));
  if (!share) return;
  const Value coverage = Unrounded(
      time.Number("coverage"), Share(time.Number("allocated_hours"), time.Number("ended_hours")));
  section.Add(Tiles{{
      {"Allocated CPU time used", Percent(share), "of the jobs that ended in the period"},
      {"CPU-hours used",
       absl::StrCat(data.differencing() ? "≈ " : "", Format(time.Number("used_hours"))),
       absl::StrCat("of the ", Format(time.Number("allocated_hours")), " that those jobs held")},
      {"Measured", Percent(coverage), "of the CPU-hours of all jobs that ended"},
  }});
  const TimeAxis months = TimeAxis::History(data, period, kUseMonths);
  if (months.ids().size() == 1) return;
  section.Add(
      months.Plot({.kind = ChartKind::kLine,
                   .title = "How much of the allocated CPU time was used?",
                   .subtitle = "CPU time used over allocated, by the month in which jobs ended",
                   .unit = Unit::kPercent,
                   .series = {{"Used", months.Values(CpuShareUsed)}}}));
}

void AddGpuUse(const Published& data, const PagePeriod& period, Section& section) {
  const Json sensors = data.Rollup(period).At("gpu_telemetry");
  const char* caveat = "Slurm knows that a GPU was allocated, not that it was busy.";
  if (!sensors.present()) {
    section.Add(Notice{Sentences({SourceNotice(data, "dcgm", "GPU telemetry").text, caveat})});
    return;
  }
  const TimeAxis days = TimeAxis::Days(data, period);
  section.Add(Paragraph{absl::StrCat(caveat, " These figures come from the sensors of up to ",
                                     Count(sensors.Number("gpus"), "GPU"), ", and cover ",
                                     Percent(sensors.Number("coverage")), " of their time.")});
  section.Add(Tiles{{
      GpuShareTile(days),
      {"SM activity", Percent(sensors.Number("sm_active")),
       "of the measured time, allocated or not, a GPU’s cores had work"},
      {"Memory high-water", Amount(sensors.Number("memory_high_water_gb"), "GB"),
       "the most that any one GPU held"},
      {"Power draw", Amount(sensors.Number("mean_power_watts"), "W"), "the mean of one GPU"},
  }});
  section.Add(days.Plot(
      {.kind = ChartKind::kLine,
       .title = "How much of the allocated GPU time was used?",
       .subtitle =
           "Hours in which the streaming multiprocessors (SM) had work, over allocated hours",
       .unit = Unit::kPercent,
       .series = {{"Used", days.Values([](const Json& day) {
                     return Share(BusyGpuHours(day), day.Number("gpu_hours.allocated"));
                   })}}}));
  section.Add(days.Plot(
      {.kind = ChartKind::kLine,
       .title = "How much GPU memory was needed?",
       .subtitle = "The most that any one GPU held each day, in GB",
       .series = {{"Memory high-water (GB)", days.Values("gpu_telemetry.memory_high_water_gb")}},
       .half = true}));
  section.Add(
      days.Plot({.kind = ChartKind::kLine,
                 .title = "How much power did a GPU draw?",
                 .subtitle = "The mean of one GPU each day, in watts",
                 .series = {{"Mean power (W)", days.Values("gpu_telemetry.mean_power_watts")}},
                 .half = true}));
}

}  // namespace daybook::site
