#include "format/verify/period_sums.h"

#include <cmath>
#include <utility>

#include <absl/strings/str_cat.h>

namespace daybook {

bool AddsUp(double sum, int64_t parts, double total) {
  return std::abs(sum - total) <= 0.005 * static_cast<double>(parts + 1) + 1e-12 * std::abs(total);
}

PeriodSums::PeriodSums(const Json& period, const JsonShape& shape, int version, bool adopted)
    : parts_(1), adopted_(adopted) {
  columns_["days"].figure = 1;
  VisitFields(shape, version, [&](const std::string& path, const JsonShape& field) {
    if (field.summing == Summing::kNone) return;
    const Json value = period.At(path);
    Column& column = columns_[path];
    column.known = value.present();
    column.label_table = field.summing == Summing::kAddsByMonth;
    column.rounded = (field.item ? *field.item : field).kind == JsonShape::Kind::kNumber;
    if (const std::optional<double> number = value.Number()) column.figure = *number;
    for (const auto& [label, cell] : value.Members())
      column.cells[label] = cell.Number().value_or(0);
  });
}

void PeriodSums::Add(const PeriodSums& part) {
  parts_ += part.parts_;
  adopted_ |= part.adopted_;
  rows_.Add(part.rows_);
  for (const auto& [path, column] : part.columns_) {
    Column& sum = columns_[path];
    sum.figure += column.figure;
    for (const auto& [label, cell] : column.cells) sum.cells[label] += cell;
  }
}

double PeriodSums::Figure(const std::string& key) const {
  const auto found = columns_.find(key);
  return found == columns_.end() ? 0 : found->second.figure;
}

std::map<std::string, double> PeriodSums::Table(const std::string& key) const {
  const auto found = columns_.find(key);
  return found == columns_.end() ? std::map<std::string, double>() : found->second.cells;
}

std::vector<std::string> PeriodSums::Differences(const PeriodSums& parts, bool with_tables) const {
  std::vector<std::string> keys;
  for (const auto& [path, column] : columns_) {
    const auto found = parts.columns_.find(path);
    if (!column.known || found == parts.columns_.end() || (adopted_ && path != "days")) continue;
    if (column.label_table && !with_tables) continue;
    std::map<std::string, std::pair<double, double>> both;
    both[""] = {column.figure, found->second.figure};
    for (const auto& [label, total] : column.cells) both[label].first = total;
    for (const auto& [label, sum] : found->second.cells) both[label].second = sum;
    for (const auto& [label, figures] : both) {
      const auto [total, sum] = figures;
      if (column.rounded ? AddsUp(sum, parts.parts_, total) : sum == total) continue;
      keys.push_back(absl::StrCat(path, label.empty() ? "" : ".", label));
    }
  }
  return keys;
}

}  // namespace daybook
