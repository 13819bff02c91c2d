#include "joblog/logs/written_number.h"

#include <algorithm>
#include <cmath>
#include <string>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "joblog/text/values.h"

namespace daybook {
namespace {

// Whether the cell is a number in which `mark` cannot be grouping digits.
bool ShowsFraction(absl::string_view cell, char mark) {
  cell = absl::StripAsciiWhitespace(cell);
  const size_t at = cell.find(mark);
  if (at == absl::string_view::npos) return false;
  const absl::string_view whole = cell.substr(0, at);
  const absl::string_view fraction = cell.substr(at + 1);
  return ParseDigits(whole) && ParseDigits(fraction) &&
         (fraction.size() != 3 || whole.size() > 3 || whole == "0");
}

}  // namespace

char DecimalMarkOf(absl::string_view rows, char separator) {
  bool point = false;
  bool comma = false;
  bool quoted = false;
  for (const absl::string_view stretch : absl::StrSplit(rows, '"')) {
    const std::string ends = quoted ? "\r\n" : std::string{'\r', '\n', separator};
    for (const absl::string_view cell : absl::StrSplit(stretch, absl::ByAnyChar(ends))) {
      point = point || ShowsFraction(cell, '.');
      comma = comma || ShowsFraction(cell, ',');
    }
    quoted = !quoted;
  }
  if (point != comma) return point ? '.' : ',';
  return separator == ';' ? ',' : '.';
}

std::optional<double> ParseWrittenNumber(absl::string_view text, char usual_mark) {
  const bool both = absl::StrContains(text, '.') && absl::StrContains(text, ',');
  const char mark = both ? text[text.find_last_of(".,")] : usual_mark;
  std::string plain(text);
  if (const size_t at = text.find(mark); at != absl::string_view::npos && at == text.rfind(mark)) {
    const std::optional<int64_t> whole = at == 0 ? 0 : ParseCount(text.substr(0, at));
    if (!whole) return std::nullopt;
    plain = absl::StrCat(*whole, ".", text.substr(at + 1));
  } else if (!text.empty() && absl::ascii_isdigit(text.back())) {
    if (const std::optional<int64_t> grouped = ParseCount(text)) return *grouped;
    std::ranges::replace(plain, ',', '.');
  }
  double value = 0;
  if (!absl::SimpleAtod(plain, &value) || !std::isfinite(value)) return std::nullopt;
  return value;
}

}  // namespace daybook
