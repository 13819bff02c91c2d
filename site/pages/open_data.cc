#include <set>
#include <string>
#include <vector>

#include <absl/strings/match.h>

#include "format/release/paths.h"
#include "format/schema/files.h"
#include "site/data/dates.h"
#include "site/output/csv.h"
#include "site/pages/pages.h"
#include "site/pages/words.h"

namespace daybook::site {
namespace {

Table JsonTable(const Published& data) {
  Table table{.title = "Which files are there?",
              .columns = {"File", "Holds", "JSON Schema"},
              .text_columns = 3};
  std::set<std::string> present;
  for (const std::string& path : data.repository().paths())
    present.insert(SchemaOfFile(path)->path);
  for (const FileSchema& kind : FileSchemas()) {
    if (!present.contains(kind.path)) continue;
    const std::string link = kind.per_period() ? "" : kind.path;
    table.cells.push_back({{kind.path, link}, {kind.summary}, {"Schema", SchemaPath(kind)}});
  }
  return table;
}

Table DayTable(const Published& data) {
  Table table{.title = "Where are the days?",
              .subtitle = "A file for each month",
              .columns = {"Year"},
              .text_columns = 13};
  for (int month = 1; month <= 12; ++month)
    table.columns.push_back(DateText(Date(2000, month), "%b"));
  const std::vector<PagePeriod>& years = data.periods().calendar_years;
  for (auto year = years.rbegin(); year != years.rend(); ++year) {
    Cells& cells = table.cells.emplace_back(Cells{{year->id}});
    for (absl::CivilMonth month(year->start); Date(month) <= year->end; ++month) {
      const std::string id = absl::FormatCivilTime(month);
      cells.push_back(data.Rollup(id).present()
                          ? Cell{DateText(Date(month), "%b"), DailyPath(month)}
                          : Cell{"–"});
    }
  }
  return table;
}

}  // namespace

Document OpenDataPage(const Subject& subject) {
  const Published& data = subject.data;
  Document document{.title = "Open data",
                    .lead = "Every figure on this site comes from the files below."};

  page::Terms csv;
  for (const CsvFile& file : CsvFiles()) {
    if (absl::StrContains(file.path, "reporting-yearly") && data.periods().fiscal_years.empty())
      continue;
    csv.items.push_back({Path(file.path).filename().string(), file.summary, file.path});
  }
  document.AddSection("For spreadsheets")
      .Add(Paragraph{"An empty field is a missing figure, not zero. Shares run from 0 to 1. A name "
                     "that a spreadsheet would take for a formula has an apostrophe before it."})
      .Add(
          Paragraph{"Hours and jobs may be added up over days, months or clusters. People may not, "
                    "since one person counts in every period in which they ran; so a range of "
                    "months has no head count. Waits cannot be added or averaged either. For the "
                    "utilization of a range, add the hours and then divide, as is done in",
                    {"the report on any range of months.", kRangePath}})
      .Add(csv)
      .Add(Paragraph{"Every table and chart on the other pages has a CSV link of its own."});

  document.AddSection("For programs")
      .Add(
          Paragraph{"These are the published JSON files, byte for byte. A missing figure is null."})
      .Add(JsonTable(data))
      .Add(DayTable(data));
  return document;
}

}  // namespace daybook::site
