#include "site/pages/charts.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>

#include "format/schema/resource_keys.h"

namespace daybook::site {

page::Series ResourceSeries(const std::vector<Resource>& resources, Resource resource,
                            std::vector<Value> values) {
  const auto place = std::ranges::find(resources, resource) - resources.begin();
  return {.name = Hours(resource),
          .values = std::move(values),
          .tone = Tone::kBrand,
          .color = place == 0 ? 0 : static_cast<int>(place) + 1};
}

Chart HoursChart(const Published& data, const TimeAxis& line, Resource resource) {
  return line.Plot({.title = absl::StrCat("How much ", Kind(resource), " time was delivered?"),
                    .subtitle = absl::StrCat(Hours(resource), " allocated each ", line.unit()),
                    .series = {ResourceSeries(data.resources(), resource,
                                              line.Values(KeysOf(resource).allocated))},
                    .half = true});
}

Chart UtilizationChart(const Published& data, const TimeAxis& line) {
  Chart chart{.kind = ChartKind::kLine,
              .title = "How full was the cluster?",
              .subtitle = absl::StrCat("Share of the available time allocated each ", line.unit()),
              .unit = Unit::kPercent,
              .half = true};
  TimeAxis marked = line;
  for (const Resource resource : data.processors()) {
    const std::vector<Value> shares = line.Values(
        [&](const Json& row) { return SiteTotals::OfStep(data, row).of[resource].Utilization(); });
    if (std::ranges::none_of(shares, &Value::has_value)) continue;
    chart.series.push_back(ResourceSeries(data.resources(), resource, shares));
    chart.series.back().name = std::string(kResourceTerms[resource].noun);
    marked = MarkedWithoutSreport(marked, resource);
  }
  if (chart.series.size() == 1) absl::StrAppend(&chart.subtitle, ", for ", chart.series[0].name);
  return marked.Plot(std::move(chart));
}

Chart WaitChart(const Published& data, const TimeAxis& line) {
  const auto waits = [&line](const char* percentile) {
    return line.Values([percentile](const Json& row) { return WaitsOf(row).Number(percentile); });
  };
  const bool approximate = std::ranges::any_of(line.rows(), [](const Json& row) {
    return WaitsOf(row).Flag("approximate") && WaitsOf(row).Number("p50");
  });
  return line
      .Marked(absl::StrCat("Fewer than ", data.policy().k, " people"),
              [](const Json& row) { return row.Flag("totals_only"); })
      .Plot(
          {.kind = ChartKind::kLine,
           .title = "How long did jobs wait?",
           .subtitle = absl::StrCat(approximate ? "Approximate time" : "Time",
                                    " from submission to start, each ", line.unit(), "; log scale"),
           .unit = Unit::kSeconds,
           .series = {{"Median", waits("p50")},
                      {"90th percentile", waits("p90")},
                      {"99th percentile", waits("p99")}},
           .log_y = true,
           .half = true});
}

TimeAxis MarkedWithoutSreport(const TimeAxis& line, Resource resource) {
  const auto reported = [resource](const Json& day) {
    return day.At(KeysOf(resource).utilization).Flag("from_sreport");
  };
  if (std::ranges::none_of(line.rows(), reported)) return line;
  return line.Marked("Day without sreport", [&](const Json& day) { return !reported(day); });
}

}  // namespace daybook::site
