#include "services/privacy-gate/report/usage_sum.h"

#include <cstddef>
#include <optional>

#include "joblog/job/day_record.h"
#include "services/privacy-gate/ledger/records.h"

namespace daybook::gate {
namespace {

using workload::Quantity;

size_t BitOf(Quantity quantity) { return static_cast<size_t>(quantity); }

DayTerms TermsOfDay(const v1::Day& day, const Recharge& recharge) {
  DayTerms terms{.secret = day.secret_fingerprint()};
  terms.lacking[BitOf(Quantity::kCpu)] = !Knows(day, Resource::kCpu);
  terms.lacking[BitOf(Quantity::kGpu)] = !Knows(day, Resource::kGpu);
  terms.lacking[BitOf(Quantity::kMemory)] = !Knows(day, Resource::kMemory);
  terms.lacking[BitOf(Quantity::kBilling)] = !day.has_billing_seconds();
  for (const RechargeRates& rates : recharge.rates) {
    if (DayNumber(rates.effective) <= day.date()) terms.rates = &rates;
  }
  return terms;
}

}  // namespace

bool UsageSum::Selects(const std::string& account) {
  const auto [known, is_new] = selected_.emplace(account, query_.account().empty());
  const std::string* name = &account;
  // Parents that were remembered at different times can form a loop.
  for (size_t steps = 0; is_new && !known->second && steps <= tree_.parents().size(); ++steps) {
    known->second = *name == query_.account();
    const auto link = tree_.parents().find(*name);
    if (link == tree_.parents().end()) break;
    name = &link->second;
  }
  return known->second;
}

std::string UsageSum::RowOf(const std::string& account, Date date) const {
  const auto owner = [&](Tier tier, const std::string& otherwise) {
    const std::optional<NameIndex> index = rules_.allowlist().OwnersOf(account)[tier];
    return index ? rules_.allowlist().names(tier)[*index] : otherwise;
  };
  const Group& fallback = rules_.config().groups.fallback;
  switch (query_.by()) {
    case v1::UsageQuery::GROUPING_GROUP:
      return owner(Tier::kGroup, account);
    case v1::UsageQuery::GROUPING_DEPARTMENT:
      return owner(Tier::kDepartment, fallback.department);
    case v1::UsageQuery::GROUPING_DIVISION:
      return owner(Tier::kDivision, fallback.division);
    case v1::UsageQuery::GROUPING_MONTH:
      return Period(Month(date)).Name();
    default:
      return account;
  }
}

void UsageSum::Add(const v1::Day& day) {
  const Date date = DateOfNumber(day.date());
  const Recharge& recharge = rules_.config().cluster.recharge;
  DayTerms terms = TermsOfDay(day, recharge);
  const bool by_partition = query_.by() == v1::UsageQuery::GROUPING_PARTITION;
  // A month without usage is a row of zeros.
  if (query_.by() == v1::UsageQuery::GROUPING_MONTH) rows_[RowOf("", date)];

  bool used = false;
  const v1::PersonalUsage& rows = day.usage();
  for (int row = 0; row < rows.person_size(); ++row) {
    const std::string& account = AccountOf(rows, row);
    cluster_.Add(rows, row, terms);
    if (!Selects(account)) continue;
    used = true;
    if (by_partition) continue;
    rows_[RowOf(account, date)].Add(rows, row, terms);
    total_.Add(rows, row, terms);
  }
  if (by_partition && used) AddPartitions(day, terms);
  if (used) AddCloudValue(day);

  counts_.set_days(counts_.days() + 1);
  if (!rules_.Settled(Period(date))) counts_.set_unsettled_days(counts_.unsettled_days() + 1);
  if (terms.rates == nullptr && !recharge.rates.empty()) {
    counts_.set_days_without_rates(counts_.days_without_rates() + 1);
  }
  for (const workload::QuantityTerms& each : workload::kQuantities) {
    if (used && terms.lacking[BitOf(each.quantity)])
      ++(*counts_.mutable_days_lacking())[each.number()];
  }
}

// Adds to `terms` what the partitions lack.
void UsageSum::AddPartitions(const v1::Day& day, DayTerms& terms) {
  if (!day.labels_have_usage()) {
    terms.lacking.set();
    terms.lacking[BitOf(Quantity::kGpu)] = !query_.account().empty() || day.gpus_unknown();
    unplaced_.push_back(terms);
  }
  for (const v1::LabelUsage& label : day.partitions()) {
    if (!day.labels_have_usage() && query_.account().empty()) {
      rows_[label.name()].AddGpusOnly(label.gpu_seconds(), terms);
      total_.AddGpusOnly(label.gpu_seconds(), terms);
    }
    const v1::PersonalUsage rows = UsageUnder(label, day);
    for (int row = 0; row < rows.person_size(); ++row) {
      if (!Selects(AccountOf(rows, row))) continue;
      rows_[label.name()].Add(rows, row, terms);
      total_.Add(rows, row, terms);
    }
  }
}

int64_t UsageSum::Selected(const v1::PersonalUsage& rows,
                           const google::protobuf::RepeatedField<int64_t>& column) {
  int64_t sum = 0;
  for (int row = 0; row < column.size(); ++row)
    sum += Selects(AccountOf(rows, row)) ? column[row] : 0;
  return sum;
}

void UsageSum::AddCloudValue(const v1::Day& day) {
  const CloudPricing& prices = rules_.config().cluster.cloud_pricing;
  if (prices.source.empty() || !prices.asof) return;
  v1::CloudValue& cloud = *counts_.mutable_cloud();
  const auto charge = [&](int64_t seconds, double rate) {
    cloud.set_value(cloud.value() + rate * static_cast<double>(seconds) / kSecondsPerHour);
  };
  const v1::PersonalUsage& rows = day.usage();
  const int64_t gpu_seconds = Selected(rows, rows.gpu_seconds());
  int64_t unpriced = gpu_seconds;
  for (const v1::LabelUsage& model : day.models()) {
    const auto listed = prices.usd_per_gpu_hour.find(model.name());
    const std::optional<double> rate =
        listed == prices.usd_per_gpu_hour.end() ? std::nullopt : listed->second;
    if (!rate) continue;
    const v1::PersonalUsage own = UsageUnder(model, day);
    const int64_t seconds = day.models_size() == 1     ? gpu_seconds
                            : query_.account().empty() ? model.gpu_seconds()
                                                       : Selected(own, own.gpu_seconds());
    charge(seconds, *rate);
    unpriced -= seconds;
  }
  // Parts of a card are rounded to seconds, model by model.
  if (unpriced > rows.person_size()) {
    cloud.set_unpriced_gpu_seconds(cloud.unpriced_gpu_seconds() + unpriced);
  }

  const bool apart = day.has_cpu_only_seconds();
  const int64_t cpu_seconds = Selected(rows, apart ? rows.cpu_only_seconds() : rows.cpu_seconds());
  if (prices.usd_per_cpu_hour && (apart || gpu_seconds == 0)) {
    charge(cpu_seconds, *prices.usd_per_cpu_hour);
  } else {
    cloud.set_unpriced_cpu_seconds(cloud.unpriced_cpu_seconds() + cpu_seconds);
  }
}

v1::UsageReport UsageSum::Finish() const {
  v1::UsageReport report = counts_;
  *report.mutable_query() = query_;
  if (report.days() == 0) return report;
  std::map<std::string, Tally> rows = rows_;
  Tally total = total_;
  for (const DayTerms& terms : unplaced_) {
    total.AddGpusOnly(0, terms);
    for (auto& row : rows) row.second.AddGpusOnly(0, terms);
  }
  const bool charged = !rules_.config().cluster.recharge.rates.empty();
  SetRowsAndTotal(rows, total, charged, report);
  *report.mutable_cluster() = cluster_.Row("", charged);
  for (const auto& [account, selected] : selected_) {
    if (selected && !query_.account().empty()) report.add_accounts(account);
  }
  return report;
}

std::vector<std::string> UsageSum::AllAccounts() const {
  std::vector<std::string> accounts;
  accounts.reserve(selected_.size());
  for (const auto& entry : selected_) accounts.push_back(entry.first);
  return accounts;
}

}  // namespace daybook::gate
