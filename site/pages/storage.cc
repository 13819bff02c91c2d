#include <string>

#include <absl/strings/str_cat.h>

#include "site/data/dates.h"
#include "site/data/time_axis.h"
#include "site/pages/pages.h"
#include "site/pages/words.h"

namespace daybook::site {
namespace {

constexpr double kTebibyte = 1024.0 * 1024 * 1024 * 1024;
// A day with less of it measured is marked.
constexpr double kWholeCoverage = 0.99;

// Sizes are published in hundredths of this unit, so no smaller one is used.
std::string Tebibytes(Value size) { return Amount(size, "TiB"); }

Value ShareUsed(const Json& space) {
  return Share(space.Number("used_tib"), space.Number("total_tib"));
}

Tile TrafficTile(const Json& io, const char* label, const std::string& direction) {
  const Value coverage = io.Number(direction + "_coverage");
  return {label, Format(io.Number(direction + "_bytes"), Unit::kBytes),
          !coverage ? "Not measured"
          : coverage == 1
              ? "over the whole period"
              : absl::StrCat("in the ", Percent(coverage), " of the period that was measured")};
}

Table FilesystemTable(const Json& storage) {
  Table table{.title = "How full is each file system?",
              .subtitle = "At the last update",
              .columns = {"File system", "Kind", "Share used", "Used (TiB)", "Size (TiB)"},
              .text_columns = 2,
              .gauge = true};
  for (const Json& system : storage.Items("filesystems")) {
    table.cells.push_back(
        {{system.Text("name")},
         {system.Text("kind")},
         Bar(Unrounded(system.Number("percent_used"), ShareUsed(system)), Unit::kPercent),
         Cell::Of(system.Number("used_tib")),
         Cell::Of(system.Number("total_tib"))});
  }
  return table;
}

void AddSpace(const Published& data, const PagePeriod& period, Section& section) {
  const Json storage = data.File("storage");
  const TimeAxis days = TimeAxis::Days(data, period).Over(storage.At("daily"), "date");
  const bool current = period.last == data.last_day() && storage.Flag("available");
  const Json latest = days.Latest();
  const Json shown = current ? storage : latest;
  if (!current && (period.last == data.last_day() || !latest.present())) {
    section.Add(SourceNotice(data, "storage", "The measuring of storage space"));
  }
  if (!shown.present()) return;

  const std::string when = current ? "at the last update" : "on " + InWords(latest.Text("date"));
  section.Add(Tiles{
      {{"Capacity", Tebibytes(shown.Number("total_tib")), when},
       {"In use", Tebibytes(shown.Number("used_tib")), when},
       {"Share in use", Percent(ShareUsed(shown)), "space that file systems share counts once"}}});
  const auto bytes = [&days](const char* key) {
    return days.Values([key](const Json& day) { return Times(day.Number(key), kTebibyte); });
  };
  if (latest.present()) {
    section.Add(days.Plot({.kind = ChartKind::kLine,
                           .title = "Is storage filling up?",
                           .subtitle = "Space in use each day, against capacity",
                           .unit = Unit::kBytes,
                           .series = {{"In use", bytes("used_tib")},
                                      {"Capacity", bytes("total_tib"), Tone::kAuto, true}}}));
  }
  if (current) section.Add(FilesystemTable(storage));
}

void AddTraffic(const Published& data, const PagePeriod& period, Section& section) {
  const Json io = data.Rollup(period).At("storage_io");
  if (!io.present()) {
    section.Add(SourceNotice(data, "storage_io", "The measuring of storage traffic"));
    return;
  }
  const TimeAxis days = TimeAxis::Days(data, period);
  const auto partial = [](const Json& day) {
    return day.Number("storage_io.read_coverage").value_or(1) < kWholeCoverage ||
           day.Number("storage_io.write_coverage").value_or(1) < kWholeCoverage;
  };
  section.Add(Tiles{{TrafficTile(io, "Read", "read"), TrafficTile(io, "Written", "write")}});
  section.Add(days.Marked("Only part of the day was measured", partial)
                  .Plot({.kind = ChartKind::kLine,
                         .title = "How much data moved?",
                         .subtitle = "Read from and written to storage each day",
                         .unit = Unit::kBytes,
                         .series = {{"Read", days.Values("storage_io.read_bytes")},
                                    {"Written", days.Values("storage_io.write_bytes")}}}));
}

}  // namespace

Document StoragePage(const Subject& subject) {
  const auto& [data, names, period] = subject;
  Document document =
      PeriodDocument(data, period, "Storage", "How much data the cluster held and moved");
  AddSpace(data, period, document.AddSection());
  AddTraffic(data, period, document.AddSection("Traffic"));
  return document;
}

}  // namespace daybook::site
