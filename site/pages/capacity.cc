#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>

#include "format/schema/resource_keys.h"
#include "site/data/dates.h"
#include "site/pages/charts.h"
#include "site/pages/headlines.h"
#include "site/pages/pages.h"
#include "site/pages/sections.h"

namespace daybook::site {
namespace {

// Some node of a large cluster is always down.
constexpr double kOutageShare = 0.1;

Table HoursTable(const Published& data, const SiteTotals& totals) {
  Table table{.title = "Where did the time go?",
              .subtitle = "Hours installed, and how they were spent",
              .columns = {"Resource", "Installed", "Allocated", "Idle", "Down",
                          "Allocated of available", "Allocated of installed", "Availability"}};
  bool any_reported = false;
  for (const Resource resource : data.resources()) {
    const ResourceTotals& hours = totals.of[resource];
    if (!hours.installed) continue;
    const bool reported = hours.days_from_sreport > 0;
    table.cells.push_back({{Hours(resource)},
                           Cell::Of(hours.installed),
                           Cell::Of(hours.measured),
                           Cell::Of(hours.idle),
                           reported ? Cell::Of(hours.down) : Cell{},
                           Cell::Of(hours.Utilization(), Unit::kPercent),
                           Cell::Of(hours.InstalledUtilization(), Unit::kPercent),
                           reported ? Cell::Of(hours.Availability(), Unit::kPercent) : Cell{}});
    table.note = Sentences({table.note, CapacityNote(totals, resource)});
    any_reported = any_reported || reported;
  }
  if (any_reported) {
    table.note =
        Sentences({"Down includes planned maintenance. Idle and down are Slurm’s own "
                   "figures, so the parts need not add up exactly.",
                   table.note});
  }
  return table;
}

Chart CapacityChart(const Published& data, const TimeAxis& days, Resource resource) {
  const auto capacity = [&](const char* key) {
    return days.Values(
        [&](const Json& day) { return day.At(KeysOf(resource).capacity).Number(key); });
  };
  const auto down = [resource](const Json& day) {
    const ResourceTotals hours = SiteTotals::OfDay(day).of[resource];
    return hours.days_from_sreport > 0 ? hours.down : std::nullopt;
  };
  page::Series allocated =
      ResourceSeries(data.resources(), resource, days.Values(KeysOf(resource).allocated));
  allocated.name = "Allocated";
  const auto overfull =
      static_cast<double>(std::ranges::count_if(days.rows(), [resource](const Json& day) {
        return SiteTotals::OfDay(day).of[resource].InstalledUtilization() > 1.001;
      }));
  return MarkedWithoutSreport(days, resource)
      .Plot({.title = absl::StrCat("Where did the ", Kind(resource), " time go?"),
             .subtitle = absl::StrCat(Hours(resource), " allocated, idle and down each day"),
             .series = {allocated,
                        {"Idle", capacity("idle"), Tone::kMuted},
                        {"Down", days.Values(down), Tone::kBad},
                        {"Installed", capacity("reported"), Tone::kAuto, true}},
             .stacked = true,
             .note = overfull == 0
                         ? ""
                         : absl::StrCat("On ", Count(overfull, "day"),
                                        " jobs held more than the capacity on record, so allocated "
                                        "and idle hours add up to more than it.")});
}

double ShareDown(const Published& data, const SiteTotals& day) {
  double share = 0;
  for (const Resource resource : data.processors()) {
    share = std::max(share, Share(day.of[resource].down, day.of[resource].installed).value_or(0));
  }
  return share;
}

void AddOutages(const Published& data, const PagePeriod& period, Section& section) {
  Table table{.title = "When were there outages?",
              .subtitle = "Days in a row on which a tenth or more of a resource was down",
              .columns = {"Days", "Down on the worst day"},
              .gauge = true};
  for (const Resource resource : data.processors())
    table.columns.push_back(Hours(resource) + " down");
  for (Date date = period.first; date <= period.last; ++date) {
    const Date first = date;
    SiteTotals outage;
    double worst = 0;
    for (; date <= period.last; ++date) {
      const SiteTotals day = SiteTotals::OfDay(data.Day(date));
      if (ShareDown(data, day) < kOutageShare) break;
      outage.Add(day);
      worst = std::max(worst, ShareDown(data, day));
    }
    if (outage.days == 0) continue;
    Cells cells = {{RangeText(first, date - 1)}, Bar(worst, Unit::kPercent)};
    for (const Resource resource : data.processors())
      cells.push_back(Cell::Of(outage.of[resource].down));
    table.cells.push_back(cells);
  }
  if (table.cells.empty()) {
    section.Add(
        Paragraph{"Slurm reports no day on which a tenth or more of the cluster was down."});
  }
  section.Add(table);
}

void AddCheck(const Published& data, const PagePeriod& period, Section& section) {
  const TimeAxis days = TimeAxis::Days(data, period);
  std::vector<std::string> findings;
  std::vector<Chart> charts;
  for (const Resource resource : data.resources()) {
    const Json check = data.Rollup(period).At(KeysOf(resource).reconciliation);
    const Value difference = check.Number("difference");
    if (!difference) continue;
    const Value theirs = check.Number("sreport_allocated");
    const Value share = Share(std::abs(*difference), theirs);
    findings.push_back(absl::StrCat(
        "It gives ", Amount(theirs, Hours(resource)), ", and ours are ",
        *difference == 0
            ? "the same"
            : absl::StrCat(Format(std::abs(*difference)), *difference > 0 ? " more" : " fewer",
                           share ? absl::StrCat(" (", Percent(share), ")") : ""),
        "."));
    const std::vector<Value> daily = days.Values([resource](const Json& day) {
      return day.At(KeysOf(resource).reconciliation).Number("difference");
    });
    if (std::ranges::all_of(daily, [](Value day) { return day.value_or(0) == 0; })) continue;
    charts.push_back(MarkedWithoutSreport(days, resource)
                         .Plot({.kind = ChartKind::kLine,
                                .title = absl::StrCat("When did our ", Hours(resource), " differ?"),
                                .subtitle = "Allocated each day: ours less sreport’s",
                                .series = {{"Difference", daily}},
                                .note = "sreport counts jobs inside a reservation differently.",
                                .half = true}));
  }
  if (findings.empty()) {
    section.Add(
        Notice{"Slurm’s own report (sreport) is not available for this period, so the "
               "hours could not be checked against it."});
    return;
  }
  section.Add(
      Paragraph{"The hours on this site are added up job by job, and checked against "
                "Slurm’s own report (sreport) on the days that it covers."});
  section.Add(page::Bullets{findings});
  for (const Chart& chart : charts) section.Add(chart);
}

}  // namespace

Document CapacityPage(const Subject& subject) {
  const auto& [data, names, period] = subject;
  Document document =
      PeriodDocument(data, period, "Capacity", "How much of the cluster was allocated");
  const Headlines headlines = Headlines::Of(data, period);
  const TimeAxis days = TimeAxis::Days(data, period);

  Tiles tiles;
  bool reported = false;
  for (const Resource resource : data.resources()) {
    const ResourceTotals& hours = headlines.totals.of[resource];
    if (!hours.installed || data.resources().size() == 1) {
      tiles.items.push_back(headlines.HoursTile(resource));
    }
    if (hours.installed) tiles.items.push_back(headlines.UtilizationTile(resource));
    reported = reported || hours.days_from_sreport > 0;
  }
  const Table table = HoursTable(data, headlines.totals);
  Section& section = headlines.AddTo(document.AddSection(), tiles).Add(table);
  if (table.cells.empty()) {
    section.Add(
        Notice{"The cluster’s capacity in this period is not on record, so there is no "
               "utilization to show."});
  }
  for (const Resource resource : data.resources()) {
    section.Add(headlines.totals.of[resource].installed ? CapacityChart(data, days, resource)
                                                        : HoursChart(data, days, resource));
  }
  if (reported) AddOutages(data, period, section);

  AddDemand(data, period, document.AddSection("Demand"));
  Section& use = document.AddSection("Allocated against used");
  AddCpuUse(data, period, use);
  if (data.Has(Resource::kGpu)) AddGpuUse(data, period, use);
  AddHardware(data, period, document.AddSection("Hardware"));
  AddCheck(data, period, document.AddSection("The check against Slurm"));
  return document;
}

}  // namespace daybook::site
