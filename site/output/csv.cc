#include "site/output/csv.h"

#include <array>
#include <cmath>
#include <map>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "common/base/shown.h"
#include "format/schema/files.h"

namespace daybook::site {
namespace {

using Fields = std::vector<std::string>;

constexpr char kByteOrderMark[] = "\xEF\xBB\xBF";
constexpr std::array kUnitHeadings = {"", " (0 to 1)", " (seconds)", " (bytes)"};

// A column for each plain field of the items of a published list, named for the field's path.
Fields Columns(const JsonShape& list) {
  Fields columns;
  VisitFields(*list.item, kFormatVersion,
              [&columns](const std::string& path, const JsonShape& field) {
                if (!field.item) columns.push_back(path);
              });
  return columns;
}

const JsonShape& PeriodList() { return *SchemaOfFile(kMonthlyPath)->shape.Find("periods"); }

std::vector<Json> Periods(const Repository& data, absl::string_view granularity) {
  return data.Periods(absl::StrCat("rollups/", granularity));
}

std::string Field(const Json& value) {
  if (!value.present()) return "";
  if (const auto number = value.Number()) {
    // Byte counts pass 15 digits.
    return *number == std::floor(*number) ? absl::StrFormat("%.0f", *number)
                                          : absl::StrFormat("%.15g", *number);
  }
  if (const std::string text = value.Text(); !text.empty()) return CsvText(text);
  return value.Flag() ? "true" : "false";
}

void AppendLine(const Fields& fields, std::string& text) {
  absl::StrAppend(&text, absl::StrJoin(fields, ","), "\r\n");
}

std::string Header(Fields columns) {
  for (std::string& column : columns) column = absl::StrReplaceAll(column, {{".", "_"}});
  std::string text = kByteOrderMark;
  AppendLine(columns, text);
  return text;
}

std::string Rows(const Fields& columns, const std::vector<Json>& rows) {
  std::string text = Header(columns);
  for (const Json& row : rows) {
    Fields fields;
    for (const std::string& column : columns) fields.push_back(Field(row.At(column)));
    AppendLine(fields, text);
  }
  return text;
}

std::string DayRows(const Repository& data) {
  std::vector<Json> days;
  days.reserve(data.days().size());
  for (const auto& day : data.days()) days.push_back(day.second);
  return Rows(Columns(*SchemaOfFile(DailyPath({}))->shape.Find("days")), days);
}

std::string PeriodRows(const Repository& data, absl::string_view granularity) {
  return Rows(Columns(PeriodList()), Periods(data, granularity));
}

// The rows of format 1 do not say for each measure whether it is whole.
bool IsAtLeast(const Json& row, const Policy& policy) {
  if (policy.format_version == 1) {
    return policy.protection == Protection::kDifferencing &&
           row.Text("name") != policy.fallback.name;
  }
  const auto in_part = [&row](const std::string& key) {
    return row.At(key).present() && !row.Flag(key + "_whole");
  };
  return in_part("gpu_hours") || in_part("cpu_hours") || in_part("jobs");
}

std::string TableRows(const Repository& data, absl::string_view table,
                      absl::string_view granularity) {
  const Fields columns = Columns(*PeriodList().item->Find(table));
  Fields header = {"period"};
  header.insert(header.end(), columns.begin(), columns.end());
  header.emplace_back("at_least");
  std::string text = Header(header);
  for (const Json& period : Periods(data, granularity)) {
    for (const Json& row : period.Items(table)) {
      Fields fields = {period.Text("period")};
      for (const std::string& column : columns) fields.push_back(Field(row.At(column)));
      fields.emplace_back(IsAtLeast(row, data.policy()) ? "true" : "false");
      AppendLine(fields, text);
    }
  }
  return text;
}

std::string LabelRows(const Repository& data) {
  Fields header = {"period", "by", "label"};
  for (const Resource resource : kResources) header.emplace_back(kResourceTerms[resource].key);
  std::string text = Header(header);
  for (const Json& period : Periods(data, "monthly")) {
    for (const char* by : {"model", "partition", "qos"}) {
      std::map<std::string, ByResource<std::string>> labels;
      for (const Resource resource : kResources) {
        for (const auto& [label, hours] :
             period.Members(absl::StrCat(kResourceTerms[resource].key, "_by_", by))) {
          labels[label][resource] = Field(hours);
        }
      }
      for (const auto& [label, hours] : labels) {
        Fields fields = {period.Text("period"), by, CsvText(label)};
        fields.insert(fields.end(), hours.begin(), hours.end());
        AppendLine(fields, text);
      }
    }
  }
  return text;
}

// Sums and shares have digits that no published figure has, so these are cut off.
std::string Digits(double value) {
  std::string text = absl::StrFormat("%.6f", value);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

}  // namespace

std::string SheetCsv(const page::Sheet& sheet) {
  std::vector<Fields> lines(sheet.rows.size() + 1);
  for (size_t column = 0; column < sheet.columns.size(); ++column) {
    const page::Cell* figure = nullptr;
    bool bounds = false;
    for (const page::Cells& row : sheet.rows) {
      if (row[column].exact) figure = &row[column];
      bounds = bounds || row[column].at_least;
    }
    const std::string& heading = sheet.columns[column];
    lines[0].push_back(
        CsvText(heading + kUnitHeadings[figure ? static_cast<size_t>(figure->unit) : 0]));
    if (bounds) lines[0].push_back(CsvText(heading + " is at least"));
    for (size_t row = 0; row < sheet.rows.size(); ++row) {
      const page::Cell& cell = sheet.rows[row][column];
      Fields& line = lines[row + 1];
      line.push_back(cell.exact ? Digits(*cell.exact) : figure ? "" : CsvText(cell.text));
      if (bounds) line.emplace_back(!cell.exact ? "" : cell.at_least ? "true" : "false");
    }
  }
  std::string text = kByteOrderMark;
  for (const Fields& line : lines) AppendLine(line, text);
  return text;
}

std::vector<CsvFile> CsvFiles() {
  std::vector<CsvFile> files = {{"csv/daily.csv",
                                 "A row for each day: hours, utilization, jobs, people and waits.",
                                 DayRows}};
  constexpr std::pair<const char*, const char*> kSpans[] = {
      {"monthly", "month"}, {"yearly", "calendar year"}, {"reporting-yearly", "reporting year"}};
  for (const auto& span : kSpans) {
    files.push_back({absl::StrCat("csv/", span.first, ".csv"),
                     absl::StrCat("A row for each ", span.second, "."),
                     [span](const Repository& data) { return PeriodRows(data, span.first); }});
  }
  for (const char* table : kRowTables) {
    for (const auto& span : kSpans) {
      files.push_back(
          {absl::StrCat("csv/", table, "-", span.first, ".csv"),
           absl::StrCat("The ", table, " that are named in each ", span.second, "."),
           [table, span](const Repository& data) { return TableRows(data, table, span.first); }});
    }
  }
  files.push_back(
      {"csv/labels-monthly.csv", "Each month's hours by model, partition and QOS.", LabelRows});
  return files;
}

}  // namespace daybook::site
