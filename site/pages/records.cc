#include <array>
#include <string>

#include <absl/strings/str_cat.h>

#include "site/data/dates.h"
#include "site/pages/pages.h"
#include "site/pages/words.h"

namespace daybook::site {
namespace {

struct RecordKind {
  const char* metric;
  const char* label;
  const char* noun;
};

constexpr std::array<RecordKind, 8> kRecordKinds = {{
    {"busiest_day_cpu_hours", "Busiest day for CPUs", "CPU-hour"},
    {"busiest_day_gpu_hours", "Busiest day for GPUs", "GPU-hour"},
    {"most_jobs_in_a_day", "Most jobs in a day", "job"},
    {"most_users_in_a_day", "Most people in a day", nullptr},
    {"largest_job_gpus", "Most GPUs in a job", "GPU"},
    {"max_nodes_in_job", "Most nodes in a job", "node"},
    {"largest_job_gpu_hours", "Largest job", "GPU-hour"},
    {"longest_job_hours", "Longest job", "hour"},
}};

Tiles AllTimeTiles(const Published& data) {
  constexpr double kHoursOfYear = 8760;
  const Json records = data.File("records");
  Tiles tiles;
  for (const Resource resource : data.processors()) {
    const Value hours = records.Number(absl::StrCat("total_", kResourceTerms[resource].key));
    tiles.items.push_back({Hours(resource) + " allocated", Format(hours),
                           hours ? "or " + Count(*hours / kHoursOfYear, Kind(resource) + "-year")
                                 : "Not recorded for every day"});
  }
  tiles.items.push_back({"Jobs", Format(records.Number("total_jobs")),
                         "over " + Count(records.Number("days_observed"), "day")});
  tiles.items.push_back(
      {"People", Format(records.Number("researchers_all_time")), "have run at least one job"});
  return tiles;
}

Tiles RecordTiles(const Published& data) {
  Tiles tiles;
  for (const RecordKind& kind : kRecordKinds) {
    const Json entry = data.File("records").At("entries").Find("metric", kind.metric);
    const Value value = entry.Number("value");
    if (!(value > 0)) continue;
    const std::string noun = kind.noun    ? absl::StrCat(kind.noun, value == 1 ? "" : "s")
                             : value == 1 ? "person"
                                          : "people";
    tiles.items.push_back(
        {kind.label, Format(value), absl::StrCat(noun, ", on ", InWords(entry.Text("date")))});
  }
  return tiles;
}

// Bars are by the day, so that part of a year does not pass for a poor one.
Table YearTable(const Published& data) {
  Table table{.title = "How do the years compare?",
              .subtitle = "Hours allocated on an average day, and in all",
              .columns = {"Year"}};
  for (const Resource resource : data.processors()) {
    table.columns.insert(table.columns.end(), {Hours(resource) + " a day", Hours(resource)});
  }
  table.columns.insert(table.columns.end(), {"Jobs", "People"});
  for (const PagePeriod& year : data.periods().reporting_years()) {
    const SiteTotals totals = SiteTotals::Of(data, year);
    Cells cells = {{year.id, Dated(year, "index.html")}};
    if (totals.days < static_cast<double>(year.length())) {
      absl::StrAppend(&cells[0].text, " (", totals.days, " of ", year.length(), " days)");
    }
    for (const Resource resource : data.processors()) {
      const Value hours = totals.of[resource].allocated;
      cells.insert(cells.end(), {Bar(Share(hours, totals.days)), Cell::Of(hours)});
    }
    cells.insert(cells.end(), {Cell::Of(totals.jobs), Cell::Of(totals.people)});
    table.cells.push_back(cells);
  }
  return table;
}

}  // namespace

Document RecordsPage(const Subject& subject) {
  const Published& data = subject.data;
  Document document{.title = "Records",
                    .lead = absl::StrCat("Totals and highs of all that is on record: ",
                                         RangeText(data.first_day(), data.last_day()), ".")};
  document.AddSection().Add(AllTimeTiles(data)).Add(YearTable(data));
  document.AddSection("All-time highs").Add(RecordTiles(data));
  return document;
}

}  // namespace daybook::site
