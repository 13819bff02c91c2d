// The gate's memory: each day as aggregate last sent it, all that was ever named, and the line of
// releases. It holds hashes of user names, and so is private. For one thread at a time.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <google/protobuf/arena.h>

#include "common/base/files.h"
#include "common/store/database.h"
#include "daybook/v1/ledger.pb.h"
#include "services/privacy-gate/ledger/period.h"

namespace daybook::gate {

struct StoredDay {
  Date date() const { return DateOfNumber(record.date()); }

  // Both live in their month's arena.
  const v1::Day& record;
  v1::BlockRecord& block_record;
};

// For records of many small parts, which take longer to allocate one by one than to parse.
std::unique_ptr<google::protobuf::Arena> MakeArena();

struct PeriodBlocks {
  Period period;
  v1::BlockRecord block_record;
};

struct StoredMonth {
  // Every record whose blocks may have a part of one of its days.
  std::vector<const v1::BlockRecord*> RecordsOver(const StoredDay& day) const;

  Month month;
  std::unique_ptr<google::protobuf::Arena> arena = MakeArena();
  // Each oldest first. No date is in both.
  std::vector<StoredDay> days;
  std::vector<v1::AdoptedDay> adopted;
  v1::BlockRecord block_record;
  // There are several if the start of the reporting year has been changed.
  std::vector<PeriodBlocks> years;
};

// For each day that has a release before it, the next one: its own, its month's or its year's.
using PendingDays = std::map<Date, Span>;

class Ledger {
 public:
  static Path FileIn(const Path& folder) { return folder / "ledger.db"; }

  // A missing file is an empty ledger.
  static absl::StatusOr<Ledger> Open(const Path& file);
  // Nothing that is done to it lasts.
  static absl::StatusOr<Ledger> OpenForTrial(const Path& file);
  // The same for an operator's question, for which the folder `state` must have a ledger.
  static absl::StatusOr<Ledger> OpenToAnswer(const Path& state);

  absl::Status Transact(absl::FunctionRef<absl::Status()> work) { return database_.Transact(work); }
  absl::Status CheckIntegrity() { return database_.CheckIntegrity(); }

  // A record that was never written is read as an empty one, unless it is optional.
  absl::StatusOr<v1::LedgerHead> ReadHead();
  absl::Status WriteHead(const v1::LedgerHead& head);

  absl::StatusOr<std::optional<v1::Day>> ReadDay(Date date);
  // The number of the collection that last wrote the day.
  absl::StatusOr<int64_t> CollectionOf(Date date);
  absl::Status WriteDay(Date date, absl::string_view record, int64_t collection);
  // Ascending, without the adopted ones.
  absl::StatusOr<std::vector<Date>> Dates();

  // Sets a day's record aside until the day is written again. Its blocks stay.
  absl::Status RetractDay(Date date);
  absl::StatusOr<std::optional<v1::Day>> ReadRetractedDay(Date date);
  absl::StatusOr<std::vector<Date>> RetractedDates();

  absl::StatusOr<v1::BlockRecord> ReadBlockRecord(const Period& period);
  absl::Status WriteBlockRecord(const Period& period, const v1::BlockRecord& block_record);
  // The released years that share a day with the period.
  absl::StatusOr<std::vector<PeriodBlocks>> ReadYearsOver(const Period& period);

  absl::StatusOr<v1::MonthDetail> ReadDetail(Month month);
  absl::Status WriteDetail(Month month, const v1::MonthDetail& detail);
  absl::StatusOr<v1::RulesMemory> ReadRulesMemory();
  absl::Status WriteRulesMemory(const v1::RulesMemory& memory);

  absl::StatusOr<PendingDays> ReadPending();
  // No value: the day has had all its releases.
  absl::Status WritePending(Date date, std::optional<Span> next);
  absl::Status MakeAllPending();

  // Those with a day, adopted or not, oldest first.
  absl::StatusOr<std::vector<Month>> Months();
  absl::StatusOr<StoredMonth> ReadMonth(Month month);

  absl::StatusOr<v1::MonthDigest> ReadDigest(Month month);
  absl::Status WriteDigest(const v1::MonthDigest& digest);

  absl::StatusOr<std::vector<Date>> AdoptedDates();
  absl::StatusOr<std::vector<v1::AdoptedDay>> ReadAdoptedDays(const Period& period);
  absl::Status WriteAdoptedDay(const v1::AdoptedDay& day);
  absl::Status DeleteAdoptedDay(Date date);
  absl::StatusOr<v1::AdoptedHistory> ReadAdoptedHistory();
  absl::Status WriteAdoptedHistory(const v1::AdoptedHistory& history);

  // The digest of each signed release, oldest first.
  absl::StatusOr<std::vector<std::string>> ReadReleases();
  absl::Status AppendRelease(const std::string& digest);

 private:
  explicit Ledger(Database database) : database_(std::move(database)) {}

  absl::Status Parse(const SqlRow& row, google::protobuf::MessageLite& record) const;
  absl::Status Parse(const SqlRow& row, v1::Day& day) const;
  absl::Status ReadBlockRecord(const Period& period, v1::BlockRecord& block_record);
  absl::StatusOr<std::optional<v1::Day>> ReadDay(absl::string_view sql, Date date);
  absl::StatusOr<std::vector<Date>> ReadDates(absl::string_view sql,
                                              const std::vector<SqlValue>& keys = {});
  template <typename Record>
  absl::StatusOr<std::vector<Record>> ReadAll(absl::string_view sql,
                                              const std::vector<SqlValue>& keys);
  template <typename Record>
  absl::StatusOr<Record> ReadOne(absl::string_view sql, const std::vector<SqlValue>& keys);
  // The record is the statement's last value.
  absl::Status Write(absl::string_view sql, std::vector<SqlValue> keys,
                     const google::protobuf::MessageLite& record);

  Database database_;
};

}  // namespace daybook::gate
