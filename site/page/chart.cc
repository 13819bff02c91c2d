#include "site/page/chart.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include "site/page/table.h"

namespace daybook::page {
namespace {

constexpr std::array kKindNames = {"bar", "line", "step", "heatmap"};
constexpr std::array kUnitNames = {"number", "percent", "seconds", "bytes"};
constexpr std::array kToneNames = {"", "brand", "muted", "bad"};

const char* Flag(bool set) { return set ? "true" : ""; }

Value ValueAt(const Series& series, size_t row) {
  const Value value = row < series.values.size() ? series.values[row] : std::nullopt;
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::string Exact(Value value) { return value ? absl::StrFormat("%.15g", *value) : ""; }

size_t RowCount(const Chart& chart) {
  return chart.x.empty() ? chart.labels.size() : chart.x.size();
}

std::string MarkAt(const Chart& chart, size_t row) {
  return row < chart.marks.size() ? chart.marks[row] : "";
}

// What hatching means in this chart; empty where there is none.
std::string MarkLegend(const Chart& chart) {
  std::set<std::string> marks(chart.marks.begin(), chart.marks.end());
  marks.erase("");
  return absl::StrJoin(marks, " · ");
}

// The least and the greatest value; none for a chart without any.
std::pair<Value, Value> Extent(const Chart& chart) {
  Value least;
  Value greatest;
  for (const Series& series : chart.series) {
    for (size_t row = 0; row < RowCount(chart); ++row) {
      const Value value = ValueAt(series, row);
      if (value && (!least || value < least)) least = value;
      greatest = std::max(greatest, value);
    }
  }
  return {least, greatest};
}

// For each series, the name of its colour in the style sheet.
std::vector<std::string> Colors(const Chart& chart) {
  const auto automatic = std::ranges::count_if(
      chart.series, [](const auto& s) { return s.tone == Tone::kAuto && !s.dashed; });
  const bool all_dashed = std::ranges::all_of(chart.series, &Series::dashed);
  std::vector<std::string> colors;
  int next = 0;
  for (const Series& series : chart.series) {
    if (series.color > 0) {
      colors.push_back(absl::StrCat("series-", series.color));
    } else if (series.tone != Tone::kAuto) {
      colors.emplace_back(kToneNames[static_cast<size_t>(series.tone)]);
    } else if (series.dashed && !all_dashed) {
      colors.emplace_back("soft");
    } else if (automatic == 1 || chart.kind == ChartKind::kHeatmap) {
      colors.emplace_back("brand");
    } else {
      colors.push_back(absl::StrCat("series-", next++ % kPaletteSize + 1));
    }
  }
  return colors;
}

void RenderLegend(const Chart& chart, const std::vector<std::string>& colors, Html& html) {
  html.Open("ul", {{"class", "legend"}});
  if (chart.kind == ChartKind::kHeatmap) {
    const auto [least, greatest] = Extent(chart);
    html.Open("li").Text(Format(least, chart.unit)).Element("span", "", {{"class", "ramp"}});
    html.Text(Format(greatest, chart.unit)).Close();
  } else if (chart.series.size() > 1) {
    for (size_t i = 0; i < chart.series.size(); ++i) {
      if (std::ranges::none_of(chart.series[i].values, &Value::has_value)) continue;
      const char* key = chart.series[i].dashed          ? "key dashed"
                        : chart.kind == ChartKind::kBar ? "key"
                                                        : "key stroke";
      const std::string style = absl::StrCat("color:var(--", colors[i], ")");
      html.Open("li").Element("span", "", {{"class", key}, {"style", style}});
      html.Anchor(chart.series[i].name, chart.series[i].href).Close();
    }
  }
  if (const std::string marks = MarkLegend(chart); !marks.empty()) {
    html.Open("li").Element("span", "", {{"class", "key marked"}}).Text(marks).Close();
  }
  html.Close();
}

void RenderValueRow(const Chart& chart, size_t row, bool has_marks, Html& html) {
  const bool numeric = !chart.x.empty();
  const std::string mark = MarkAt(chart, row);
  html.Open("tr", {{"data-mark", mark}});
  html.Element("th",
               row < chart.labels.size() ? chart.labels[row] : Format(chart.x[row], chart.x_unit),
               {{"scope", "row"},
                {"data-value", numeric ? Exact(chart.x[row]) : ""},
                {"data-tick", row < chart.ticks.size() ? chart.ticks[row] : ""}});
  for (const Series& series : chart.series) {
    const Value value = ValueAt(series, row);
    html.Element("td", value ? Format(value, chart.unit) : "no data",
                 {{"data-value", Exact(value)}, {"class", value ? "" : "missing"}});
  }
  if (has_marks) html.Element("td", mark, {{"class", "words"}});
  html.Close();
}

void RenderValues(const Chart& chart, const std::vector<std::string>& colors, Html& html) {
  const bool has_marks = !MarkLegend(chart).empty();
  html.Open("details", {{"class", "values"}}).Element("summary", "Table");
  OpenScrollingBox(chart.title, html);
  html.Open("table").Open("thead").Open("tr");
  html.Element("th", chart.x_title.empty() ? "Label" : chart.x_title,
               {{"scope", "col"}, {"class", "words"}});
  for (size_t i = 0; i < chart.series.size(); ++i) {
    html.Element("th", chart.series[i].name,
                 {{"scope", "col"},
                  {"data-color", colors[i]},
                  {"data-dashed", Flag(chart.series[i].dashed)}});
  }
  if (has_marks) html.Element("th", "Note", {{"scope", "col"}, {"class", "words"}});
  html.Close().Close().Open("tbody");
  for (size_t row = 0; row < RowCount(chart); ++row) RenderValueRow(chart, row, has_marks, html);
  html.Close().Close().Close().Close();
}

}  // namespace

bool IsBlank(const Chart& chart) { return !Extent(chart).first; }

Sheet SheetOf(const Chart& chart) {
  Sheet sheet{.title = chart.title, .columns = {chart.x_title}};
  for (const Series& series : chart.series) sheet.columns.push_back(series.name);
  const bool has_marks = !MarkLegend(chart).empty();
  if (has_marks) sheet.columns.emplace_back("Note");
  for (size_t row = 0; row < RowCount(chart); ++row) {
    Cells& cells = sheet.rows.emplace_back();
    cells.push_back(chart.x.empty() ? Cell{chart.labels[row]}
                                    : Cell::Of(chart.x[row], chart.x_unit));
    for (const Series& series : chart.series) {
      cells.push_back({.exact = ValueAt(series, row), .unit = chart.unit});
    }
    if (has_marks) cells.push_back({MarkAt(chart, row)});
  }
  return sheet;
}

void RenderChart(const Chart& chart, const char* heading, const std::string& csv, Html& html) {
  html.Open("figure", {{"class", chart.half ? "chart half" : "chart"}});
  html.Open("figcaption").Element(heading, chart.title, {{"class", "question"}});
  html.Optional("p", chart.subtitle).Close();
  if (IsBlank(chart)) {
    html.Element("p", "No data to draw.", {{"class", "blank"}});
    RenderText(chart.note, chart.link, "note", html);
    html.Close();
    return;
  }

  const std::vector<std::string> colors = Colors(chart);
  html.Open("div", {{"class", "drawing"}});
  RenderLegend(chart, colors, html);
  html.Element(
      "div", "",
      {{"class", "plot"},
       {"data-kind", kKindNames[static_cast<size_t>(chart.kind)]},
       {"data-unit", kUnitNames[static_cast<size_t>(chart.unit)]},
       {"data-x-unit", chart.x.empty() ? "" : kUnitNames[static_cast<size_t>(chart.x_unit)]},
       {"data-x-title", chart.ticks.empty() ? chart.x_title : ""},
       {"data-stacked", Flag(chart.stacked)},
       {"data-log-x", Flag(chart.log_x)},
       {"data-log-y", Flag(chart.log_y)}});
  html.Close().Open("div");
  RenderText(chart.note, chart.link, "note", html);
  html.Open("div", {{"class", "offers"}});
  RenderValues(chart, colors, html);
  RenderCsvLink(chart.title, csv, html);
  html.Close().Close().Close();
}

}  // namespace daybook::page
