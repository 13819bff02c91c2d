#include "services/aggregate/days/job_tally.h"

#include <algorithm>
#include <utility>

#include "common/base/packed.h"
#include "services/aggregate/days/waits.h"

namespace daybook::aggregate {
namespace {

// Lower edges. Those of GPUs are JobSize's classes from kCpuOnly on.
constexpr std::array<int32_t, 6> kGpuEdges = {0, 1, 2, 5, 9, 17};
constexpr std::array<int32_t, 7> kNodeEdges = {1, 2, 5, 9, 17, 65, 257};

// Where each table begins among the bins.
constexpr uint32_t kNodeBins = kGpuEdges.size();
constexpr uint32_t kCoreBins = kNodeBins + kNodeEdges.size();
constexpr uint32_t kNoBin = kCoreBins + kCoreEdges.size();
static_assert(kNoBin < 32);

int64_t WholeCardsOf(int64_t parts) { return (parts + kPartsPerCard - 1) / kPartsPerCard; }

// `size` is not below the first edge.
template <size_t kCount>
uint8_t ClassOf(const std::array<int32_t, kCount>& edges, int64_t size) {
  uint8_t passed = 0;
  for (const int32_t edge : edges) passed += size >= edge ? 1 : 0;
  return passed - 1;
}

// A start before `from` comes of a wrong clock, and gives no wait.
bool HasWait(const Row& run, uint32_t from) { return from != 0 && from <= run.start; }

}  // namespace

JobTally::BinSums& JobTally::BinSums::operator+=(const BinSums& other) {
  jobs += other.jobs;
  used_seconds += other.used_seconds;
  wait_seconds += other.wait_seconds;
  limited_jobs += other.limited_jobs;
  limited_requested_seconds += other.limited_requested_seconds;
  limited_used_seconds += other.limited_used_seconds;
  return *this;
}

JobTally::JobTally(const RowTable& table, const Charging& charging)
    : table_(table),
      charging_(charging),
      has_node_counts_(table.shapes.size() == 0),
      partition_waits_(table.partitions.size()),
      bins_(kNoBin + 1),
      bins_of_member_(table.members.size()) {
  Interned<std::array<uint8_t, 3>> classes;
  sizes_.reserve(table.shapes.size());
  for (uint32_t number = 0; number < table.shapes.size(); ++number) {
    const Shape& shape = table.shapes[number];
    const Gpus& gpus = table.GpusOf(shape);
    std::array<uint8_t, 3> bins = {kNoBin, kNoBin, kNoBin};
    if (gpus.units >= 0) bins[0] = ClassOf(kGpuEdges, WholeCardsOf(gpus.parts));
    if (shape.nodes > 0) bins[1] = kNodeBins + ClassOf(kNodeEdges, shape.nodes);
    if (shape.cpus > 0) bins[2] = kCoreBins + ClassOf(kCoreEdges, shape.cpus);
    sizes_.push_back(
        {gpus.parts, shape.nodes, shape.time_limit_seconds, shape.partition, classes.Add(bins)});
    if (classes.size() > classes_.size()) {
      classes_.push_back({bins, 1U << bins[0] | 1U << bins[1] | 1U << bins[2]});
    }
    if (shape.nodes >= 0) has_node_counts_ = true;
  }
}

inline int64_t JobTally::Elapsed(const Row& run) const {
  if (const int32_t elapsed = table_.DetailsOf(run).elapsed_seconds; elapsed >= 0) return elapsed;
  return charging_.End(table_, run) - run.start;
}

void JobTally::AddJob(const JobRows& job) {
  const Row& lead = job.lead();
  ++figures_.by_state[job.last().state_number];
  if (!lead.ran()) {
    ++figures_.by_size[static_cast<size_t>(JobSize::kNotStarted)];
    return;
  }
  const Size& size = sizes_[lead.shape];
  ++classes_[size.size_class].started;
  if (HasWait(lead, lead.submit)) {
    waits_.push_back(lead.start - lead.submit);
    partition_waits_[size.partition].Add(lead.start - lead.submit);
  }
  const uint32_t eligible = table_.DetailsOf(lead).eligible;
  if (HasWait(lead, eligible)) eligible_waits_.push_back(lead.start - eligible);
  if (job.last().finished()) AddToBins(job, lead);
}

inline void JobTally::AddToBins(const JobRows& job, const Row& lead) {
  int64_t used = 0;
  for (const Row& row : job.rows()) used += row.ran() ? Elapsed(row) : 0;
  const Size& size = sizes_[lead.shape];
  const bool has_wait = HasWait(lead, lead.submit);
  const int64_t wait = has_wait ? lead.start - lead.submit : 0;
  auto& [bins, bits, started, sums] = classes_[size.size_class];
  ++sums.jobs;
  sums.used_seconds += used;
  sums.wait_seconds += wait;
  if (size.time_limit_seconds > 0) {
    ++sums.limited_jobs;
    sums.limited_requested_seconds += size.time_limit_seconds;
    sums.limited_used_seconds += used;
  }
  if (has_wait) {
    for (const uint8_t place : bins) bins_[place].waits.Add(wait);
  }
  bins_of_member_[lead.member] |= bits;
}

void JobTally::AddRecords(const Row& run) {
  if (charging_.IsRunaway(table_, run)) return;
  const Size& size = sizes_[run.shape];
  const int64_t elapsed = Elapsed(run);
  figures_.any_start = true;
  figures_.most_gpu_parts = std::max(figures_.most_gpu_parts, size.gpu_parts);
  figures_.most_gpu_part_seconds =
      std::max(figures_.most_gpu_part_seconds, absl::int128(size.gpu_parts) * elapsed);
  figures_.longest_seconds = std::max(figures_.longest_seconds, elapsed);
  figures_.most_nodes = std::max<int64_t>(figures_.most_nodes, size.nodes);
}

void JobTally::DrainClasses() {
  for (auto& [bins, bits, started, finished] : classes_) {
    const size_t by_gpus = bins[0] != kNoBin ? bins[0] : 0;
    figures_.by_size[static_cast<size_t>(JobSize::kCpuOnly) + by_gpus] += started;
    if (bins[2] != kNoBin) figures_.by_cores[bins[2] - kCoreBins] += started;
    for (const uint8_t place : bins) bins_[place].sums += finished;
    started = 0;
    finished = {};
  }
}

void JobTally::DrainBins(absl::Span<const int32_t> edges, uint32_t first,
                         absl::Span<const uint32_t> members,
                         google::protobuf::RepeatedPtrField<v1::WorkloadBin>& list) {
  for (uint32_t place = first; place < first + edges.size(); ++place) {
    const BinSums sums = std::exchange(bins_[place].sums, {});
    if (sums.jobs == 0) continue;
    Histogram& waits = bins_[place].waits;
    v1::WorkloadBin& out = *list.Add();
    out.set_from(edges[place - first]);
    out.set_jobs(sums.jobs);
    out.set_used_seconds(sums.used_seconds);
    out.set_wait_seconds(sums.wait_seconds);
    out.set_wait_samples(waits.samples());
    out.set_wait_counts(waits.Packed());
    out.set_limited_jobs(sums.limited_jobs);
    out.set_limited_requested_seconds(sums.limited_requested_seconds);
    out.set_limited_used_seconds(sums.limited_used_seconds);
    out.set_has_row(
        PackedColumn::Of(members.size(), [=, bits = bins_of_member_.data()](size_t row) {
          return bits[members[row]] >> place & 1;
        }));
    waits.Clear();
  }
}

void JobTally::Finish(absl::Span<const uint32_t> members, v1::Day& day) {
  DrainClasses();
  const Figures figures = std::exchange(figures_, {});
  for (const int64_t count : figures.by_state) {
    day.add_jobs_by_state(count);
    day.set_jobs(day.jobs() + count);
  }
  for (const int64_t count : figures.by_size) day.add_jobs_by_size(count);
  if (day.has_cpu_seconds()) {
    for (const int64_t count : figures.by_cores) day.add_jobs_by_cores(count);
  }

  *day.mutable_waits() = SummariseWaits(waits_);
  if (!eligible_waits_.empty()) *day.mutable_eligible_waits() = SummariseWaits(eligible_waits_);
  waits_.clear();
  eligible_waits_.clear();
  for (v1::LabelUsage& partition : *day.mutable_partitions()) {
    Histogram& waits = partition_waits_[table_.partitions.NumberOf(partition.name())];
    partition.set_wait_counts(waits.Packed());
    waits.Clear();
  }

  v1::Records& records = *day.mutable_records();
  records.set_largest_job_gpus(WholeCardsOf(figures.most_gpu_parts));
  records.set_largest_job_gpu_seconds(CardSeconds(figures.most_gpu_part_seconds));
  records.set_longest_job_seconds(figures.longest_seconds);
  if (figures.any_start ? figures.most_nodes >= 0 : has_node_counts_) {
    records.set_max_nodes_in_job(std::max<int64_t>(figures.most_nodes, 0));
  }

  DrainBins(kGpuEdges, 0, members, *day.mutable_workload_by_gpus());
  DrainBins(kNodeEdges, kNodeBins, members, *day.mutable_workload_by_nodes());
  DrainBins(kCoreEdges, kCoreBins, members, *day.mutable_workload_by_cores());
  bins_[kNoBin] = {};
  for (const uint32_t member : members) bins_of_member_[member] = 0;
}

}  // namespace daybook::aggregate
