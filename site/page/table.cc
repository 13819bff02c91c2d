#include "site/page/table.h"

#include <algorithm>
#include <map>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

namespace daybook::page {
namespace {

// For each column that has bars, the value that fills one.
using BarScales = std::map<size_t, double>;

BarScales ScalesOf(const Table& table, const std::vector<Cells>& rows) {
  BarScales scales;
  for (const Cells& row : rows) {
    for (size_t column = 0; column < row.size(); ++column) {
      if (!row[column].bar) continue;
      scales[column] =
          std::max({scales[column], row[column].exact.value_or(0), table.gauge ? 1.0 : 0.0});
    }
  }
  return scales;
}

void RenderRow(const Table& table, const Cells& row, const BarScales& scales, Html& html) {
  const bool has_bar = std::ranges::any_of(row, &Cell::bar);
  html.Open("tr", {{"class", !scales.empty() && !has_bar ? "remainder" : ""}});
  for (size_t column = 0; column < row.size(); ++column) {
    const Cell& cell = row[column];
    const auto scale = scales.find(column);
    const bool missing = column >= table.text_columns && cell.text.empty();
    if (column == 0) {
      html.Open("th", {{"scope", "row"}});
    } else if (column < table.text_columns) {
      html.Open("td", {{"class", "words"}});
    } else if (scale != scales.end()) {
      const double share =
          cell.bar && scale->second > 0 ? cell.exact.value_or(0) / scale->second : 0;
      html.Open("td", {{"class", cell.exact ? "bar" : "bar missing"},
                       {"style", absl::StrFormat("--share:%.4f", share)}});
    } else {
      html.Open("td", {{"class", missing ? "missing" : ""}});
    }
    html.Text(cell.at_least ? "≥ " : "").Anchor(missing ? "no data" : cell.text, cell.href).Close();
  }
  html.Close();
}

void RenderGrid(const Table& table, Html& html) {
  const std::vector<Cells> rows = SheetOf(table).rows;
  const BarScales scales = ScalesOf(table, rows);
  OpenScrollingBox(table.title, html);
  html.Open("table", {{"class", table.gauge ? "gauge" : scales.size() > 1 ? "two-bars" : ""}});
  html.Open("thead").Open("tr");
  for (size_t column = 0; column < table.columns.size(); ++column) {
    const char* style = column < table.text_columns ? "words"
                        : scales.contains(column)   ? "bar"
                                                    : "";
    html.Element("th", table.columns[column], {{"scope", "col"}, {"class", style}});
  }
  html.Close().Close().Open("tbody");
  for (const Cells& row : rows) RenderRow(table, row, scales, html);
  html.Close().Close().Close();
}

}  // namespace

bool IsBlank(const Table& table) { return table.rows.empty() && table.cells.empty(); }

Sheet SheetOf(const Table& table) {
  Sheet sheet{.title = table.title, .columns = table.columns};
  for (size_t row = 0; row < table.rows.size(); ++row) {
    Cells& cells = sheet.rows.emplace_back();
    for (const std::string& text : table.rows[row]) cells.push_back({text});
    if (row < table.bars.size() && table.bars[row] && table.text_columns < cells.size()) {
      cells[table.text_columns].exact = table.bars[row];
      cells[table.text_columns].bar = true;
    }
  }
  sheet.rows.insert(sheet.rows.end(), table.cells.begin(), table.cells.end());
  return sheet;
}

void RenderTable(const Table& table, const char* heading, const std::string& csv, Html& html) {
  html.Open("figure", {{"class", table.half ? "table half" : "table"}});
  html.Open("figcaption").Optional(heading, table.title, {{"class", "question"}});
  html.Optional("p", table.subtitle).Close().Open("div");
  if (IsBlank(table)) {
    html.Element("p", "Nothing to list.", {{"class", "blank"}});
  } else {
    RenderGrid(table, html);
  }
  RenderText(table.note, table.link, "note", html);
  RenderCsvLink(table.title, csv, html);
  html.Close().Close();
}

void OpenScrollingBox(const std::string& title, Html& html) {
  html.Open("div",
            {{"class", "scroll"}, {"tabindex", "0"}, {"role", "group"}, {"aria-label", title}});
}

void RenderText(const std::string& text, const Link& link, const char* style, Html& html) {
  if (text.empty() && link.text.empty()) return;
  html.Open("p", {{"class", style}}).Text(text);
  if (!link.text.empty()) html.Text(" ").Anchor(link.text, link.href);
  html.Close();
}

void RenderCsvLink(const std::string& title, const std::string& csv, Html& html) {
  if (csv.empty()) return;
  html.Element("a", "CSV",
               {{"class", "csv"},
                {"href", html.FromTop(csv)},
                {"aria-label", absl::StrCat("CSV: ", title)}});
}

}  // namespace daybook::page
