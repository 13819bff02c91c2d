#include "services/privacy-gate/report/tally.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "services/privacy-gate/ledger/records.h"

namespace daybook::gate {

using workload::kQuantities;
using workload::Quantity;

void Tally::Add(const v1::PersonalUsage& rows, int row, const DayTerms& terms) {
  AddAmounts({rows.cpu_seconds(row), rows.gpu_seconds(row), SecondsIn(rows, row, Resource::kMemory),
              PackedColumn(rows.billing_seconds())[row], rows.jobs(row)},
             terms);
  if (rows.ran(row)) people_.Add(terms.secret, rows.person(row));
}

void Tally::AddGpusOnly(int64_t gpu_seconds, const DayTerms& terms) {
  AddAmounts({0, gpu_seconds}, terms);
}

void Tally::AddAmounts(const Amounts& amounts, const DayTerms& terms) {
  lacking_ |= terms.lacking;
  for (size_t index = 0; index < amounts.size(); ++index) amounts_[index] += amounts[index];
  if (terms.rates == nullptr) return;
  const std::array rates = {terms.rates->cpu_hour, terms.rates->gpu_hour,
                            terms.rates->memory_gib_hour, terms.rates->billing_hour};
  for (size_t index = 0; index < rates.size(); ++index) {
    if (rates[index] > 0 && terms.lacking[index]) charge_known_ = false;
    cents_ += 100 * rates[index] * static_cast<double>(amounts[index]) /
              static_cast<double>(kQuantities[index].per_unit);
  }
}

v1::UsageRow Tally::Row(const std::string& name, bool charged) const {
  v1::UsageRow row;
  row.set_name(name);
  for (const workload::QuantityTerms& terms : kQuantities) {
    const std::optional<int64_t> amount =
        terms.quantity == Quantity::kPeople ? people_.Exactly() : amounts_[terms.number()];
    if (amount && !lacking_[terms.number()]) (*row.mutable_amounts())[terms.number()] = *amount;
  }
  // Half a cent goes up, even where the sum of many fractions fell just short of it.
  if (charged && charge_known_) row.set_charge_cents(std::llround(cents_ + 1e-6));
  return row;
}

void SetRowsAndTotal(const std::map<std::string, Tally>& rows, const Tally& total, bool charged,
                     v1::UsageReport& report) {
  *report.mutable_total() = total.Row("", charged);
  int64_t left = report.total().charge_cents();
  // With the cents that rounding took from each.
  std::vector<std::pair<double, v1::UsageRow*>> rounded;
  for (const auto& [name, tally] : rows) {
    v1::UsageRow& row = *report.add_rows() = tally.Row(name, charged);
    left -= row.charge_cents();
    rounded.emplace_back(tally.cents() - static_cast<double>(row.charge_cents()), &row);
  }
  if (!report.total().has_charge_cents()) return;
  const int64_t step = left > 0 ? 1 : -1;
  std::stable_sort(rounded.begin(), rounded.end(), [&](const auto& a, const auto& b) {
    return step > 0 ? a.first > b.first : a.first < b.first;
  });
  for (auto each = rounded.begin(); left != 0 && each != rounded.end(); ++each, left -= step) {
    each->second->set_charge_cents(each->second->charge_cents() + step);
  }
}

}  // namespace daybook::gate
