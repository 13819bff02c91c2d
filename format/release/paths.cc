#include "format/release/paths.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "common/base/calendar.h"

namespace daybook {

std::optional<absl::CivilMonth> ParseMonth(absl::string_view text) {
  return std::optional<absl::CivilMonth>(ParseDate(absl::StrCat(text, "-01")));
}

std::string DailyPath(absl::CivilMonth month) {
  return absl::StrFormat("data/daily/%04d-%02d.json", month.year(), month.month());
}

std::optional<absl::CivilMonth> MonthOfDailyPath(absl::string_view path) {
  if (!absl::ConsumePrefix(&path, "data/daily/") || !absl::ConsumeSuffix(&path, ".json")) {
    return std::nullopt;
  }
  return ParseMonth(path);
}

bool IsReleasePath(absl::string_view path) {
  if (path == kSummaryPath) return true;
  if (!absl::ConsumePrefix(&path, "data/") || !absl::ConsumeSuffix(&path, ".json")) return false;
  const auto plain = [](char c) {
    return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '-' || c == '_';
  };
  for (absl::string_view part : absl::StrSplit(path, '/')) {
    if (part.empty() || !std::ranges::all_of(part, plain)) return false;
  }
  return true;
}

}  // namespace daybook
