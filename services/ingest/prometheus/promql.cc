#include "services/ingest/prometheus/promql.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "common/base/text.h"

namespace daybook::ingest {
namespace {

bool IsWordLetter(char c) { return absl::ascii_isalnum(c) || c == '_' || c == ':' || c == '.'; }

// The length of the word, string or single sign that `text` starts with.
size_t TokenLength(absl::string_view text) {
  if (IsWordLetter(text[0])) {
    return std::ranges::find_if_not(text, IsWordLetter) - text.begin();
  }
  if (!absl::StrContains("\"'`", text[0])) return 1;
  size_t at = 1;
  while (at < text.size() && text[at] != text[0]) at += text[at] == '\\' && text[0] != '`' ? 2 : 1;
  return std::min(text.size(), at + 1);
}

// Without spaces and comments.
std::vector<absl::string_view> TokensOf(absl::string_view text) {
  std::vector<absl::string_view> tokens;
  while (!(text = absl::StripLeadingAsciiWhitespace(text)).empty()) {
    const absl::string_view token =
        text.substr(0, text[0] == '#' ? text.find('\n') : TokenLength(text));
    if (token[0] != '#') tokens.push_back(token);
    text.remove_prefix(token.size());
  }
  return tokens;
}

bool OpensListOfLabels(absl::string_view word) {
  return IsAnyOf(word, {"by", "without", "on", "ignoring", "group_left", "group_right"});
}

bool IsMetricName(absl::string_view word, absl::string_view next) {
  const bool is_name = absl::ascii_isalpha(word[0]) || word[0] == '_' || word[0] == ':';
  const bool is_function = IsAnyOf(next, {"(", "by", "without"});
  return is_name && !is_function && !OpensListOfLabels(word) &&
         !IsAnyOf(word, {"and", "or", "unless", "atan2", "bool", "offset", "inf", "nan"});
}

}  // namespace

std::string Narrowed(absl::string_view selector, absl::string_view label,
                     absl::string_view pattern) {
  const size_t brace = selector.find('{');
  const std::string others =
      brace == absl::string_view::npos ? "}" : absl::StrCat(",", selector.substr(brace + 1));
  return absl::StrCat(selector.substr(0, brace), "{", label, "=~\"",
                      absl::Utf8SafeCHexEscape(pattern), "\"", others);
}

std::string Literal(absl::string_view text) {
  std::string pattern;
  for (const char c : text) {
    if (absl::string_view(R"(\.+*?()|[]{}^$)").find(c) != absl::string_view::npos) pattern += '\\';
    pattern += c;
  }
  return pattern;
}

std::vector<std::string> SelectorsOf(absl::string_view query) {
  const std::vector<absl::string_view> tokens = TokensOf(query);
  size_t at = 0;
  const auto peek = [&](size_t ahead = 0) {
    return at + ahead < tokens.size() ? tokens[at + ahead] : absl::string_view();
  };
  const auto take_through = [&](absl::string_view last) {
    std::string text;
    while (at < tokens.size()) {
      absl::StrAppend(&text, tokens[at]);
      if (tokens[at++] == last) break;
    }
    return text;
  };
  std::vector<std::string> plain;
  std::vector<std::string> ranged;
  while (at < tokens.size()) {
    if (peek() == "{" || IsMetricName(peek(), peek(1))) {
      const std::string selector = take_through(peek() == "{" || peek(1) == "{" ? "}" : peek());
      (peek() == "[" ? ranged : plain).push_back(selector);
    } else if (OpensListOfLabels(peek()) && peek(1) == "(") {
      take_through(")");
    } else {
      take_through(peek() == "[" ? "]" : peek());
    }
  }
  if (ranged.empty()) return plain;
  return ranged;
}

}  // namespace daybook::ingest
