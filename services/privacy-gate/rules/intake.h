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
  // `collection` is this one's number. `adopted` is ascending.
  Intake(const Rules& rules, Ledger& ledger, int64_t collection, const std::vector<Date>& adopted)
      : rules_(rules), ledger_(ledger), collection_(collection), adopted_(adopted) {}

  // May leave `day` altered. An adopted day is passed over.
  absl::Status Take(v1::Day& day);
  // Call it after the last day. Aggregate's present state has sent all that was stored from
  // collection `state_since` on.
  absl::Status Finish(int64_t state_since, Reporter& reporter);

  // The months with a new or changed day; and those of them in which a day's total fell.
  const std::set<Month>& touched() const { return touched_; }
  const std::set<Month>& corrected() const { return corrected_; }

 private:
  absl::Status Replace(const v1::Day& stored, v1::Day& day);
  absl::Status Write(const v1::Day& day);

  const Rules& rules_;
  Ledger& ledger_;
  int64_t collection_;
  const std::vector<Date>& adopted_;

  std::set<Month> touched_;
  std::set<Month> corrected_;
  // Empty days that would replace busy ones.
  std::vector<v1::Day> doubtful_;
  int64_t passed_over_ = 0;
  int64_t without_capacity_ = 0;
};

}  // namespace daybook::gate
