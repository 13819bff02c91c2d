#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "site/data/dates.h"
#include "site/pages/charts.h"
#include "site/pages/headlines.h"
#include "site/pages/pages.h"
#include "site/pages/sections.h"
#include "site/pages/sizes.h"

namespace daybook::site {
namespace {

constexpr int kPredictionMonths = 24;

Tile PercentileTile(const Json& waits, const std::string& percentile, const char* share) {
  const Value wait = waits.Number("p" + percentile);
  return {percentile + "th percentile", Duration(wait),
          !wait ? "No waits are published"
                : absl::StrCat(share, " jobs started within this time",
                               waits.Flag("approximate") ? " (approximate)" : "")};
}

Table WaitTable(std::string title, std::string subtitle, std::string heading, std::string note) {
  return {.title = std::move(title),
          .subtitle = std::move(subtitle),
          .columns = {std::move(heading), "Median", "90th percentile"},
          .note = std::move(note),
          .half = true};
}

void AddWaits(const std::string& name, const Json& waits, Table& table) {
  if (!waits.Number("p50")) return;
  table.cells.push_back({{name},
                         Cell::Of(waits.Number("p50"), Unit::kSeconds),
                         Cell::Of(waits.Number("p90"), Unit::kSeconds)});
}

// Percentiles cannot be added up, so a year without its own shows those of its latest month.
Table PartitionTable(const Published& data, const PagePeriod& period) {
  constexpr char kKey[] = "wait_seconds_by_partition";
  const TimeAxis months = TimeAxis::Months(data, period.first, period.last);
  Json source = data.Rollup(period);
  for (auto month = months.rows().rbegin();
       month != months.rows().rend() && source.Members(kKey).empty(); ++month) {
    source = *month;
  }
  Table table = WaitTable("Which partitions had the longest waits?",
                          "Jobs that started in " + InWords(source.Text("period")), "Partition",
                          source.Text("period") == period.id ? ThroughNote(data, period) : "");
  for (const auto& [label, waits] : source.Members(kKey))
    AddWaits(LabelName(data, label), waits, table);
  std::ranges::stable_sort(table.cells, std::greater(),
                           [](const Cells& row) { return row[1].exact; });
  return table;
}

void AddWaitTables(const Published& data, const PagePeriod& period, Section& section) {
  const Json rollup = data.Rollup(period);
  section.Add(PartitionTable(data, period));

  const Json month = WorkloadMonths(data, period).Latest();
  for (const Binning& binning : BinningsOf(data, month)) {
    Table sizes =
        WaitTable(absl::StrCat("Do jobs of more ", binning.noun, "s wait longer?"),
                  "Jobs that started in " + InWords(month.Text("month")), "Size", BinNote(data));
    for (const Json& bin : binning.BinsOf(month))
      AddWaits(binning.Name(bin), bin.At("wait_seconds"), sizes);
    section.Add(sizes);
  }

  if (!rollup.Number("eligible_wait_seconds_pooled.p50")) return;
  Table counted =
      WaitTable("Does it matter how waits are counted?", "Over the whole period", "Counted from",
                "A job that is held, or waits for another, is not yet eligible to start.");
  AddWaits("Submission", rollup.At("wait_seconds_pooled"), counted);
  AddWaits("Becoming eligible", rollup.At("eligible_wait_seconds_pooled"), counted);
  section.Add(counted);
}

void AddPredictor(const Published& data, const PagePeriod& period, Section& section) {
  const Json file = data.File("prediction");
  const TimeAxis months =
      TimeAxis::History(data, period, kPredictionMonths).Over(file.At("months"), "month");
  const Json latest = months.Latest();
  if (!latest.present()) {
    section.Add(SourceNotice(data, "prediction", "The wait predictor"));
    return;
  }
  const std::string when = absl::StrCat("in ", InWords(latest.Text("month")));
  const Value confidence = file.Number("confidence");
  section.Add(Paragraph{
      "Before submitting, people on the cluster can ask “daybook predict” for a job’s likely "
      "wait and an upper bound. This is how it did on later jobs that it had not seen."});
  section.Add(Tiles{{
      {"Bounds that held", Percent(latest.Number("bound_held_share")),
       absl::StrCat("of ", Count(latest.Number("predictions"), "prediction"), " ", when,
                    confidence ? absl::StrCat("; the aim is ", Percent(confidence)) : "")},
      {"Mean error", Duration(Times(latest.Number("wait_mae_hours"), kSecondsPerHour)),
       "of the predicted wait " + when},
      {"Mean error of a simple guess",
       Duration(Times(latest.Number("baseline_wait_mae_hours"), kSecondsPerHour)),
       "the partition’s recent median wait"},
  }});
  const auto seconds = [&months](const char* key) {
    return months.Values(
        [key](const Json& month) { return Times(month.Number(key), kSecondsPerHour); });
  };
  section.Add(months.Plot(
      {.kind = ChartKind::kLine,
       .title = "How often did its bounds hold?",
       .subtitle = "Share of each month’s jobs that started within the bound",
       .unit = Unit::kPercent,
       .series = {{"Held", months.Values("bound_held_share")},
                  {"Aim", std::vector<Value>(months.ids().size(), confidence), Tone::kAuto, true}},
       .half = true}));
  section.Add(
      months.Plot({.title = "Does it beat a simple guess?",
                   .subtitle = "Mean absolute error of the predicted wait; lower is better",
                   .unit = Unit::kSeconds,
                   .series = {{"Predictor", seconds("wait_mae_hours")},
                              {"Recent median", seconds("baseline_wait_mae_hours"), Tone::kMuted}},
                   .half = true}));
}

}  // namespace

Document ResponsivenessPage(const Subject& subject) {
  const auto& [data, names, period] = subject;
  Document document =
      PeriodDocument(data, period, "Responsiveness", "How long jobs waited, and how they ended,");
  const Json waits = WaitsOf(subject.rollup());
  Chart chart = WaitChart(data, TimeAxis::Steps(data, period));
  chart.half = false;
  chart.note = ThinDaysNote(data, period);
  const Headlines headlines = Headlines::Of(data, period);
  Section& section = document.AddSection();
  headlines
      .AddTo(section,
             Tiles{{headlines.MedianWaitTile(),
                    PercentileTile(waits, "90", "9 in 10"),
                    PercentileTile(waits, "99", "99 in 100"),
                    {"Success rate", Percent(SuccessRate(subject.rollup())),
                     "of the jobs that ended were completed; cancelled jobs count against it"}}})
      .Add(chart);
  if (!data.DetailThrough(period)) {
    section.Add(Notice{NotSettledText(data, "Waits by partition and by size are")});
  }
  AddWaitTables(data, period, section);
  section.Add(OutcomeTable(data, period));
  AddPredictor(data, period, document.AddSection("The predictor’s track record"));
  return document;
}

}  // namespace daybook::site
