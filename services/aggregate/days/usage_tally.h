// Who held what: a day's hours in total, by clock hour, by label and by member.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "daybook/v1/day.pb.h"
#include "services/aggregate/days/clock_hours.h"
#include "services/aggregate/days/roster.h"

namespace daybook::aggregate {

// It serves one day after another: Begin, any number of additions, Finish.
class UsageTally {
 public:
  UsageTally(const RowTable& table, const Roster& roster);

  void Begin(Interval day);
  // Adds the day's part of a run that is charged until `end`.
  void AddRun(const Row& run, Instant end);
  // `lead` is the row that puts a job on this day.
  void CountJob(const Row& lead) { ++MemberOf(lead).jobs; }
  // `cpu_seconds` is left out if the day has runs and none has a CPU count.
  void Finish(const Calendar& calendar, v1::Day& day);

 private:
  struct MemberUsage {
    int64_t gpu_seconds = 0;
    int64_t cpu_seconds = 0;
    int64_t jobs = 0;
    bool ran = false;
  };

  class Labels {
   public:
    explicit Labels(const Interned<std::string>& names);
    void Add(uint32_t label, int64_t gpu_seconds);
    void AddPerson(uint32_t label, uint32_t rank) { people_[label].Add(rank); }
    void Drain(const Roster& roster, google::protobuf::RepeatedPtrField<v1::LabelUsage>& list);

   private:
    const Interned<std::string>& names_;
    Ranking order_;
    RankSet used_;
    std::vector<int64_t> gpu_seconds_;
    std::vector<RankSet> people_;
  };

  MemberUsage& MemberOf(const Row& row) {
    const uint32_t rank = roster_.MemberRank(row);
    active_.Add(rank);
    return members_[rank];
  }
  void DrainMembers(v1::Day& day);

  const RowTable& table_;
  const Roster& roster_;
  Interval day_;
  ClockHours hours_{{}};
  // By rank.
  std::vector<MemberUsage> members_;
  RankSet active_;
  Labels models_;
  Labels partitions_;
  Labels qos_;
  bool any_run_ = false;
  bool any_cpus_ = false;
};

}  // namespace daybook::aggregate
