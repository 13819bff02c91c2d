// Why each listed group is or is not named in a period. The answer is private: it has the usage
// that the rules withhold.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "common/config/config.h"
#include "services/privacy-gate/ledger/ledger.h"
#include "services/privacy-gate/ledger/records.h"

namespace daybook::gate {

enum class Why : uint8_t {
  kNoUsage,
  kAdopted,
  kNotSettled,
  kTooFewPeople,
  kLateRecords,
  kNeededAsCover,
  kPublishedUnderThreshold,
  kNamedInLongerPeriod,
  kWithdrawn,
  kAccountsMoved,
  kRaisedK,
  kNotVisited,
};

struct Reason {
  // For programs; it never changes.
  const char* code;
  const char* text;
};
Reason ReasonFor(Why why);

struct GroupExplanation {
  std::string name;
  // On adopted days, only what was published under its name.
  Usage usage;
  // With a run, on the days that are not adopted.
  int64_t people = 0;
  bool named = false;
  Usage named_usage;
  // Empty when all its usage is named.
  std::set<Why> reasons;
};

struct Explanation {
  Date last_run;
  Date settles_on;
  int64_t days = 0;
  int64_t adopted_days = 0;
  // Of everyone, of the listed groups, and of their rows.
  Usage total;
  Usage listed;
  Usage named;
  // By GPU time, descending.
  std::vector<GroupExplanation> groups;
};

// As of the last run, with the allowlist of `config`. An error if the period has no day.
absl::StatusOr<Explanation> Explain(const Period& period, const Config& config, Ledger& ledger);

}  // namespace daybook::gate
