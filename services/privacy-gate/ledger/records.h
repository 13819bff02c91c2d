// Arithmetic on the ledger's records, and the checks that make their columns safe to index.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "common/base/enums.h"
#include "common/base/packed.h"
#include "daybook/v1/ledger.pb.h"
#include "joblog/job/resource.h"

namespace daybook::gate {

// The numbers are stored.
enum class Measure : uint8_t { kGpu, kCpu, kJobs };
inline constexpr FirstValues<Measure, 3> kMeasures;
template <typename Value>
using ByMeasure = OneEach<Measure, kMeasures.size(), Value>;

// An amount of each measure.
struct Usage {
  bool operator==(const Usage&) const = default;
  Usage& operator+=(const Usage& other) {
    gpu_seconds += other.gpu_seconds;
    cpu_seconds += other.cpu_seconds;
    jobs += other.jobs;
    return *this;
  }
  Usage& operator-=(const Usage& other) {
    return *this += {-other.gpu_seconds, -other.cpu_seconds, -other.jobs};
  }
  int64_t& operator[](Measure measure) { return this->*Field(measure); }
  int64_t operator[](Measure measure) const { return this->*Field(measure); }
  bool empty() const { return *this == Usage(); }
  bool negative() const { return gpu_seconds < 0 || cpu_seconds < 0 || jobs < 0; }

  int64_t gpu_seconds = 0;
  int64_t cpu_seconds = 0;
  int64_t jobs = 0;

 private:
  static int64_t Usage::*Field(Measure measure) {
    if (measure == Measure::kJobs) return &Usage::jobs;
    return measure == Measure::kGpu ? &Usage::gpu_seconds : &Usage::cpu_seconds;
  }
};

inline Usage UsageOf(const v1::Measures& measures) {
  return {measures.gpu_seconds(), measures.cpu_seconds(), measures.jobs()};
}
inline Usage UsageOf(const v1::Day& day) {
  return {day.gpu_seconds(), day.cpu_seconds(), day.jobs()};
}
inline Usage UsageOf(const v1::PersonalUsage& rows, int row) {
  return {rows.gpu_seconds(row), rows.cpu_seconds(row), rows.jobs(row)};
}
inline const google::protobuf::RepeatedField<int64_t>& ColumnOf(const v1::PersonalUsage& rows,
                                                                Measure measure) {
  if (measure == Measure::kJobs) return rows.jobs();
  return measure == Measure::kGpu ? rows.gpu_seconds() : rows.cpu_seconds();
}
void Store(const Usage& usage, v1::Measures& measures);

inline int64_t SecondsIn(const v1::PersonalUsage& rows, int row, Resource resource) {
  return ByResource<int64_t>{{rows.gpu_seconds(row), rows.cpu_seconds(row),
                              PackedColumn(rows.memory_mib_seconds())[row]}}[resource];
}
inline const std::string& AccountOf(const v1::PersonalUsage& rows, int row) {
  return rows.accounts(static_cast<int>(rows.account(row)));
}

// For each of the label's `rows`.
inline PackedColumn SecondsOfRows(const v1::LabelUsage& label, Resource resource) {
  const int place = static_cast<int>(resource);
  return PackedColumn(place < label.seconds_of_rows_size() ? label.seconds_of_rows(place)
                                                           : absl::string_view());
}
// The part of the day's usage that is under one of its labels. Its jobs are those that started.
v1::PersonalUsage UsageUnder(const v1::LabelUsage& label, const v1::Day& day);

inline Measure MeasureOf(const v1::Block& block) { return static_cast<Measure>(block.measure()); }
inline const std::string& AccountOf(const v1::Block& block, int entry) {
  return block.accounts(static_cast<int>(block.account(entry)));
}
int64_t AmountOf(const v1::Block& block);

// The places, from `first` up to `end`, of a block's entries for one day.
struct EntryRange {
  bool empty() const { return first == end; }

  int first = 0;
  int end = 0;
};
EntryRange EntriesOn(const v1::Block& block, int32_t date);

// Whether the block's amounts for that day are set aside, since the day no longer has them.
bool IsUnmatchedOn(const v1::Block& block, int32_t date);

// Whether the columns are of one length, the indices are in range, nothing is negative, and the
// people's rows add up to no more than the totals.
bool IsWellFormed(const v1::Day& day);

// Splits each block of format 1 into one for each measure. False if a block is malformed.
bool UpgradeAndCheck(v1::BlockRecord& block_record);

}  // namespace daybook::gate
