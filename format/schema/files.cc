#include "format/schema/files.h"

#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "format/release/paths.h"

namespace daybook {
namespace {

// Y and M stand for digits.
bool FitsPattern(absl::string_view path, absl::string_view pattern) {
  const bool fits = std::ranges::equal(path, pattern, [](char c, char wanted) {
    return wanted == 'Y' || wanted == 'M' ? absl::ascii_isdigit(c) : c == wanted;
  });
  constexpr absl::string_view kMonth = "YYYY-MM";
  const size_t month = pattern.find(kMonth);
  return fits && (month == pattern.npos || ParseMonth(path.substr(month, kMonth.size())));
}

}  // namespace

bool IsRowTable(absl::string_view key) { return std::ranges::count(kRowTables, key) > 0; }

std::string RowsFolder(absl::string_view rollup_path) {
  return std::string(absl::StripSuffix(rollup_path, ".json"));
}

std::string RowsPath(absl::string_view rollup_path, absl::string_view period) {
  return absl::StrCat(RowsFolder(rollup_path), "/", absl::AsciiStrToLower(period), ".json");
}

JsonShape shapes::File(std::vector<ShapeField> fields) {
  fields.insert(fields.begin(),
                {"generated", Text(Words::kTimestamp), "When the file's content last changed"});
  return Object(std::move(fields));
}

const std::vector<FileSchema>& FileSchemas() {
  static const std::vector<FileSchema> kKinds = [] {
    std::vector<FileSchema> kinds;
    for (const auto part : {shapes::UsageFiles, shapes::ClusterFiles, shapes::ReleaseFiles}) {
      for (FileSchema& kind : part()) kinds.push_back(std::move(kind));
    }
    return kinds;
  }();
  return kKinds;
}

const FileSchema* SchemaOfFile(absl::string_view path) {
  for (const FileSchema& kind : FileSchemas()) {
    if (FitsPattern(path, kind.path)) return &kind;
  }
  return nullptr;
}

}  // namespace daybook
