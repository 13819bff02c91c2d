#include "services/aggregate/days/usage_tally.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include <absl/numeric/int128.h>

namespace daybook::aggregate {
namespace {

// The clock hours count in parts, since a run can hold a part of a card, and one that was suspended
// holds a part of each core.
constexpr ByResource<int64_t> kPartsPerUnit = {{kPartsPerCard, 1024, 1}};

constexpr uint32_t kLacksBilling = 1 << kResources.size();
constexpr uint32_t LacksBit(Resource resource) { return 1 << static_cast<int>(resource); }

constexpr uint32_t kNoRun = ~uint32_t{0};

// A run that was suspended has its CPU time spread evenly. Each day gets the difference of two
// running totals, so that the days add up to exactly CPUs x ElapsedRaw.
int64_t SuspendedCpuSeconds(const Row& run, int64_t whole, Interval part) {
  const auto total_at = [&](Instant instant) {
    return static_cast<int64_t>(absl::int128(whole) * (instant - run.start) / run.span());
  };
  return total_at(part.end) - total_at(part.begin);
}

}  // namespace

UsageTally::UsageTally(const RowTable& table)
    : table_(table),
      roster_(RankMembers(table)),
      last_run_(table.members.size(), kNoRun),
      jobs_not_started_(table.members.size()),
      models_(table.models, /*with_jobs=*/false),
      partitions_(table.partitions, /*with_jobs=*/true),
      qos_(table.qos, /*with_jobs=*/false) {
  if (table.shapes.size() == 0) known_when_idle_ = {{{true, true, true}}, true};
  holdings_.reserve(table.shapes.size());
  for (uint32_t number = 0; number < table.shapes.size(); ++number) {
    const Shape& shape = table.shapes[number];
    Holding holding{.gpu_parts = table.GpusOf(shape).parts,
                    .billing = std::max(shape.billing, 0),
                    .labels = labels_.Add({shape.partition, shape.qos, shape.gpu_mix}),
                    .lacks = shape.billing < 0 ? kLacksBilling : 0};
    for (const Resource resource : kResources) {
      const auto count = static_cast<int32_t>(table.CountsOf(shape)[resource]);
      holding.counts[resource] = std::max(count, 0);
      if (count < 0) holding.lacks |= LacksBit(resource);
      if (count >= 0) known_when_idle_.resources[resource] = true;
    }
    if (shape.billing >= 0) known_when_idle_.billing = true;
    holdings_.push_back(holding);
  }
  by_labels_ = SparseAmounts(labels_.size());
}

void UsageTally::Begin(Interval day) {
  day_ = day;
  sums_ = {};
  hours_ = ClockHours(day);
  runs_.clear();
}

void UsageTally::AddRun(const Row& run, Instant end, bool starts_job) {
  const Holding& holding = holdings_[run.shape];
  const Details details = table_.DetailsOf(run);
  const Interval part{std::max<Instant>(run.start, day_.begin), std::min(end, day_.end)};
  const int64_t seconds = part.end - part.begin;
  sums_.run_seconds[holding.lacks] += std::max<int64_t>(seconds, 1);
  sums_.gpu_unit_seconds += holding.counts[Resource::kGpu] * seconds;

  const int64_t cpus = holding.counts[Resource::kCpu];
  int64_t cpu_parts = cpus * kPartsPerUnit[Resource::kCpu];
  int64_t cpu_seconds = cpus * seconds;
  int64_t elapsed = run.span();
  if (run.ended() && details.elapsed_seconds >= 0 && details.elapsed_seconds < elapsed) {
    elapsed = details.elapsed_seconds;
    cpu_seconds = SuspendedCpuSeconds(run, cpus * elapsed, part);
    cpu_parts = static_cast<int64_t>(absl::int128(cpu_parts) * elapsed / run.span());
  }
  const int64_t memory = holding.counts[Resource::kMemory];
  hours_.Add(part, {{holding.gpu_parts, cpu_parts, memory}});
  runs_.push_back(
      {{{{seconds, cpu_seconds, memory * seconds}}, holding.billing * seconds, starts_job ? 1 : 0},
       holding.labels,
       std::exchange(last_run_[run.member], runs_.size())});
  present_.Add(roster_.ranks[run.member]);

  if (!run.ended() || run.end > day_.end) return;
  sums_.cpu_ended += cpus * elapsed;
  if (details.used_cpu_seconds < 0 || cpus == 0) return;
  sums_.cpu_used += details.used_cpu_seconds;
  sums_.cpu_allocated += cpus * elapsed;
}

void UsageTally::AddJobNotStarted(const Row& lead) {
  ++jobs_not_started_[lead.member];
  present_.Add(roster_.ranks[lead.member]);
}

KnownCounts UsageTally::Known() const {
  const auto& seconds = sums_.run_seconds;
  const int64_t all = std::accumulate(seconds.begin(), seconds.end(), int64_t{0});
  if (all == 0) return known_when_idle_;
  const auto seldom_lacks = [&](uint32_t bit) {
    int64_t lacking = 0;
    for (uint32_t lacks = 0; lacks < seconds.size(); ++lacks) {
      if ((lacks & bit) != 0) lacking += seconds[lacks];
    }
    return lacking <= all / 100;
  };
  KnownCounts known{.billing = seldom_lacks(kLacksBilling)};
  for (const Resource resource : kResources) {
    known.resources[resource] = seldom_lacks(LacksBit(resource));
  }
  return known;
}

// Parts of cards are rounded here, once, so that every table adds up to the same total.
inline void UsageTally::Distribute(uint32_t labels, Amounts amounts, const KnownCounts& known) {
  const auto [partition, qos, mix] = labels_[labels];
  const Gpus& gpus = table_.gpu_mixes[mix];
  int64_t gpu_seconds = 0;
  for (const auto& [model, parts] : gpus.parts_by_model) {
    const int64_t seconds = CardSeconds(parts * amounts.seconds[Resource::kGpu]);
    if (seconds == 0 || !known.resources[Resource::kGpu]) continue;
    gpu_seconds += seconds;
    models_.Add(model, {.seconds = {{seconds}}});
  }
  amounts.seconds[Resource::kGpu] = gpu_seconds;
  for (const Resource resource : kResources) {
    if (!known.resources[resource]) amounts.seconds[resource] = 0;
  }
  partitions_.Add(partition, amounts);
  qos_.Add(qos, amounts);
  MemberUsage& usage = rows_.back();
  usage.amounts += amounts;
  usage.cpu_only_seconds += gpus.parts == 0 ? amounts.seconds[Resource::kCpu] : 0;
  usage.ran = true;
}

[[gnu::flatten]] void UsageTally::AddRow(uint32_t member, const KnownCounts& known) {
  members_.push_back(member);
  rows_.push_back({.jobs_not_started = std::exchange(jobs_not_started_[member], 0)});
  for (uint32_t at = std::exchange(last_run_[member], kNoRun); at != kNoRun;
       at = runs_[at].previous) {
    by_labels_.Add(runs_[at].labels, runs_[at].amounts);
  }
  by_labels_.Drain([&](uint32_t labels, const Amounts& sum) { Distribute(labels, sum, known); });
  for (LabelRows* table : {&models_, &partitions_, &qos_}) table->EndRow(rows_.size() - 1);
}

void UsageTally::WriteTotals(const KnownCounts& known, v1::Day& day) const {
  Amounts total;
  int64_t cpu_only_seconds = 0;
  for (const MemberUsage& row : rows_) {
    total += row.amounts;
    cpu_only_seconds += row.cpu_only_seconds;
  }
  day.set_gpu_seconds(total.seconds[Resource::kGpu]);
  day.set_gpus_unknown(!known.resources[Resource::kGpu]);
  if (!day.gpus_unknown() && sums_.gpu_unit_seconds != day.gpu_seconds()) {
    day.set_gpu_unit_seconds(sums_.gpu_unit_seconds);
  }
  if (known.resources[Resource::kCpu]) {
    day.set_cpu_seconds(total.seconds[Resource::kCpu]);
    day.set_cpu_only_seconds(cpu_only_seconds);
    v1::CpuTime& time = *day.mutable_cpu_time();
    time.set_used_seconds(sums_.cpu_used);
    time.set_allocated_seconds(sums_.cpu_allocated);
    time.set_ended_seconds(sums_.cpu_ended);
  }
  if (known.resources[Resource::kMemory]) {
    day.set_memory_mib_seconds(total.seconds[Resource::kMemory]);
  }
  if (known.billing) day.set_billing_seconds(total.billing_seconds);
}

void UsageTally::Finish(const Calendar& calendar, v1::Day& day) {
  const KnownCounts known = Known();
  members_.clear();
  rows_.clear();
  present_.Drain([&](uint32_t rank) { AddRow(roster_.numbers[rank], known); });
  WriteTotals(known, day);
  WriteUsage(table_, members_, rows_, known, *day.mutable_usage());
  models_.Drain(known, *day.mutable_models());
  partitions_.Drain(known, *day.mutable_partitions());
  qos_.Drain(known, *day.mutable_qos());
  day.set_labels_have_usage(true);

  const ByResource<google::protobuf::RepeatedField<int64_t>*> hourly = {
      {day.mutable_hourly_gpu_seconds(), day.mutable_hourly_cpu_seconds(),
       day.mutable_hourly_memory_mib_seconds()}};
  for (const Resource resource : kResources) {
    if (!known.resources[resource]) continue;
    const int64_t unit = kPartsPerUnit[resource];
    for (const int64_t parts : hours_.Totals(resource, calendar)) {
      hourly[resource]->Add((parts + unit / 2) / unit);
    }
  }
}

}  // namespace daybook::aggregate
