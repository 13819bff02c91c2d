// What a day's jobs were like: outcomes, sizes, waits, records and workload bins.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <absl/numeric/int128.h>
#include <absl/types/span.h>

#include "common/base/histogram.h"
#include "daybook/v1/day.pb.h"
#include "services/aggregate/rows/charging.h"

namespace daybook::aggregate {

// It serves one day after another: Finish leaves it empty.
class JobTally {
 public:
  JobTally(const RowTable& table, const Charging& charging);

  // Fetches into the cache what the row will need.
  void Expect(const Row& row) const { __builtin_prefetch(sizes_.data() + row.shape); }
  // For a job that counts on this day.
  void AddJob(const JobRows& job);
  // For a run that started on this day.
  void AddRecords(const Row& run);
  // `day` has its partitions already, and `members` are those of its usage. `max_nodes_in_job` is
  // left out if no run that started has a node count or, on a day without starts, if no row of the
  // table has one.
  void Finish(absl::Span<const uint32_t> members, v1::Day& day);

 private:
  struct BinSums {
    BinSums& operator+=(const BinSums& other);

    int64_t jobs = 0;
    int64_t used_seconds = 0;
    int64_t wait_seconds = 0;
    int64_t limited_jobs = 0;
    int64_t limited_requested_seconds = 0;
    int64_t limited_used_seconds = 0;
  };
  struct Bin {
    BinSums sums;
    Histogram waits;
  };

  // The jobs that fall into the same classes by GPUs, nodes and cores are summed as one.
  struct SizeClass {
    // Places in `bins_`, and a bit for each. The last place is for a count that is not known.
    std::array<uint8_t, 3> bins{};
    uint32_t bits = 0;
    int64_t started = 0;
    BinSums finished;
  };

  struct Figures {
    std::array<int64_t, kJobStateNames.size()> by_state{};
    std::array<int64_t, kJobSizeNames.size()> by_size{};
    std::array<int64_t, kCoreEdges.size()> by_cores{};
    int64_t most_gpu_parts = 0;
    absl::int128 most_gpu_part_seconds = 0;
    int64_t longest_seconds = 0;
    int64_t most_nodes = kUnknown;
    bool any_start = false;
  };

  // What the figures need of a shape.
  struct alignas(32) Size {
    int64_t gpu_parts = 0;
    int32_t nodes = 0;
    int32_t time_limit_seconds = 0;
    uint32_t partition = 0;
    uint32_t size_class = 0;
  };

  int64_t Elapsed(const Row& run) const;
  void AddToBins(const JobRows& job, const Row& lead);
  void DrainClasses();
  void DrainBins(absl::Span<const int32_t> edges, uint32_t first,
                 absl::Span<const uint32_t> members,
                 google::protobuf::RepeatedPtrField<v1::WorkloadBin>& list);

  const RowTable& table_;
  Charging charging_;
  // By shape.
  std::vector<Size> sizes_;
  std::vector<SizeClass> classes_;
  bool has_node_counts_;
  Figures figures_;
  std::vector<uint32_t> waits_;
  std::vector<uint32_t> eligible_waits_;
  // By partition.
  std::vector<Histogram> partition_waits_;
  std::vector<Bin> bins_;
  // For each member, a bit for each bin that has one of their jobs.
  std::vector<uint32_t> bins_of_member_;
};

}  // namespace daybook::aggregate
