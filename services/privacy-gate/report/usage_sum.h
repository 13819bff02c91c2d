// Adds up days into the rows of one query.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "daybook/v1/day.pb.h"
#include "daybook/v1/report.pb.h"
#include "services/privacy-gate/report/tally.h"
#include "services/privacy-gate/rules/rules.h"

namespace daybook::gate {

class UsageSum {
 public:
  // `rules` and `tree` must outlive it.
  UsageSum(v1::UsageQuery query, const Rules& rules, const v1::AccountTree& tree)
      : query_(std::move(query)), rules_(rules), tree_(tree) {}

  void Add(const v1::Day& day);
  // All but the days that were not added. Without any day, no figure is known.
  v1::UsageReport Finish() const;
  // Those with usage, whatever the query's account.
  std::vector<std::string> AllAccounts() const;

 private:
  bool Selects(const std::string& account);
  std::string RowOf(const std::string& account, Date date) const;
  void AddPartitions(const v1::Day& day, DayTerms& terms);
  void AddCloudValue(const v1::Day& day);
  // The sum of a column over the query's accounts.
  int64_t Selected(const v1::PersonalUsage& rows,
                   const google::protobuf::RepeatedField<int64_t>& column);

  v1::UsageQuery query_;
  const Rules& rules_;
  const v1::AccountTree& tree_;

  std::map<std::string, bool> selected_;
  std::map<std::string, Tally> rows_;
  Tally total_;
  Tally cluster_;
  // Of the days whose usage cannot be told by partition, and so may belong to any row.
  std::vector<DayTerms> unplaced_;
  v1::UsageReport counts_;
};

}  // namespace daybook::gate
