#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "joblog/job/job.h"
#include "site/data/dates.h"
#include "site/pages/headlines.h"
#include "site/pages/pages.h"
#include "site/pages/sizes.h"

namespace daybook::site {
namespace {

// `sizes` maps each of `classes` to its jobs.
Chart SizeChart(const Subject& subject, const Json& sizes,
                const std::vector<absl::string_view>& classes, const std::string& noun) {
  Chart chart{.title = absl::StrCat("How many ", noun, " do jobs take?"),
              .subtitle = "Jobs that started in the period",
              .x_title = Capitalized(noun) + " in the job",
              .series = {{"Jobs"}},
              .note = ThinDaysNote(subject.data, subject.period),
              .half = true};
  if (sizes.Members().empty()) return chart;
  for (const absl::string_view size : classes) {
    chart.labels.push_back(absl::StrReplaceAll(size, {{"-", "–"}}));
    chart.series[0].values.emplace_back(sizes.Member(size).Number().value_or(0));
  }
  const std::vector<Value>& jobs = chart.series[0].values;
  if (!(*std::ranges::max_element(jobs) > 0)) chart.series.clear();
  return chart;
}

// Where there are only hundredths of an hour, seconds would be made up.
Cell MeanWaitCell(const Json& bin) {
  const Value hours = bin.Number("mean_wait_hours");
  if (bin.Number("mean_wait_seconds") || !hours) {
    return Cell::Of(bin.Number("mean_wait_seconds"), Unit::kSeconds);
  }
  Cell cell = Cell::Of(*hours * kSecondsPerHour, Unit::kSeconds);
  cell.text = *hours < 0.015 ? "under 1 min" : "about " + Duration(60 * std::round(*hours * 60));
  return cell;
}

Table BinTable(const Published& data, const Json& month, const Binning& binning) {
  const bool two_digits = data.policy().HasMonthlyDetail();
  Table table{.title = absl::StrCat("How does it look by ", binning.noun, "s?"),
              .subtitle = absl::StrCat("Jobs that started in ", InWords(month.Text("month")),
                                       " and have ended"),
              .columns = {"Size", "Jobs", "Hours run", "Hours requested", "Share of request used",
                          "Mean wait"},
              .note = Sentences({"Requests count only jobs with a time limit.",
                                 two_digits ? "All but the jobs are rounded to two digits." : "",
                                 BinNote(data)})};
  for (const Json& bin : binning.BinsOf(month)) {
    Cell share = Cell::Of(bin.Number("request_used_share"), Unit::kPercent);
    if (two_digits) share.text = absl::StrReplaceAll(share.text, {{".0%", "%"}});
    table.cells.push_back({{binning.Name(bin)},
                           Bar(bin.Number("jobs")),
                           Cell::Of(bin.Number("used_hours")),
                           Cell::Of(bin.Number("requested_hours")),
                           share,
                           MeanWaitCell(bin)});
  }
  return table;
}

// A series for each size. Joined bins differ from month to month, so only their jobs are added.
std::vector<page::Series> BySize(const TimeAxis& months, const Binning& binning,
                                 absl::string_view path) {
  std::map<Value, page::Series> by_edge;
  for (size_t i = 0; i < months.rows().size(); ++i) {
    for (const Json& bin : binning.BinsOf(months.rows()[i])) {
      const bool joined = binning.IsJoined(bin);
      if (joined && path != "jobs") continue;
      page::Series& series = by_edge[joined ? std::nullopt : bin.Number("from")];
      const auto edge = std::find(binning.edges.begin(), binning.edges.end(), bin.Number("from"));
      series.name = joined ? "Joined sizes" : binning.Name(bin);
      series.tone = Tone::kMuted;
      series.color = joined ? 0 : static_cast<int>(edge - binning.edges.begin()) + 1;
      series.values.resize(months.rows().size());
      series.values[i] = Plus(series.values[i], bin.Number(path));
    }
  }
  std::vector<page::Series> all;
  all.reserve(by_edge.size());
  for (auto& entry : by_edge) all.push_back(std::move(entry.second));
  return all;
}

void AddTrends(const Published& data, const TimeAxis& months, const Binning& binning,
               Section& section) {
  section.Add(months.Plot({.title = "Is the mix of sizes changing?",
                           .subtitle = "Jobs each month",
                           .series = BySize(months, binning, "jobs"),
                           .stacked = true,
                           .note = BinNote(data)}));
  section.Add(months.Plot({.kind = ChartKind::kLine,
                           .title = "Which sizes waited longest?",
                           .subtitle = "Mean wait each month; log scale",
                           .unit = Unit::kSeconds,
                           .series = BySize(months, binning, "mean_wait_seconds"),
                           .log_y = true,
                           .half = true}));
  section.Add(months.Plot({.kind = ChartKind::kLine,
                           .title = "Are requests getting closer to use?",
                           .subtitle = "Run time as a share of the time limit, each month",
                           .unit = Unit::kPercent,
                           .series = BySize(months, binning, "request_used_share"),
                           .half = true}));
}

}  // namespace

Document WorkloadPage(const Subject& subject) {
  const auto& [data, names, period] = subject;
  Document document =
      PeriodDocument(data, period, "Workload", "What people requested, and what they used,");
  const TimeAxis steps = TimeAxis::Steps(data, period);
  const Headlines headlines = Headlines::Of(data, period);
  Section& jobs = headlines.AddTo(document.AddSection(), Tiles{{headlines.JobsTile()}});
  jobs.Add(steps.Plot({.title = "How many jobs were there?",
                       .subtitle = absl::StrCat("Jobs each ", steps.unit(),
                                                ", counted once, when they first started"),
                       .series = {{"Jobs", steps.Values("jobs.total")}},
                       .note = "A job that never started counts on the day that it ended."}));
  const Json counts = subject.rollup().At("jobs");
  const auto* one_gpu = kJobSizeNames.begin() + static_cast<size_t>(JobSize::k1);
  jobs.Add(SizeChart(subject, counts.At("by_cores"), {kCoreSizeNames.begin(), kCoreSizeNames.end()},
                     "cores"))
      .Add(SizeChart(subject, counts.At("by_size"), {one_gpu, kJobSizeNames.end()}, "GPUs"));

  const TimeAxis months = WorkloadMonths(data, period);
  const Json latest = months.Latest();
  const std::vector<Binning> binnings = BinningsOf(data, latest);
  Section& section = document.AddSection("Request against use");
  if (binnings.empty()) {
    const bool waits = !latest.present() && !period.settled && data.differencing();
    section.Add(Notice{waits
                           ? NotSettledText(data, "Figures by size are")
                           : absl::StrCat("There are no figures by size: the log has no sizes, or "
                                          "fewer than ",
                                          data.policy().k, " people ran each.")});
    return document;
  }
  for (const Binning& binning : binnings) section.Add(BinTable(data, latest, binning));
  if (months.ids().front() != latest.Text("month")) {
    AddTrends(data, months, binnings.front(), document.AddSection("Month by month"));
  }
  return document;
}

}  // namespace daybook::site
