// Usage by account and person, for a day and for each of its labels.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <absl/types/span.h>

#include "daybook/v1/day.pb.h"
#include "services/aggregate/days/rank_set.h"
#include "services/aggregate/rows/row_table.h"

namespace daybook::aggregate {

struct Amounts {
  Amounts& operator+=(const Amounts& other) {
    for (const Resource resource : kResources) seconds[resource] += other.seconds[resource];
    billing_seconds += other.billing_seconds;
    starts += other.starts;
    return *this;
  }

  ByResource<int64_t> seconds{};
  int64_t billing_seconds = 0;
  // The jobs whose first run started.
  int64_t starts = 0;
};

// Amounts under the numbers below `count`, of which few are in use at a time.
class SparseAmounts {
 public:
  explicit SparseAmounts(size_t count = 0) : sums_(count), used_(count + 1) {}

  void Add(uint32_t number, const Amounts& amounts) {
    Sum& sum = sums_[number];
    sum.amounts += amounts;
    // Whether the number is new is a toss-up, so no branch depends on it.
    used_[used_count_] = number;
    used_count_ += std::exchange(sum.unused, false) ? 1 : 0;
  }
  // Visits each number in use with its sum, and leaves none.
  template <typename Visit>
  void Drain(Visit visit) {
    for (const uint32_t number : absl::MakeSpan(used_.data(), std::exchange(used_count_, 0))) {
      visit(number, sums_[number].amounts);
      sums_[number].amounts = {};
      sums_[number].unused = true;
    }
  }

 private:
  struct Sum {
    Amounts amounts;
    bool unused = true;
  };

  std::vector<Sum> sums_;
  std::vector<uint32_t> used_;
  size_t used_count_ = 0;
};

// One member's day.
struct MemberUsage {
  Amounts amounts;
  // The CPU time of runs without GPUs.
  int64_t cpu_only_seconds = 0;
  int64_t jobs_not_started = 0;
  bool ran = false;
};

// The counts that a day has a figure of.
struct KnownCounts {
  ByResource<bool> resources{};
  bool billing = false;
};

// A table's members by account, then by the person's hash, as a day lists them.
Ranking RankMembers(const RowTable& table);

// `members` are the table's numbers for the `rows`.
void WriteUsage(const RowTable& table, absl::Span<const uint32_t> members,
                absl::Span<const MemberUsage> rows, const KnownCounts& known,
                v1::PersonalUsage& usage);

// The rows of each partition, QOS or GPU model.
class LabelRows {
 public:
  // Only reports read a label's jobs and billing, and they ask for no label but the partition.
  LabelRows(const Interned<std::string>& names, bool with_jobs);

  // Adds to the row of the member in hand.
  void Add(uint32_t label, const Amounts& amounts) { in_hand_.Add(label, amounts); }
  // `row` is that member's place in the day's usage. The places come in ascending order.
  void EndRow(uint32_t row) {
    in_hand_.Drain([&](uint32_t label, const Amounts& amounts) {
      if (entries_[label].empty()) used_.Add(order_.ranks[label]);
      entries_[label].push_back({row, amounts});
    });
  }
  // Moves the labels that have rows into `list`, in the order of their names.
  void Drain(const KnownCounts& known, google::protobuf::RepeatedPtrField<v1::LabelUsage>& list);

 private:
  struct Entry {
    uint32_t row = 0;
    Amounts amounts;
  };

  const Interned<std::string>& names_;
  bool with_jobs_;
  Ranking order_;
  RankSet used_;
  SparseAmounts in_hand_;
  std::vector<std::vector<Entry>> entries_;
};

}  // namespace daybook::aggregate
