#include "services/aggregate/days/usage_tally.h"

#include <algorithm>
#include <utility>

#include <absl/numeric/int128.h>

namespace daybook::aggregate {
namespace {

// A run that was suspended has its CPU time spread evenly. Each day gets the difference of two
// running totals, so that the days add up to exactly CPUs x ElapsedRaw.
int64_t CpuSeconds(const Row& run, int64_t elapsed, int64_t cpus, Interval part) {
  if (!run.ended() || elapsed < 0 || elapsed >= run.span()) return cpus * (part.end - part.begin);
  const auto total_at = [&](Instant instant) {
    return static_cast<int64_t>(absl::int128(cpus * elapsed) * (instant - run.start) / run.span());
  };
  return total_at(part.end) - total_at(part.begin);
}

}  // namespace

UsageTally::Labels::Labels(const Interned<std::string>& names)
    : names_(names),
      order_(names.size(), [&](uint32_t a, uint32_t b) { return names[a] < names[b]; }),
      gpu_seconds_(names.size()),
      people_(names.size()) {}

inline void UsageTally::Labels::Add(uint32_t label, int64_t gpu_seconds) {
  if (gpu_seconds_[label] == 0) used_.Add(order_.ranks[label]);
  gpu_seconds_[label] += gpu_seconds;
}

void UsageTally::Labels::Drain(const Roster& roster,
                               google::protobuf::RepeatedPtrField<v1::LabelUsage>& list) {
  used_.Drain([&](uint32_t rank) {
    const uint32_t label = order_.numbers[rank];
    v1::LabelUsage& usage = *list.Add();
    usage.set_name(names_[label]);
    usage.set_gpu_seconds(std::exchange(gpu_seconds_[label], 0));
    roster.Drain(people_[label], *usage.mutable_people());
  });
}

UsageTally::UsageTally(const RowTable& table, const Roster& roster)
    : table_(table),
      roster_(roster),
      members_(table.members.size()),
      models_(table.models),
      partitions_(table.partitions),
      qos_(table.qos) {}

void UsageTally::Begin(Interval day) {
  day_ = day;
  hours_ = ClockHours(day);
  any_run_ = false;
  any_cpus_ = false;
}

void UsageTally::AddRun(const Row& run, Instant end) {
  const Shape& shape = table_.ShapeOf(run);
  const Interval part{std::max<Instant>(run.start, day_.begin), std::min(end, day_.end)};
  const int64_t seconds = part.end - part.begin;
  MemberUsage& member = MemberOf(run);
  member.ran = true;
  any_run_ = true;
  if (shape.cpus >= 0) {
    any_cpus_ = true;
    member.cpu_seconds += CpuSeconds(run, table_.DetailsOf(run).elapsed_seconds, shape.cpus, part);
  }
  if (seconds <= 0) return;

  int64_t gpus = 0;
  for (const auto& [model, count] : table_.gpu_mixes[shape.gpu_mix]) {
    models_.Add(model, count * seconds);
    gpus += count;
  }
  if (gpus == 0) return;
  const uint32_t person = roster_.PersonRank(run);
  member.gpu_seconds += gpus * seconds;
  hours_.Add(part, gpus);
  partitions_.Add(shape.partition, gpus * seconds);
  partitions_.AddPerson(shape.partition, person);
  qos_.Add(shape.qos, gpus * seconds);
  qos_.AddPerson(shape.qos, person);
}

void UsageTally::DrainMembers(v1::Day& day) {
  v1::PersonalUsage& usage = *day.mutable_usage();
  int64_t account = -1;
  active_.Drain([&](uint32_t rank) {
    const Member& member = roster_.MemberAt(rank);
    const MemberUsage figures = std::exchange(members_[rank], {});
    if (std::exchange(account, member.account) != member.account) {
      usage.add_accounts(table_.accounts[member.account]);
    }
    usage.add_account(usage.accounts_size() - 1);
    usage.add_person(table_.people[member.person].hash);
    usage.add_gpu_seconds(figures.gpu_seconds);
    usage.add_cpu_seconds(figures.cpu_seconds);
    usage.add_jobs(figures.jobs);
    usage.add_ran(figures.ran);
    day.set_gpu_seconds(day.gpu_seconds() + figures.gpu_seconds);
    day.set_cpu_seconds(day.cpu_seconds() + figures.cpu_seconds);
  });
}

void UsageTally::Finish(const Calendar& calendar, v1::Day& day) {
  day.set_cpu_seconds(0);
  DrainMembers(day);
  if (any_run_ && !any_cpus_) day.clear_cpu_seconds();
  for (const int64_t seconds : hours_.Totals(calendar)) day.add_hourly_gpu_seconds(seconds);
  models_.Drain(roster_, *day.mutable_models());
  partitions_.Drain(roster_, *day.mutable_partitions());
  qos_.Drain(roster_, *day.mutable_qos());
}

}  // namespace daybook::aggregate
