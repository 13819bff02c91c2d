// The table of published fields: every kind of file, with every key that it may have. Adding a key
// raises kFormatVersion, and its row says so with Since().
#pragma once

#include <array>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "format/schema/shape.h"

namespace daybook {

struct FileSchema {
  // Whether there is such a file for each month or year, and not just one.
  bool per_period() const { return path.find("YYYY") != std::string::npos; }

  // Such as "daily".
  std::string name;
  // Or a pattern, such as kDailyPattern.
  std::string path;
  std::string summary;
  JsonShape shape;
};

inline constexpr char kDailyPattern[] = "data/daily/YYYY-MM.json";
inline constexpr char kMonthlyPath[] = "data/rollups/monthly.json";
inline constexpr char kYearlyPath[] = "data/rollups/yearly.json";
inline constexpr char kReportingYearlyPath[] = "data/rollups/reporting-yearly.json";

// If these tables would make a rollup file too large, they are null in it, and its `rows_folder`
// names a folder that has one file of tables for each period.
inline constexpr std::array kRowTables = {"groups", "departments", "divisions"};
bool IsRowTable(absl::string_view key);
std::string RowsFolder(absl::string_view rollup_path);
std::string RowsPath(absl::string_view rollup_path, absl::string_view period);

// Those of all versions.
const std::vector<FileSchema>& FileSchemas();

// Null for a path that is not published.
const FileSchema* SchemaOfFile(absl::string_view path);

// The parts that files.cc puts together.
namespace shapes {

// The fields that one resource has in a day, or else in a month or a year.
std::vector<ShapeField> ResourceFields(Resource resource, bool day);
JsonShape Day();
// `name` is how the period is written: a month or a year.
JsonShape Rollup(const JsonShape& name);
// The fields that name such a period and hold its rows.
std::vector<ShapeField> RollupRows(const JsonShape& name);

// The `entries` of a table are NamedCounts.
JsonShape CountTable(std::vector<std::string> names, Binding entries);
JsonShape HourTable(Words label, Resource resource, Binding entries);
// Its `entries` are LabelWaits.
JsonShape WaitTable(Words label, Binding entries);
JsonShape Percentiles(int decimals);
JsonShape SampledWaits(int decimals);
std::vector<ShapeField> GroupNames();
// A list of rows, each of which starts with `fields`.
JsonShape Rows(std::vector<ShapeField> fields);
JsonShape DayRecords();
JsonShape CpuTime();
JsonShape Telemetry();
JsonShape StorageIo();

std::vector<FileSchema> UsageFiles();
std::vector<FileSchema> ClusterFiles();
std::vector<FileSchema> ReleaseFiles();

// An object of `generated` and `fields`.
JsonShape File(std::vector<ShapeField> fields);

}  // namespace shapes
}  // namespace daybook
