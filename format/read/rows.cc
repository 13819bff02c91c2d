#include "format/read/rows.h"

#include <utility>

#include <absl/strings/str_cat.h>

#include "common/json/writer.h"
#include "format/schema/files.h"

namespace daybook {
namespace {

// The object is left open.
JsonWriter AllButRows(const Json& period) {
  JsonWriter json;
  json.BeginObject().OnOneLine();
  for (const auto& [key, value] : period.Members()) {
    if (!IsRowTable(key)) json.Key(key).Raw(simdjson::minify(value.element()));
  }
  return json;
}

}  // namespace

std::string DayWithGroups(const Json& day, const std::set<std::string>& names) {
  JsonWriter json = AllButRows(day);
  json.Key("groups").BeginArray();
  for (const Json& row : day.Items("groups")) {
    if (names.contains(row.Text("name"))) json.Raw(simdjson::minify(row.element()));
  }
  return std::move(json.EndArray().EndObject()).Finish();
}

// The text has `period` twice, of which a reader finds the first.
std::string PeriodWithRows(const Json& period, absl::string_view rows_file) {
  return absl::StrCat(AllButRows(period).Finish(), ",", rows_file.substr(rows_file.find('{') + 1));
}

}  // namespace daybook
