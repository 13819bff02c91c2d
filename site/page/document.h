// What a page of the site or an offline report says, as data. Every string is plain text, and is
// escaped when it is rendered.
//
//   Document report{.title = "Workload", .lead = "103,656 jobs"};
//   report.AddSection("Sizes").Add(Chart{.title = "How large are jobs?",
//                                        .labels = {"1", "2-4"},
//                                        .series = {{"Jobs", {1200, 300}}}});
//   RETURN_IF_ERROR(WriteReport(report, "report.html"));
#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "site/page/format.h"

namespace daybook::page {

// Every `href` is a path from the top of the site, or an http(s) URL.
struct Link {
  std::string text;
  std::string href;
};

struct Paragraph {
  std::string text;
  // Follows the text, if it has any of its own.
  Link link;
};

// Set apart from the text: a caveat, or why there is nothing to show.
struct Notice {
  std::string text;
  Link link;
};

struct Bullets {
  std::vector<std::string> items;
};

struct Code {
  std::string text;
};

struct Term {
  std::string name;
  std::string meaning;
  // Makes the name a link. It is never someone else's text.
  std::string href;
};

struct Terms {
  std::vector<Term> items;
};

// A headline figure. An empty `value` reads "No data".
struct Tile {
  std::string label;
  std::string value;
  std::string detail;
  // How it compares with an earlier period.
  std::string change;
  std::string href;
};

struct Tiles {
  std::vector<Tile> items;
};

struct Cell {
  static Cell Of(Value value, Unit unit = Unit::kNumber) {
    return {.text = Format(value, unit), .exact = value, .unit = unit};
  }

  std::string text;
  std::string href;
  // What a CSV file has in place of the text.
  Value exact;
  Unit unit = Unit::kNumber;
  // The truth may be more.
  bool at_least = false;
  // Draws `exact` as a bar. In a table with bars, a row without one is a remainder, set in grey.
  bool bar = false;
};
using Cells = std::vector<Cell>;

struct Table {
  std::string title;
  std::string subtitle;
  std::vector<std::string> columns;
  // Rows of plain text. Rows that need more than that are in `cells`, and follow these.
  std::vector<std::vector<std::string>> rows;
  std::vector<Cells> cells;
  // So many columns hold words; the rest hold figures, and are set to the right.
  size_t text_columns = 1;
  // If not empty, a length for each of `rows`, drawn as a bar after the text columns.
  std::vector<Value> bars;
  std::string note;
  Link link;
  // Takes half of a wide page.
  bool half = false;
  // The bars are shares of 1, and are drawn in tracks of that length.
  bool gauge = false;
};

inline constexpr int kPaletteSize = 12;

// kAuto is the site's colour for a lone series, and otherwise the next of the palette.
enum class Tone { kAuto, kBrand, kMuted, kBad };

struct Series {
  std::string name;
  // One for each label or x. A missing value is drawn as a gap.
  std::vector<Value> values;
  Tone tone = Tone::kAuto;
  // A dashed line, even on a bar chart: a limit, a target or a baseline.
  bool dashed = false;
  // From 1 to kPaletteSize, for a series that has a colour of its own.
  int color = 0;
  // Where its name in the legend leads.
  std::string href;
};

// In a heatmap each series is a row, from the top, and each label a column.
enum class ChartKind { kBar, kLine, kStep, kHeatmap };

// Comes with a table of its values, so keep it to some hundreds of points.
struct Chart {
  ChartKind kind = ChartKind::kBar;
  // The question that the chart answers.
  std::string title;
  // What the values are, with their unit.
  std::string subtitle;
  Unit unit = Unit::kNumber;
  // What the labels or x are. It heads the table's first column, and titles the axis unless there
  // are `ticks`.
  std::string x_title;
  // Either evenly spaced labels, or ascending numbers for a line or a step.
  std::vector<std::string> labels;
  std::vector<double> x;
  Unit x_unit = Unit::kNumber;
  std::vector<Series> series;
  bool stacked = false;
  // On a log axis, zero is drawn at the axis's low end, which then reads "≤".
  bool log_x = false;
  bool log_y = false;
  // If not empty, what the axis shows for each label; an empty one shows nothing.
  std::vector<std::string> ticks;
  // If not empty, why each label is hatched; an empty one is not.
  std::vector<std::string> marks;
  std::string note;
  Link link;
  bool half = false;
};

// A place that the site's script fills in from `json`.
struct Scripted {
  std::string name;
  std::string json;
};

using Block = std::variant<Paragraph, Notice, Bullets, Code, Terms, Tiles, Table, Chart, Scripted>;

struct Section {
  Section& Add(Block block) {
    blocks.push_back(std::move(block));
    return *this;
  }

  // May be empty.
  std::string title;
  std::vector<Block> blocks;
  // In print.
  bool starts_page = false;
};

struct Document {
  // The reference is good until the next call.
  Section& AddSection(std::string heading = "") {
    return sections.emplace_back(Section{.title = std::move(heading)});
  }

  std::string title;
  // A sentence or two under the title.
  std::string lead;
  std::vector<Section> sections;
};

}  // namespace daybook::page
