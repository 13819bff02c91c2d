#include "format/verify/row_totals.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "format/verify/period_sums.h"

namespace daybook {

size_t RowNames::NumberOf(size_t table, absl::string_view name) {
  const auto [entry, is_new] = numbers_[table].try_emplace(name, texts_.size());
  if (is_new) texts_.push_back(absl::StrCat(kRowTables[table], ".", name));
  return entry->second;
}

void RowTotals::Add(size_t number, const RowMeasures& measures, int64_t parts) {
  if (number >= sums_.size()) sums_.resize(number + 1);
  Sum& sum = sums_[number];
  sum.parts += parts;
  for (size_t index = 0; index < measures.size(); ++index) sum.measures[index] += measures[index];
}

void RowTotals::Add(const RowTotals& other) {
  for (size_t number = 0; number < other.sums_.size(); ++number) {
    Add(number, other.sums_[number].measures, other.sums_[number].parts);
  }
}

std::vector<std::string> RowTotals::ShortOf(const RowTotals& parts, const RowNames& names) const {
  std::vector<std::string> short_of;
  for (size_t number = 0; number < parts.sums_.size(); ++number) {
    const Sum& sum = parts.sums_[number];
    const RowMeasures whole = number < sums_.size() ? sums_[number].measures : RowMeasures();
    for (size_t index = 0; index < whole.size(); ++index) {
      const double least = sum.measures[index];
      if (whole[index] < least && !AddsUp(least, sum.parts, whole[index])) {
        short_of.push_back(names.Text(number));
        break;
      }
    }
  }
  std::ranges::sort(short_of);
  return short_of;
}

}  // namespace daybook
