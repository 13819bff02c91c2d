#include "joblog/text/table.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

namespace daybook {
namespace {

constexpr int64_t kMostLinesAbove = 100;
constexpr int kMostLinesInRecord = 200;
// Stands in for a separator of several bytes.
constexpr char kStandIn[] = "\x1F";

std::string Shortened(absl::string_view line, absl::string_view long_separator) {
  return absl::StrReplaceAll(line, {{long_separator, kStandIn}});
}

// The marks after the first word of a line such as "JobID^|^User^|^State^|^End", if they occur only
// together. `sacct --delimiter` takes any text.
absl::string_view OwnSeparator(absl::string_view line) {
  const auto is_mark = [](char letter) {
    return !absl::ascii_isalnum(letter) && !absl::StrContains("\"'()[]_-./ ", letter);
  };
  const auto* first = std::find_if(line.begin(), line.end(), is_mark);
  const absl::string_view marks(first, std::find_if_not(first, line.end(), is_mark) - first);
  if (marks.empty() || (marks.size() == 1 && absl::StrContains(kSeparators, marks))) return {};
  const std::string rest = Shortened(line, marks);
  const bool parts_fields = std::count(rest.begin(), rest.end(), kStandIn[0]) >= 3;
  return parts_fields && rest.find_first_of(std::string(marks)) == std::string::npos ? marks : "";
}

// Without the empty ones at the end, which a trailing separator leaves.
std::vector<std::string> FilledFields(const Fields& fields) {
  std::vector<std::string> texts;
  texts.reserve(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) texts.emplace_back(fields[i]);
  while (!texts.empty() && texts.back().empty()) texts.pop_back();
  return texts;
}

}  // namespace

std::string ColumnKey(absl::string_view name) {
  std::string key;
  for (const unsigned char letter : name) {
    if (absl::ascii_isalnum(letter)) key += absl::ascii_tolower(letter);
  }
  return key;
}

std::optional<FirstRecord> FindRecord(LineReader& lines,
                                      absl::FunctionRef<bool(const Fields&)> accept) {
  absl::string_view named;
  int64_t above = 0;
  for (absl::string_view line : absl::StrSplit(lines.Head(), lines.line_end())) {
    line = absl::StripSuffix(line, "\r");
    const absl::string_view own = OwnSeparator(line);
    std::vector<absl::string_view> separators = {named, own.size() > 1 ? own : ""};
    for (size_t i = 0; i < kSeparators.size(); ++i) separators.push_back(kSeparators.substr(i, 1));
    if (own.size() == 1 && own != ":") separators.push_back(own);
    if (absl::StartsWith(line, "sep=")) {
      named = line.substr(4);
      separators.clear();
    }
    for (const absl::string_view separator : separators) {
      if (separator.empty() || !absl::StrContains(line, separator)) continue;
      const bool is_long = separator.size() > 1;
      const std::string text = is_long ? Shortened(line, separator) : std::string(line);
      Fields fields(is_long ? kStandIn[0] : separator[0]);
      fields.Split(text);
      if (fields.size() > 1 && accept(fields)) {
        return FirstRecord{fields.separator(), above, FilledFields(fields), fields.size(),
                           std::string(is_long ? separator : "")};
      }
    }
    if (++above == kMostLinesAbove) break;
  }
  return std::nullopt;
}

TextTable::TextTable(LineReader& lines, const FirstRecord& first, bool is_header)
    : lines_(lines),
      fields_(first.separator),
      columns_(first.fields.size()),
      long_separator_(first.long_separator) {
  if (is_header) header_ = first.fields;
  absl::string_view line;
  for (int64_t i = 0; i < first.lines_above + is_header; ++i) lines_.Next(line);
  first_lines_ = std::string(lines_.Head().substr(0, size_t{64} << 10));
}

inline bool TextTable::NextLine(absl::string_view& line, absl::string_view& as_written) {
  if (!lines_.Next(as_written)) return false;
  line = as_written;
  if (!long_separator_.empty()) line = shortened_ = Shortened(line, long_separator_);
  return true;
}

inline bool TextTable::SplitNextLine() {
  const absl::string_view ahead = long_separator_.empty() ? lines_.Buffered() : "";
  if (const size_t length = fields_.SplitPlainLine(ahead); length > 0) {
    lines_.Pass(length);
    record_ = ahead.substr(0, fields_.length());
    outcome_ = Fields::Outcome::kOk;
    return true;
  }
  absl::string_view as_written;
  if (!NextLine(record_, as_written)) return false;
  outcome_ = fields_.Split(record_);
  return true;
}

bool TextTable::Next() {
  while (SplitNextLine()) {
    line_number_ = lines_.line_number();
    if (outcome_ == Fields::Outcome::kTooMany) return true;
    if (fields_.blank()) continue;
    // Text with bars comes straight from a scheduler, which quotes nothing.
    const bool goes_on = outcome_ == Fields::Outcome::kOpenQuote && fields_.separator() != '|' &&
                         long_separator_.empty();
    if (goes_on || fields_.size() < columns_) SplitAwkward();
    if (!IsHeader()) return true;
  }
  return false;
}

// For a quoted field that spans lines, and for quotes that were only text.
void TextTable::SplitAwkward() {
  fields_.SplitUnquoted(record_);
  if (outcome_ == Fields::Outcome::kOk && fields_.size() == columns_) return;
  fields_.Split(record_);
  const auto wanted = [this](absl::string_view line) {
    return fields_.separator() != '|' ||
           static_cast<size_t>(std::count(line.begin(), line.end(), '|')) + 1 < columns_;
  };
  while (outcome_ == Fields::Outcome::kOpenQuote && Join(wanted)) {
  }
}

bool TextTable::JoinNextLine(absl::FunctionRef<bool(const Fields&)> stands_alone) {
  const bool lacks_fields = fields_.size() < columns_;
  return Join([&](absl::string_view line) {
    fields_.Split(line);
    return fields_.size() < columns_ || (lacks_fields && !stands_alone(fields_));
  });
}

bool TextTable::Join(absl::FunctionRef<bool(absl::string_view)> wanted) {
  if (record_.data() != joined_.data()) joined_.assign(record_.data(), record_.size());
  absl::string_view line;
  absl::string_view as_written;
  bool more = lines_.line_number() - line_number_ < kMostLinesInRecord &&
              joined_.size() <= kLongestLine && NextLine(line, as_written);
  if (more && !wanted(line)) {
    lines_.Unread(as_written);
    more = false;
  }
  if (more) absl::StrAppend(&joined_, "\n", line);
  record_ = joined_;
  outcome_ = fields_.Split(record_);
  return more;
}

bool TextTable::LastFieldBeginsAnother() const {
  const absl::string_view last = fields_[fields_.size() - 1];
  const char mark = long_separator_.empty() ? fields_.separator() : long_separator_.back();
  for (absl::string_view line : absl::StrSplit(first_lines_, lines_.line_end())) {
    const absl::string_view other = absl::StripAsciiWhitespace(line.substr(line.rfind(mark) + 1));
    if (other.size() > last.size() && absl::StartsWith(other, last)) return true;
  }
  return false;
}

inline bool TextTable::IsHeader() const {
  if (header_.empty() || fields_.size() < header_.size()) return false;
  for (size_t i = 0; i < header_.size(); ++i) {
    if (fields_[i] != header_[i]) return false;
  }
  return true;
}

bool TextTable::FitsWithEmptyTail() const {
  for (size_t i = columns_; i < fields_.size(); ++i) {
    if (!fields_[i].empty()) return false;
  }
  return fields_.size() >= columns_;
}

std::string TextTable::Misfit() const {
  if (fields_.size() == 0) return absl::StrCat("more fields than the limit of ", kMostFields);
  const std::string counts = absl::StrCat(
      fields_.size(), fields_.size() == 1 ? " field" : " fields", ", expected ", columns_, "; ");
  if (fields_.size() > columns_) {
    const char separator = fields_.separator();
    std::string shown = separator == '\t' ? "tab" : std::string{'"', separator, '"'};
    if (!long_separator_.empty()) shown = "separator";
    return absl::StrCat(counts, "is there a ", shown, " in a field?");
  }
  return absl::StrCat(counts, lines_.ended_in_mid_line()
                                  ? "the file is cut off in mid-line"
                                  : "is the line cut short, or is there a line break in a field?");
}

void TextTable::SetHeader(const Fields& header) {
  header_ = FilledFields(header);
  columns_ = header_.size();
}

}  // namespace daybook
