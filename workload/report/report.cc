#include <algorithm>
#include <numeric>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "common/base/text.h"
#include "workload/report/findings.h"

namespace daybook::workload {
namespace {

using page::Chart;
using page::ChartKind;
using page::Tone;
using page::Unit;
using Figures = Study;

// Of a running total with too many points, keeps the last in each 5% of the axis's value.
Chart Thinned(Chart chart) {
  constexpr size_t kMostPoints = 200;
  constexpr double kLeastRatio = 1.05;
  if (chart.x.size() <= kMostPoints) return chart;
  size_t kept = 0;
  double span_end = -1;
  for (size_t i = 0; i < chart.x.size(); ++i) {
    if (chart.x[i] > span_end) {
      span_end = chart.x[i] * kLeastRatio;
      ++kept;
    }
    chart.x[kept - 1] = chart.x[i];
    for (page::Series& series : chart.series) series.values[kept - 1] = series.values[i];
  }
  chart.x.resize(kept);
  for (page::Series& series : chart.series) series.values.resize(kept);
  chart.note = "Values within 5% of each other are drawn as one.";
  return chart;
}

template <typename Figure>
page::Series ByBin(const Figures& study, std::string name, Figure figure) {
  page::Series series{std::move(name)};
  for (const SizeBin& bin : study.bins) series.values.push_back(figure(bin));
  return series;
}

Chart BinChart(const Figures& study, std::string title, std::string subtitle, Unit unit) {
  Chart chart{.title = std::move(title),
              .subtitle = std::move(subtitle),
              .unit = unit,
              .x_title = SizeHeading(study),
              .half = true};
  for (const SizeBin& bin : study.bins) chart.labels.push_back(BinLabel(bin));
  return chart;
}

// `figure` takes the jobs of one size, and those of that size or less.
template <typename Figure>
page::Series BySize(const Figures& study, std::string name, Figure figure) {
  page::Series series{std::move(name)};
  JobSums so_far;
  for (const SizeFigures& size : study.sizes) {
    so_far.Merge(size.usage);
    series.values.push_back(figure(size.usage, so_far));
  }
  return series;
}

Chart SizeChart(const Figures& study, std::string title, std::string subtitle, Unit unit) {
  Chart chart{.kind = ChartKind::kStep,
              .title = std::move(title),
              .subtitle = std::move(subtitle),
              .unit = unit,
              .x_title = SizeHeading(study),
              .log_x = !study.sizes.empty() && study.sizes.front().size > 0,
              .half = true};
  for (const SizeFigures& size : study.sizes) chart.x.push_back(size.size);
  return chart;
}

// The commonest values of a chart's one series, as bars in ascending order.
Chart Commonest(Chart chart) {
  constexpr size_t kMostBars = 16;
  const std::vector<page::Value> counts = std::exchange(chart.series[0].values, {});
  const std::vector<double> x = std::exchange(chart.x, {});
  std::vector<size_t> order(x.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&counts](size_t a, size_t b) { return counts[a] > counts[b]; });
  if (order.size() > kMostBars) {
    order.resize(kMostBars);
    chart.note = absl::StrCat("The ", kMostBars, " commonest of ", Counted(x.size(), "value"), ".");
  }
  std::sort(order.begin(), order.end());
  for (const size_t i : order) {
    chart.labels.push_back(page::Format(x[i], chart.x_unit));
    chart.series[0].values.push_back(counts[i]);
  }
  chart.kind = ChartKind::kBar;
  chart.log_x = false;
  return chart;
}

page::Tiles HeadlineTiles(const Figures& study) {
  const JobSums& total = study.total;
  page::Tiles tiles{{
      {"Jobs", page::Format(total.jobs), absl::StrCat(Grouped(total.ran), " of them ran")},
      {"Hours of wall time used", page::Format(total.UsedHours()),
       total.with_request > 0 ? page::Format(total.RequestedHours()) + " requested" : ""},
      {"Request used", page::Format(total.RequestUsedShare(), Unit::kPercent), "By finished jobs"},
      {"Median wait", page::Format(study.wait.p50, Unit::kSeconds),
       study.wait.mean ? "Mean " + page::Format(study.wait.mean, Unit::kSeconds) : ""},
  }};
  if (total.with_energy > 0) {
    tiles.items.push_back({"Energy, kWh", page::Format(total.EnergyKwh()),
                           absl::StrCat("Logged for ", Counted(total.with_energy, "job"))});
  }
  return tiles;
}

void AddSizes(const Figures& study, page::Section& section) {
  if (study.sizes.empty()) {
    section.Add(page::Notice{"The log does not say how large its jobs are."});
    return;
  }
  Chart bins = BinChart(study, "How large are jobs?", "Jobs in each size bin", Unit::kNumber);
  bins.series = {ByBin(study, "Jobs", [](const auto& bin) { return bin.usage.jobs; })};
  bins.note = UnbinnedSentence(study);
  bins.half = false;
  Chart each = SizeChart(study, "Which sizes are the commonest?", "Jobs", Unit::kNumber);
  each.series = {
      BySize(study, "Jobs", [](const JobSums& own, const JobSums&) { return own.jobs; })};
  Chart share = SizeChart(study, "How many jobs are this size or smaller?",
                          "Cumulative share of jobs", Unit::kPercent);
  const auto sized = static_cast<double>(study.total.jobs - study.jobs_without_size);
  share.series = {BySize(study, "Jobs",
                         [sized](const JobSums&, const JobSums& all) { return all.jobs / sized; })};
  section.Add(bins).Add(Commonest(each)).Add(Thinned(share));
}

void AddRequests(const Figures& study, page::Section& section) {
  Chart each{.title = "Which time limits are requested most?",
             .subtitle = "Jobs",
             .x_title = "Requested time",
             .x_unit = Unit::kSeconds,
             .series = {{"Jobs"}},
             .log_x = true,
             .half = true};
  Chart share = each;
  share.kind = ChartKind::kStep;
  share.title = "How many jobs request this long or less?";
  share.subtitle = "Cumulative share of the jobs with a request";
  share.unit = Unit::kPercent;
  double so_far = 0;
  for (const RequestCount& request : study.requests) {
    so_far += request.jobs;
    each.x.push_back(request.seconds);
    each.series[0].values.emplace_back(request.jobs);
    share.series[0].values.emplace_back(so_far / study.total.with_request);
  }
  share.x = each.x;
  section.Add(Commonest(each)).Add(Thinned(share));
  if (study.sizes.empty()) return;

  Chart mean =
      BinChart(study, "Do larger jobs request more time?", "Mean requested time", Unit::kSeconds);
  mean.series = {ByBin(study, "Mean request", [](const auto& bin) -> page::Value {
    const page::Value hours = bin.usage.MeanRequestedHours();
    return hours ? page::Value(*hours * kSecondsPerHour) : hours;
  })};
  if (study.bins.front().limit_seconds) {
    mean.series.push_back(ByBin(study, "Limit", [](const auto& bin) { return bin.limit_seconds; }));
    mean.series.back().dashed = true;
  }
  Chart used = BinChart(study, "How much of the request is used?",
                        "Hours used over hours requested, of finished jobs", Unit::kPercent);
  used.series = {
      ByBin(study, "Used", [](const auto& bin) { return bin.usage.RequestUsedShare(); })};
  section.Add(mean).Add(used);
}

void AddHours(const Figures& study, page::Section& section) {
  Chart hours =
      SizeChart(study, "Which sizes take the hours?",
                "Hours of wall time, summed over jobs of this size or less", Unit::kNumber);
  hours.half = false;
  hours.series = {
      BySize(study, "Used", [](const JobSums&, const JobSums& all) { return all.UsedHours(); })};
  if (study.total.with_request > 0) {
    hours.series.push_back(BySize(study, "Requested", [](const JobSums&, const JobSums& all) {
      return all.RequestedHours();
    }));
  }
  if (!study.sizes.empty()) section.Add(Thinned(hours));
  section.Add(RequestTable(study));
}

void AddWaits(const Figures& study, page::Section& section) {
  constexpr size_t kMostQueues = 60;
  Chart waits = BinChart(study, "Who waits?", "Time from submission to start", Unit::kSeconds);
  waits.half = false;
  waits.series = {ByBin(study, "Median", [](const auto& bin) { return bin.wait.p50; }),
                  ByBin(study, "Mean", [](const auto& bin) { return bin.wait.mean; }),
                  ByBin(study, "90th percentile", [](const auto& bin) { return bin.wait.p90; })};
  if (!study.bins.empty()) section.Add(waits);
  section.Add(BinWaitTable(study));
  if (!study.queues.empty()) section.Add(QueueWaitTable(study, kMostQueues));
}

Chart ArrivalChart(const Figures& study, const Arrivals& arrivals) {
  Chart chart{.kind = ChartKind::kHeatmap,
              .title = "When are jobs submitted?",
              .subtitle = "Jobs, by weekday and hour in " + study.calendar.name(),
              .x_title = "Hour"};
  for (int hour = 0; hour < 24; ++hour) chart.labels.push_back(absl::StrFormat("%02d", hour));
  for (size_t day = 0; day < arrivals.size(); ++day) {
    chart.series.push_back({std::string(kWeekdayNames[day].substr(0, 3)),
                            {arrivals[day].begin(), arrivals[day].end()}});
  }
  return chart;
}

void AddLoad(const Figures& study, page::Section& section) {
  const Load& load = study.load;
  if (load.steps.empty()) return;
  Chart allocated{.kind = ChartKind::kLine,
                  .title = "How much is allocated?",
                  .subtitle = absl::StrCat(
                      SizeHeading(study), " allocated, summed over jobs; mean of each ", load.step),
                  .x_title = "From",
                  .series = {{"Allocated"}}};
  page::Series waiting{"Waiting"};
  const std::optional<SparseEnds>& ends = study.sparse_ends;
  for (const LoadStep& step : load.steps) {
    std::string& label = allocated.labels.emplace_back(DayLabel(study, step.start));
    if (load.step == "hour") {
      label += absl::FormatTime(" %H:%M", absl::FromUnixSeconds(step.start), study.calendar.zone());
    }
    allocated.series[0].values.emplace_back(step.in_use);
    waiting.values.emplace_back(step.waiting_jobs);
    if (ends) {
      const bool sparse = step.start < ends->steady_from || step.start >= ends->steady_until;
      allocated.marks.emplace_back(sparse ? "Sparse ends of the log" : "");
    }
  }
  Chart queue = allocated;
  queue.title = "How long is the queue?";
  queue.subtitle = absl::StrCat("Jobs waiting; mean of each ", load.step);
  queue.series = {waiting};
  if (study.unit == SizeUnit::kNodes) {
    allocated.note = "A node that several jobs share counts once for each.";
  }
  if (!study.sizes.empty()) section.Add(allocated);
  section.Add(queue);
}

void AddFigures(const Figures& study, page::Document& report) {
  AddSizes(study, report.AddSection("Sizes"));
  page::Section& requests = report.AddSection("Request and use");
  if (study.requests.empty()) {
    requests.Add(page::Notice{"The log has no requested times. --queue-limits can stand in."});
  } else {
    AddRequests(study, requests);
  }
  AddHours(study, requests);
  if (const page::Table table = EfficiencyTable(study); !table.rows.empty()) requests.Add(table);
  AddWaits(study, report.AddSection("Waits"));
  page::Section& times = report.AddSection("Arrivals and load");
  if (study.arrivals) {
    times.Add(ArrivalChart(study, *study.arrivals));
  } else {
    times.Add(page::Notice{"The log has no dates, so its hours and weekdays are not known."});
  }
  AddLoad(study, times);
  if (HasOutcomes(study)) report.AddSection("Outcomes").Add(OutcomeTable(study));
}

}  // namespace

page::Document WorkloadReport(const WorkloadFindings& findings) {
  const Figures& study = findings.study;
  page::Document report{.title = "Workload study",
                        .lead = absl::StrCat(findings.file_name, ": ", WorkloadHeadline(findings))};
  report.AddSection()
      .Add(page::Notice{
          "This report has not passed the privacy gate. It names no person or account, but a "
          "figure "
          "may rest on one person's jobs, and queues have the names that the log gives them. Check "
          "it before you share it."})
      .Add(HeadlineTiles(study));
  if (study.total.jobs > 0) AddFigures(study, report);
  page::Section& log = report.AddSection("The log");
  log.Add(AccountTable(findings)).Add(CheckTable(study));
  if (study.sparse_ends) log.Add(page::Paragraph{SparseEndsSentence(study)});
  return report;
}

}  // namespace daybook::workload
