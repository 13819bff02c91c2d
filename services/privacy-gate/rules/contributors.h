// The people behind an amount, and the test of docs/privacy.md that it must pass to be named.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "daybook/v1/ledger.pb.h"
#include "services/privacy-gate/rules/rules.h"

namespace daybook::gate {

// What keeps an amount from being named.
enum class Obstacle : uint8_t {
  kNone,
  kTooFewPeople,
  // There would be enough, but for those whose figures changed after they were published.
  kLateRecords,
  kMostlyOnePerson,
  // Of rows only.
  kNeededAsCover,
  kPublishedUnderThreshold,
  // Of labels only.
  kUnlisted,
  kMostlyOneGroup,
  kJoinedOther,
  kRoundsToZero,
  kNotStored,
};

struct Contribution {
  uint64_t secret = 0;
  uint64_t person = 0;
  int64_t amount = 0;
  // False once their figures for the day have changed.
  bool counts = false;
  bool ran = false;
};

// Whether a person's figures for the day of `block_record` are still as they were first signed.
inline bool IsUnchanged(const v1::BlockRecord& block_record, uint64_t person) {
  const auto& changed = block_record.changed_people();
  return changed.empty() || !std::binary_search(changed.begin(), changed.end(), person);
}

struct Judgement {
  Obstacle obstacle = Obstacle::kNone;
  // The highest k that the amount meets.
  int64_t margin = 0;
  double largest_share = 0;
};

// One person has another hash under another secret. So each secret's people are counted apart, and
// the largest users under each are taken for one person.
class Contributors {
 public:
  // They are judged sooner if they come by secret and hash.
  void Add(const Contribution& contribution) { people_.push_back(contribution); }
  void Add(const Contributors& other);
  // Keeps the memory.
  void Clear() { people_.clear(); }

  // `hours` is the amount that nobody may have too much of: zero for a number of jobs.
  Judgement Judge(int64_t hours, const Rules& rules);
  // Those with a run. Call Judge first.
  void Store(google::protobuf::RepeatedPtrField<v1::HashedPeople>& people) const;

 private:
  // Leaves one entry for each person, by secret.
  void Merge();

  std::vector<Contribution> people_;
};

}  // namespace daybook::gate
