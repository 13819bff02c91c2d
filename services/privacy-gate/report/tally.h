// Exact usage, people and charges, added up by name.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <map>
#include <string>

#include "common/config/cluster.h"
#include "daybook/v1/day.pb.h"
#include "daybook/v1/report.pb.h"
#include "services/privacy-gate/rules/people.h"
#include "workload/usage_report/quantity.h"

namespace daybook::gate {

// Indexed by workload::Quantity.
using Quantities = std::bitset<workload::kQuantities.size()>;

// What all of one day's usage has in common.
struct DayTerms {
  uint64_t secret = 0;
  Quantities lacking;
  // Null before the first rate.
  const RechargeRates* rates = nullptr;
};

class Tally {
 public:
  void Add(const v1::PersonalUsage& rows, int row, const DayTerms& terms);
  // For usage that may be this tally's, and of which only `gpu_seconds` is known.
  void AddGpusOnly(int64_t gpu_seconds, const DayTerms& terms);

  double cents() const { return cents_; }
  // `charged` is false where there are no rates at all. The charge is rounded by itself.
  v1::UsageRow Row(const std::string& name, bool charged) const;

 private:
  using Amounts = std::array<int64_t, workload::kQuantities.size()>;
  void AddAmounts(const Amounts& amounts, const DayTerms& terms);

  Amounts amounts_{};
  Quantities lacking_;
  People people_;
  double cents_ = 0;
  bool charge_known_ = true;
};

// Sets the report's rows and total. The rows' charges add up to the total's: a cent that is left
// over goes to the row that rounding cost most.
void SetRowsAndTotal(const std::map<std::string, Tally>& rows, const Tally& total, bool charged,
                     v1::UsageReport& report);

}  // namespace daybook::gate
