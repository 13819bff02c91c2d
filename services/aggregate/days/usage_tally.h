// Who held what: a day's hours of each resource in total, by clock hour, by label and by member.
#pragma once

#include <array>
#include <cstdint>
#include <tuple>
#include <vector>

#include "daybook/v1/day.pb.h"
#include "services/aggregate/days/clock_hours.h"
#include "services/aggregate/days/usage_rows.h"

namespace daybook::aggregate {

// It serves one day after another: Begin, any number of additions, Finish.
class UsageTally {
 public:
  explicit UsageTally(const RowTable& table);

  void Begin(Interval day);
  // Fetches into the cache what the row will need.
  void Expect(const Row& row) const { __builtin_prefetch(holdings_.data() + row.shape); }
  // Adds the day's part of a run that is charged until `end`. `starts_job` if it is the row that
  // puts a job on this day.
  void AddRun(const Row& run, Instant end, bool starts_job);
  void AddJobNotStarted(const Row& lead);
  // A resource is left out if the runs that lack its count hold over 1% of the day's run time. On a
  // day without runs, it is left out if no row of the table has the count.
  void Finish(const Calendar& calendar, v1::Day& day);

  // The table's member for each row of the usage that Finish last wrote.
  absl::Span<const uint32_t> members() const { return members_; }

 private:
  // The partition, the QOS and the mix of GPUs.
  using Labels = std::tuple<uint32_t, uint32_t, uint32_t>;

  // What the runs of one shape hold. A count that the log lacks is zero.
  struct alignas(32) Holding {
    int64_t gpu_parts = 0;
    ByResource<int32_t> counts{};
    int32_t billing = 0;
    uint32_t labels = 0;
    // A bit for each resource, and then for billing, whose count the log lacks.
    uint32_t lacks = 0;
  };

  // A run's part of the day.
  struct RunPart {
    // In place of the GPU time it has the runs' own, which Distribute multiplies by the mix.
    Amounts amounts;
    uint32_t labels = 0;
    // The member's run before this one.
    uint32_t previous = 0;
  };

  struct Sums {
    // By Holding::lacks. Each run has at least a second here.
    std::array<int64_t, 2 << kResources.size()> run_seconds{};
    int64_t gpu_unit_seconds = 0;
    // As in v1::CpuTime.
    int64_t cpu_used = 0;
    int64_t cpu_allocated = 0;
    int64_t cpu_ended = 0;
  };

  KnownCounts Known() const;
  void Distribute(uint32_t labels, Amounts amounts, const KnownCounts& known);
  void AddRow(uint32_t member, const KnownCounts& known);
  void WriteTotals(const KnownCounts& known, v1::Day& day) const;

  const RowTable& table_;
  Ranking roster_;
  Interned<Labels> labels_;
  std::vector<Holding> holdings_;
  KnownCounts known_when_idle_;

  std::vector<RunPart> runs_;
  // By labels, for the member in hand.
  SparseAmounts by_labels_;
  // By member.
  std::vector<uint32_t> last_run_;
  std::vector<int64_t> jobs_not_started_;
  RankSet present_;

  Interval day_;
  Sums sums_;
  ClockHours hours_;
  std::vector<uint32_t> members_;
  std::vector<MemberUsage> rows_;
  LabelRows models_;
  LabelRows partitions_;
  LabelRows qos_;
};

}  // namespace daybook::aggregate
