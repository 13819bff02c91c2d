#include <cmath>
#include <limits>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "common/base/text.h"
#include "joblog/logs/events.h"
#include "joblog/text/time_parser.h"
#include "joblog/text/values.h"

namespace daybook {
namespace {

bool IsQuote(char letter) { return letter == '"' || letter == '\''; }
bool IsGap(char letter) { return letter == ' ' || letter == '\t'; }

// Where the quote at `open` closes, or `open` if it does not. Looking no further than any real
// value reaches keeps a line of unclosed quotes quick.
size_t ClosingQuote(absl::string_view text, size_t open) {
  constexpr size_t kLongestQuoted = 1 << 16;
  for (size_t at = open + 1; at < text.size() && at < open + kLongestQuoted; ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (text[at] == text[open]) {
      return at;
    }
  }
  return open;
}

}  // namespace

absl::string_view TakeWord(absl::string_view& text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  size_t at = 0;
  for (; at < text.size() && !IsGap(text[at]); ++at) {
    if (IsQuote(text[at]) && (at == 0 || text[at - 1] == '=')) at = ClosingQuote(text, at);
  }
  const absl::string_view word = text.substr(0, at);
  text.remove_prefix(at);
  return word;
}

void Attributes::Parse(absl::string_view text) {
  pairs_.clear();
  cause_.clear();
  for (absl::string_view word = TakeWord(text); !word.empty(); word = TakeWord(text)) {
    const size_t equals = word.find('=');
    if (equals == absl::string_view::npos) continue;
    absl::string_view value = word.substr(equals + 1);
    if (value.size() >= 2 && IsQuote(value.front()) && value.back() == value.front()) {
      value = value.substr(1, value.size() - 2);
    }
    Set(word.substr(0, equals), value);
  }
}

absl::string_view Attributes::Text(absl::string_view key) const {
  for (const auto& [name, value] : pairs_) {
    if (absl::EqualsIgnoreCase(name, key)) return value;
  }
  return {};
}

void Attributes::Refuse(absl::string_view key, absl::string_view problem) {
  if (cause_.empty()) cause_ = absl::StrCat(key, " ", problem);
}

std::optional<int64_t> Attributes::Integer(absl::string_view key) {
  const absl::string_view text = Text(key);
  int64_t value = 0;
  if (absl::SimpleAtoi(text, &value)) return value;
  if (!IsAbsent(text)) Refuse(key, "is not a whole number");
  return std::nullopt;
}

int64_t Attributes::Time(absl::string_view key) {
  const int64_t time = Integer(key).value_or(0);
  if (time >= kEarliestTime && time <= kLatestTime) return time;
  if (time != 0) Refuse(key, "is not a Unix time from 1990 to 2099");
  return kNoTime;
}

int32_t Attributes::Count(absl::string_view key) {
  const int64_t count = Integer(key).value_or(0);
  if (count > 0 && count <= kMostUnits) return static_cast<int32_t>(count);
  if (count != 0) Refuse(key, "is not a count of up to 100,000,000");
  return kUnknown;
}

int32_t Attributes::Total(absl::string_view key, double amount, int64_t most) {
  if (amount <= static_cast<double>(most)) {
    return amount >= 0.5 ? static_cast<int32_t>(std::llround(amount)) : kUnknown;
  }
  Refuse(key,
         absl::StrCat("adds up to more than the limit of ", Grouped(static_cast<double>(most))));
  return kUnknown;
}

int32_t Attributes::Duration(absl::string_view key) {
  const absl::string_view text = Text(key);
  if (IsNoLimit(text) || text == "INFINITY") return kUnknown;
  const std::optional<int64_t> seconds = ParseDuration(text);
  if (seconds && *seconds <= std::numeric_limits<int32_t>::max()) {
    return static_cast<int32_t>(*seconds);
  }
  Refuse(key, "is not a duration of up to 68 years");
  return kUnknown;
}

}  // namespace daybook
