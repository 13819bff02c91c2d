#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "format/schema/resource_keys.h"
#include "site/pages/groups.h"
#include "site/pages/sections.h"

namespace daybook::site {
namespace {

constexpr size_t kHoursOfDay = 24;
constexpr std::array kWeekdays = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};

// For each hour from Monday 00:00, the hours allocated in it, and how often it came.
struct Week {
  void Add(Date date, size_t hour, double hours) {
    const size_t place = static_cast<size_t>(absl::GetWeekday(date)) * kHoursOfDay + hour;
    sums[place] += hours;
    ++counts[place];
  }

  std::array<double, kWeekdays.size() * kHoursOfDay> sums{};
  std::array<double, kWeekdays.size() * kHoursOfDay> counts{};
};

// A month's week is in percents of its own busiest hour, so it is scaled to the month's hours.
void AddMonth(const Published& data, const PagePeriod& month, Resource resource, Week& week) {
  const std::vector<Json> percents = data.Rollup(month).Items(KeysOf(resource).week);
  Week own;
  for (Date date = month.first; date <= month.last; ++date) {
    const std::vector<Json> hourly = data.Day(date).Items(KeysOf(resource).hourly);
    const size_t weekday = static_cast<size_t>(absl::GetWeekday(date));
    for (size_t hour = 0; hour < kHoursOfDay && data.Day(date).present(); ++hour) {
      if (percents.size() == week.sums.size()) {
        own.Add(date, hour, percents[weekday * kHoursOfDay + hour].Number().value_or(0));
      } else if (hourly.size() == kHoursOfDay) {
        week.Add(date, hour, hourly[hour].Number().value_or(0));
      }
    }
  }
  const Value scale = Share(data.Rollup(month).Number(KeysOf(resource).allocated),
                            std::accumulate(own.sums.begin(), own.sums.end(), 0.0));
  for (size_t place = 0; scale && place < week.sums.size(); ++place) {
    week.sums[place] += own.sums[place] * *scale;
    week.counts[place] += own.counts[place];
  }
}

Chart WeekChart(const Published& data, const PagePeriod& period, Resource resource) {
  Week week;
  for (const PagePeriod& month : data.periods().months) {
    if (period.start <= month.start && month.start <= period.end)
      AddMonth(data, month, resource, week);
  }
  Value busiest;
  for (size_t place = 0; place < week.sums.size(); ++place) {
    busiest = std::max(busiest, Share(week.sums[place], week.counts[place]));
  }
  Chart chart{.kind = ChartKind::kHeatmap,
              .title = absl::StrCat("When in the week are the ", kResourceTerms[resource].noun,
                                    " busiest?"),
              .subtitle = absl::StrCat("Mean allocation in each hour, as a share of the busiest "
                                       "hour’s; ",
                                       data.policy().timezone, " time"),
              .unit = Unit::kPercent,
              .x_title = "Hour",
              .note = ThroughNote(data, period),
              .half = true};
  for (size_t hour = 0; hour < kHoursOfDay; ++hour) {
    chart.labels.push_back(absl::StrFormat("%02d:00", hour));
  }
  chart.ticks = chart.labels;
  for (size_t weekday = 0; weekday < kWeekdays.size(); ++weekday) {
    if (week.counts[weekday * kHoursOfDay] == 0) continue;
    page::Series& row = chart.series.emplace_back(page::Series{kWeekdays[weekday]});
    for (size_t place = weekday * kHoursOfDay; row.values.size() < kHoursOfDay; ++place) {
      row.values.push_back(Share(Share(week.sums[place], week.counts[place]), busiest));
    }
  }
  return chart;
}

// `hours` maps a label to its hours. Shares are of the table, which may end before the period does.
Table LabelTable(const Published& data, const PagePeriod& period, Resource resource,
                 const Json& hours, const std::string& heading, const std::string& by) {
  Table table{.title = absl::StrCat(Capitalized(Kind(resource)), " time by ", by),
              .columns = {heading, Hours(resource), "Share"},
              .half = true};
  if (data.policy().HasMonthlyDetail()) {
    table.subtitle = "Rounded to whole percents of each month’s total";
  }
  Value total;
  for (const auto& label : hours.Members()) total = Plus(total, label.second.Number());
  if (!(total > 0)) return table;
  bool has_other = false;
  for (const auto& [label, amount] : hours.Members()) {
    table.cells.push_back({{heading == "Model" ? data.ModelName(label) : LabelName(data, label)},
                           Bar(amount.Number()),
                           ShareCell(amount.Number(), total)});
    has_other = has_other || label == "other";
  }
  table.note = Sentences(
      {ThroughNote(data, period), has_other ? OtherSentence(data.policy().fallback.name) : ""});
  if (has_other) table.link = RulesLink();
  return table;
}

}  // namespace

std::string LabelName(const Published& data, const std::string& label) {
  return label == "other" ? data.policy().fallback.name : label;
}

void AddDemand(const Published& data, const PagePeriod& period, Section& section) {
  if (!data.DetailThrough(period)) {
    section.Add(Notice{NotSettledText(data, "The week by hour, and the hours by partition, are")});
    return;
  }
  for (const Resource resource : data.processors()) section.Add(WeekChart(data, period, resource));
  const Json rollup = data.Rollup(period);
  for (const Resource resource : data.resources()) {
    const auto& keys = KeysOf(resource);
    section
        .Add(LabelTable(data, period, resource, rollup.At(keys.by_partition), "Partition",
                        "partition"))
        .Add(LabelTable(data, period, resource, rollup.At(keys.by_qos), "QOS", "service level"));
  }
  section.Add(
      LabelTable(data, period, Resource::kGpu, rollup.At("gpu_hours_by_model"), "Model", "model"));
}

}  // namespace daybook::site
