#include "services/privacy-gate/rules/intake.h"

#include <algorithm>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "common/base/status.h"
#include "common/base/text.h"
#include "joblog/job/day_record.h"
#include "services/privacy-gate/ledger/records.h"
#include "services/privacy-gate/rules/corrections.h"

namespace daybook::gate {
namespace {

// Everyone with other figures in any account. Under a new secret that is everyone.
std::vector<uint64_t> ChangedPeople(const v1::PersonalUsage& before, const v1::PersonalUsage& now) {
  absl::flat_hash_map<std::pair<absl::string_view, uint64_t>, Usage> differences;
  const auto at = [&](const v1::PersonalUsage& rows, int row) -> Usage& {
    return differences[{rows.accounts(static_cast<int>(rows.account(row))), rows.person(row)}];
  };
  for (int row = 0; row < before.person_size(); ++row) at(before, row) -= UsageOf(before, row);
  for (int row = 0; row < now.person_size(); ++row) at(now, row) += UsageOf(now, row);
  std::vector<uint64_t> people;
  for (const auto& [key, difference] : differences) {
    if (!difference.empty()) people.push_back(key.second);
  }
  return people;
}

// A new state of aggregate has none of the readings that the old one gathered.
void KeepReadings(const v1::Day& stored, v1::Day& day) {
  for (const v1::SreportDay& row : stored.sreport()) {
    if (SreportOf(day, static_cast<Resource>(row.resource())) == nullptr) *day.add_sreport() = row;
  }
  const v1::DayReadings& old = stored.readings();
  if (!day.readings().has_read() && old.has_read()) {
    *day.mutable_readings()->mutable_read() = old.read();
  }
  if (!day.readings().has_written() && old.has_written()) {
    *day.mutable_readings()->mutable_written() = old.written();
  }
  if (!day.readings().has_gpu_telemetry() && old.has_gpu_telemetry()) {
    *day.mutable_readings()->mutable_gpu_telemetry() = old.gpu_telemetry();
  }
  if (!day.readings().has_storage_capacity() && old.has_storage_capacity()) {
    *day.mutable_readings()->mutable_storage_capacity() = old.storage_capacity();
  }
}

}  // namespace

absl::Status Intake::Take(v1::Day& day, absl::string_view record) {
  const Date date = DateOfNumber(day.date());
  if (!IsWellFormed(day) || date >= rules_.today()) {
    return Failure("daybook-aggregate sent a day, ", FormatDate(date),
                   ", that is malformed or not yet over; check the clock, and that both services "
                   "are of one version");
  }
  if (day.sreport().empty() && rules_.config().cluster.CapacityOn(date) == nullptr) {
    ++without_capacity_;
  }

  ASSIGN_OR_RETURN(const std::optional<v1::Day> stored, ledger_.ReadDay(date));
  if (!stored) {
    RETURN_IF_ERROR(ledger_.WritePending(date, Span::kDay));
    ASSIGN_OR_RETURN(const std::optional<v1::Day> retracted, ledger_.ReadRetractedDay(date));
    return retracted ? Replace(*retracted, day) : Write(date, record);
  }
  KeepReadings(*stored, day);
  Usage growth = UsageOf(day);
  growth -= UsageOf(*stored);
  if (growth.negative() && !replace_) {
    doubtful_.push_back(day);
    return absl::OkStatus();
  }
  return Replace(*stored, day);
}

absl::Status Intake::Retract(Date date) {
  ASSIGN_OR_RETURN(const std::optional<v1::Day> stored, ledger_.ReadDay(date));
  if (!stored) return absl::OkStatus();
  touched_.emplace(date);
  RETURN_IF_ERROR(HideBlocksOn(date, ledger_, touched_));
  return ledger_.RetractDay(date);
}

absl::Status Intake::Finish(int64_t state_since, Reporter& reporter) {
  int64_t kept = 0;
  for (const v1::Day& day : doubtful_) {
    const Date date = DateOfNumber(day.date());
    ASSIGN_OR_RETURN(const int64_t collection, ledger_.CollectionOf(date));
    ASSIGN_OR_RETURN(const std::optional<v1::Day> stored, ledger_.ReadDay(date));
    // A lower figure is a correction only if it comes from the state that sent the stored one.
    if (stored && collection >= state_since) {
      RETURN_IF_ERROR(Replace(*stored, day));
    } else {
      ++kept;
    }
  }
  if (kept > 0) {
    reporter.Warn(absl::StrCat("kept the published figures of ", Counted(kept, "day"),
                               " for which aggregate's new state has less"));
  }
  if (without_capacity_ > 0) {
    reporter.Warn(
        absl::StrCat("no capacity or utilization for ", Counted(without_capacity_, "day"),
                     " without sreport; start capacity_timeline in cluster.yaml earlier"));
  }
  return absl::OkStatus();
}

absl::Status Intake::Replace(const v1::Day& stored, const v1::Day& day) {
  const Period period(DateOfNumber(day.date()));
  std::vector<uint64_t> changed = ChangedPeople(stored.usage(), day.usage());
  if (!changed.empty()) {
    ASSIGN_OR_RETURN(v1::BlockRecord block_record, ledger_.ReadBlockRecord(period));
    changed.insert(changed.end(), block_record.changed_people().begin(),
                   block_record.changed_people().end());
    std::sort(changed.begin(), changed.end());
    changed.erase(std::unique(changed.begin(), changed.end()), changed.end());
    block_record.mutable_changed_people()->Assign(changed.begin(), changed.end());
    RETURN_IF_ERROR(ledger_.WriteBlockRecord(period, block_record));
  }
  ASSIGN_OR_RETURN(const bool withdrew, ReviewBlocks(day, ledger_, touched_));
  if (withdrew) withdrawn_.insert(period.first());
  return Write(period.first(), day.SerializeAsString());
}

absl::Status Intake::Write(Date date, absl::string_view record) {
  touched_.emplace(date);
  return ledger_.WriteDay(date, record, collection_);
}

}  // namespace daybook::gate
