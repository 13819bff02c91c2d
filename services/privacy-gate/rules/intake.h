// Takes aggregate's days into the ledger, and notes whose figures have changed since they were
// signed. Use it inside a transaction.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include <absl/status/status.h>

#include "common/base/reporter.h"
#include "services/privacy-gate/ledger/ledger.h"
#include "services/privacy-gate/rules/rules.h"

namespace daybook::gate {

class Intake {
 public:
  // `collection` is this one's number. With `replace`, a day with less usage is taken even from a
  // new state of aggregate.
  Intake(const Rules& rules, Ledger& ledger, int64_t collection, bool replace)
      : rules_(rules), ledger_(ledger), collection_(collection), replace_(replace) {}

  // `day` was parsed from `record`, and may be left altered.
  absl::Status Take(v1::Day& day, absl::string_view record);
  // Makes a day unknown again, if the ledger has it. Its blocks are hidden until it comes back with
  // the same usage.
  absl::Status Retract(Date date);
  // Call it after the last day. Aggregate's present state has sent all that was stored from
  // collection `state_since` on.
  absl::Status Finish(int64_t state_since, Reporter& reporter);

  // The months whose figures may have changed.
  const std::set<Month>& touched() const { return touched_; }
  // The days that now have less usage than was named, so that their blocks were withdrawn.
  const std::set<Date>& withdrawn() const { return withdrawn_; }

 private:
  absl::Status Replace(const v1::Day& stored, const v1::Day& day);
  absl::Status Write(Date date, absl::string_view record);

  const Rules& rules_;
  Ledger& ledger_;
  int64_t collection_;
  bool replace_;

  std::set<Month> touched_;
  std::set<Date> withdrawn_;
  // Days that would replace ones with more usage.
  std::vector<v1::Day> doubtful_;
  int64_t without_capacity_ = 0;
};

}  // namespace daybook::gate
