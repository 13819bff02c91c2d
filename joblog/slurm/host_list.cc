#include "joblog/slurm/host_list.h"

#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "joblog/text/values.h"

namespace daybook {
namespace {

constexpr size_t kLongestHost = 255;
constexpr int kMostBrackets = 8;

// "01-03,7". A range's numbers are as wide as its first.
std::optional<std::vector<std::string>> ExpandRanges(absl::string_view ranges) {
  std::vector<std::string> numbers;
  for (const absl::string_view range : absl::StrSplit(ranges, ',')) {
    const size_t dash = range.find('-');
    const absl::string_view first = range.substr(0, dash);
    const std::optional<int64_t> low = ParseDigits(first);
    const std::optional<int64_t> high =
        dash == absl::string_view::npos ? low : ParseDigits(range.substr(dash + 1));
    if (!low || !high || *high < *low || numbers.size() + (*high - *low) >= kMostHosts) {
      return std::nullopt;
    }
    for (int64_t number = *low; number <= *high; ++number) {
      numbers.push_back(absl::StrFormat("%0*d", static_cast<int>(first.size()), number));
    }
  }
  return numbers;
}

// Expands the pattern at the front of `list`, up to a comma outside brackets.
std::optional<std::vector<std::string>> TakePattern(absl::string_view& list) {
  std::vector<std::string> names{""};
  for (int brackets = 0; brackets <= kMostBrackets; ++brackets) {
    const absl::string_view stem = list.substr(0, list.find_first_of("[], "));
    list.remove_prefix(stem.size());
    if (names.back().size() + stem.size() > kLongestHost) return std::nullopt;
    for (std::string& name : names) absl::StrAppend(&name, stem);
    if (list.empty() || absl::ConsumePrefix(&list, ",")) return names;
    const size_t close = list.find(']');
    if (list[0] != '[' || close == absl::string_view::npos) return std::nullopt;
    const std::optional<std::vector<std::string>> numbers = ExpandRanges(list.substr(1, close - 1));
    if (!numbers || names.size() * numbers->size() > kMostHosts) return std::nullopt;
    list.remove_prefix(close + 1);
    std::vector<std::string> longer;
    for (const std::string& name : names) {
      for (const std::string& number : *numbers) longer.push_back(name + number);
    }
    names = std::move(longer);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::vector<std::string>> ExpandHostList(absl::string_view list) {
  std::vector<std::string> hosts;
  if (list == "None assigned" || list == "(null)") return hosts;
  while (!list.empty()) {
    const std::optional<std::vector<std::string>> names = TakePattern(list);
    if (!names || names->front().empty() || hosts.size() + names->size() > kMostHosts) {
      return std::nullopt;
    }
    hosts.insert(hosts.end(), names->begin(), names->end());
  }
  return hosts;
}

}  // namespace daybook
