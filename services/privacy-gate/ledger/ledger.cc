#include "services/privacy-gate/ledger/ledger.h"

#include "common/base/status.h"
#include "joblog/job/stored_day.h"
#include "services/privacy-gate/ledger/format1.h"
#include "services/privacy-gate/ledger/records.h"

namespace daybook::gate {
namespace {

const Schema& LedgerSchema() {
  static const Schema schema{0x44424c47,
                             {R"sql(
    CREATE TABLE singles (name TEXT PRIMARY KEY, record BLOB NOT NULL);
    CREATE TABLE days (date INTEGER PRIMARY KEY, collection INTEGER NOT NULL, record BLOB NOT NULL);
    CREATE TABLE months (first INTEGER PRIMARY KEY);
    CREATE TABLE books (span INTEGER NOT NULL, first INTEGER NOT NULL, record BLOB NOT NULL,
                        PRIMARY KEY (span, first));
    CREATE TABLE pending (date INTEGER PRIMARY KEY, span INTEGER NOT NULL);
    CREATE TABLE digests (first INTEGER PRIMARY KEY, record BLOB NOT NULL);
    CREATE TABLE adopted_days (date INTEGER PRIMARY KEY, record BLOB NOT NULL);
    CREATE TABLE releases (position INTEGER PRIMARY KEY, digest TEXT NOT NULL);
  )sql",
                              R"sql(
    CREATE TABLE retracted_days (date INTEGER PRIMARY KEY, record BLOB NOT NULL);
    CREATE TABLE details (first INTEGER PRIMARY KEY, record BLOB NOT NULL);
    CREATE INDEX day_dates ON days (date);
    CREATE INDEX adopted_dates ON adopted_days (date);
    DROP TABLE months;
    DELETE FROM digests;
  )sql"}};
  return schema;
}

int64_t Key(Date date) { return DayNumber(date); }
int64_t Key(Span span) { return static_cast<int64_t>(span); }
Date DateIn(const SqlRow& row) { return DateOfNumber(static_cast<int32_t>(row.Integer(0))); }

constexpr char kReadSingle[] = "SELECT record FROM singles WHERE name = ?";
constexpr char kWriteSingle[] = "INSERT OR REPLACE INTO singles VALUES (?, ?)";
constexpr absl::string_view kHeadName = "head";
constexpr absl::string_view kHistoryName = "adopted history";
constexpr absl::string_view kMemoryName = "rules";

}  // namespace

std::unique_ptr<google::protobuf::Arena> MakeArena() {
  google::protobuf::ArenaOptions options;
  options.start_block_size = 8 << 10;
  options.max_block_size = 64 << 10;
  return std::make_unique<google::protobuf::Arena>(options);
}

std::vector<const v1::BlockRecord*> StoredMonth::RecordsOver(const StoredDay& day) const {
  std::vector<const v1::BlockRecord*> records = {&day.block_record, &block_record};
  for (const PeriodBlocks& year : years) records.push_back(&year.block_record);
  return records;
}

absl::StatusOr<Ledger> Ledger::Open(const Path& file) {
  ASSIGN_OR_RETURN(Database database, Database::Open(file, LedgerSchema()));
  return Ledger(std::move(database));
}

absl::StatusOr<Ledger> Ledger::OpenForTrial(const Path& file) {
  ASSIGN_OR_RETURN(Database database, Database::OpenForTrial(file, LedgerSchema()));
  return Ledger(std::move(database));
}

absl::StatusOr<Ledger> Ledger::OpenToAnswer(const Path& state) {
  if (Exists(FileIn(state))) return OpenForTrial(FileIn(state));
  return Failure(state.string(),
                 ": no ledger that you may read; give the --state of `daybook run`");
}

absl::Status Ledger::Parse(const SqlRow& row, google::protobuf::MessageLite& record) const {
  const absl::string_view bytes = row.Bytes(0);
  if (record.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return absl::OkStatus();
  return database_.Damaged(record.GetTypeName());
}

absl::Status Ledger::Parse(const SqlRow& row, v1::Day& day) const {
  const bool sound = ParseDay(row.Bytes(0), day) && IsWellFormed(day);
  return sound ? absl::OkStatus() : database_.Damaged("a day");
}

template <typename Record>
absl::StatusOr<std::vector<Record>> Ledger::ReadAll(absl::string_view sql,
                                                    const std::vector<SqlValue>& keys) {
  std::vector<Record> records;
  RETURN_IF_ERROR(database_.Query(
      sql, keys, [&](const SqlRow& row) { return Parse(row, records.emplace_back()); }));
  for (Record& record : records) Upgrade(record);
  return records;
}

template <typename Record>
absl::StatusOr<Record> Ledger::ReadOne(absl::string_view sql, const std::vector<SqlValue>& keys) {
  ASSIGN_OR_RETURN(std::vector<Record> records, ReadAll<Record>(sql, keys));
  return records.empty() ? Record() : std::move(records.front());
}

absl::Status Ledger::Write(absl::string_view sql, std::vector<SqlValue> keys,
                           const google::protobuf::MessageLite& record) {
  const std::string bytes = record.SerializeAsString();
  keys.emplace_back(Blob{bytes});
  return database_.Execute(sql, keys);
}

absl::StatusOr<v1::LedgerHead> Ledger::ReadHead() {
  return ReadOne<v1::LedgerHead>(kReadSingle, {kHeadName});
}

absl::Status Ledger::WriteHead(const v1::LedgerHead& head) {
  return Write(kWriteSingle, {kHeadName}, head);
}

absl::StatusOr<std::vector<Date>> Ledger::ReadDates(absl::string_view sql,
                                                    const std::vector<SqlValue>& keys) {
  std::vector<Date> dates;
  RETURN_IF_ERROR(database_.Query(sql, keys, [&](const SqlRow& row) {
    dates.push_back(DateIn(row));
    return absl::OkStatus();
  }));
  return dates;
}

absl::StatusOr<std::optional<v1::Day>> Ledger::ReadDay(Date date) {
  return ReadDay("SELECT record FROM days WHERE date = ?", date);
}

absl::StatusOr<std::optional<v1::Day>> Ledger::ReadDay(absl::string_view sql, Date date) {
  std::optional<v1::Day> day;
  RETURN_IF_ERROR(database_.Query(sql, {Key(date)},
                                  [&](const SqlRow& row) { return Parse(row, day.emplace()); }));
  return day;
}

absl::StatusOr<int64_t> Ledger::CollectionOf(Date date) {
  int64_t collection = 0;
  RETURN_IF_ERROR(database_.Query("SELECT collection FROM days WHERE date = ?", {Key(date)},
                                  [&](const SqlRow& row) {
                                    collection = row.Integer(0);
                                    return absl::OkStatus();
                                  }));
  return collection;
}

absl::Status Ledger::WriteDay(Date date, absl::string_view record, int64_t collection) {
  RETURN_IF_ERROR(database_.Execute("DELETE FROM retracted_days WHERE date = ?", {Key(date)}));
  return database_.Execute("INSERT OR REPLACE INTO days VALUES (?, ?, ?)",
                           {Key(date), collection, Blob{record}});
}

absl::StatusOr<std::vector<Date>> Ledger::Dates() {
  return ReadDates("SELECT date FROM days ORDER BY date");
}

absl::Status Ledger::RetractDay(Date date) {
  RETURN_IF_ERROR(database_.Execute(
      "INSERT INTO retracted_days SELECT date, record FROM days WHERE date = ?", {Key(date)}));
  RETURN_IF_ERROR(database_.Execute("DELETE FROM days WHERE date = ?", {Key(date)}));
  return WritePending(date, std::nullopt);
}

absl::StatusOr<std::optional<v1::Day>> Ledger::ReadRetractedDay(Date date) {
  return ReadDay("SELECT record FROM retracted_days WHERE date = ?", date);
}

absl::StatusOr<std::vector<Date>> Ledger::RetractedDates() {
  return ReadDates("SELECT date FROM retracted_days ORDER BY date");
}

absl::Status Ledger::ReadBlockRecord(const Period& period, v1::BlockRecord& block_record) {
  RETURN_IF_ERROR(database_.Query("SELECT record FROM books WHERE span = ? AND first = ?",
                                  {Key(period.span()), Key(period.first())},
                                  [&](const SqlRow& row) { return Parse(row, block_record); }));
  return UpgradeAndCheck(block_record) ? absl::OkStatus() : database_.Damaged("a block");
}

absl::StatusOr<v1::BlockRecord> Ledger::ReadBlockRecord(const Period& period) {
  v1::BlockRecord block_record;
  RETURN_IF_ERROR(ReadBlockRecord(period, block_record));
  return block_record;
}

absl::Status Ledger::WriteBlockRecord(const Period& period, const v1::BlockRecord& block_record) {
  return Write("INSERT OR REPLACE INTO books VALUES (?, ?, ?)",
               {Key(period.span()), Key(period.first())}, block_record);
}

absl::StatusOr<std::vector<PeriodBlocks>> Ledger::ReadYearsOver(const Period& period) {
  const Date earliest(Month(period.first()) - 11);
  ASSIGN_OR_RETURN(const std::vector<Date> firsts,
                   ReadDates("SELECT first FROM books WHERE span = ? AND first BETWEEN ? AND ?",
                             {Key(Span::kYear), Key(earliest), Key(period.last())}));
  std::vector<PeriodBlocks> years;
  for (const Date first : firsts) {
    years.push_back({Period::YearFrom(Month(first))});
    RETURN_IF_ERROR(ReadBlockRecord(years.back().period, years.back().block_record));
  }
  return years;
}

absl::StatusOr<v1::MonthDetail> Ledger::ReadDetail(Month month) {
  return ReadOne<v1::MonthDetail>("SELECT record FROM details WHERE first = ?", {Key(Date(month))});
}

absl::Status Ledger::WriteDetail(Month month, const v1::MonthDetail& detail) {
  return Write("INSERT OR REPLACE INTO details VALUES (?, ?)", {Key(Date(month))}, detail);
}

absl::StatusOr<v1::RulesMemory> Ledger::ReadRulesMemory() {
  return ReadOne<v1::RulesMemory>(kReadSingle, {kMemoryName});
}

absl::Status Ledger::WriteRulesMemory(const v1::RulesMemory& memory) {
  return Write(kWriteSingle, {kMemoryName}, memory);
}

absl::StatusOr<PendingDays> Ledger::ReadPending() {
  PendingDays pending;
  RETURN_IF_ERROR(database_.Query("SELECT date, span FROM pending", {}, [&](const SqlRow& row) {
    pending.emplace(DateIn(row), static_cast<Span>(row.Integer(1)));
    return absl::OkStatus();
  }));
  return pending;
}

absl::Status Ledger::WritePending(Date date, std::optional<Span> next) {
  if (!next) return database_.Execute("DELETE FROM pending WHERE date = ?", {Key(date)});
  return database_.Execute("INSERT OR REPLACE INTO pending VALUES (?, ?)", {Key(date), Key(*next)});
}

absl::Status Ledger::MakeAllPending() {
  return database_.Execute("INSERT OR REPLACE INTO pending SELECT date, ? FROM days",
                           {Key(Span::kDay)});
}

absl::StatusOr<std::vector<Month>> Ledger::Months() {
  ASSIGN_OR_RETURN(
      const std::vector<Date> dates,
      ReadDates("SELECT date FROM days UNION SELECT date FROM adopted_days ORDER BY date"));
  std::vector<Month> months;
  for (const Date date : dates) {
    if (months.empty() || months.back() != Month(date)) months.emplace_back(date);
  }
  return months;
}

absl::StatusOr<StoredMonth> Ledger::ReadMonth(Month month) {
  const Period period(month);
  const std::vector<SqlValue> range = {Key(period.first()), Key(period.last())};
  StoredMonth stored{month};
  const auto add_day = [&](const SqlRow& row) {
    v1::Day& day = *v1::Day::default_instance().New(stored.arena.get());
    v1::BlockRecord& block_record = *v1::BlockRecord::default_instance().New(stored.arena.get());
    RETURN_IF_ERROR(Parse(row, day));
    const Date date = DateOfNumber(day.date());
    if (!period.Holds(date)) return database_.Damaged("a day");
    stored.days.push_back({day, block_record});
    return ReadBlockRecord(Period(date), block_record);
  };
  RETURN_IF_ERROR(database_.Query(
      "SELECT record FROM days WHERE date BETWEEN ? AND ? ORDER BY date", range, add_day));
  ASSIGN_OR_RETURN(stored.adopted, ReadAdoptedDays(period));
  ASSIGN_OR_RETURN(stored.block_record, ReadBlockRecord(period));
  ASSIGN_OR_RETURN(stored.years, ReadYearsOver(period));
  return stored;
}

absl::StatusOr<v1::MonthDigest> Ledger::ReadDigest(Month month) {
  return ReadOne<v1::MonthDigest>("SELECT record FROM digests WHERE first = ?", {Key(Date(month))});
}

absl::Status Ledger::WriteDigest(const v1::MonthDigest& digest) {
  return Write("INSERT OR REPLACE INTO digests VALUES (?, ?)", {int64_t{digest.first()}}, digest);
}

absl::StatusOr<std::vector<Date>> Ledger::AdoptedDates() {
  return ReadDates("SELECT date FROM adopted_days ORDER BY date");
}

absl::Status Ledger::WriteAdoptedDay(const v1::AdoptedDay& day) {
  const int32_t date = day.figures().first();
  return Write("INSERT OR REPLACE INTO adopted_days VALUES (?, ?)", {int64_t{date}}, day);
}

absl::Status Ledger::DeleteAdoptedDay(Date date) {
  return database_.Execute("DELETE FROM adopted_days WHERE date = ?", {Key(date)});
}

absl::StatusOr<std::vector<v1::AdoptedDay>> Ledger::ReadAdoptedDays(const Period& period) {
  return ReadAll<v1::AdoptedDay>(
      "SELECT record FROM adopted_days WHERE date BETWEEN ? AND ? ORDER BY date",
      {Key(period.first()), Key(period.last())});
}

absl::StatusOr<v1::AdoptedHistory> Ledger::ReadAdoptedHistory() {
  return ReadOne<v1::AdoptedHistory>(kReadSingle, {kHistoryName});
}

absl::Status Ledger::WriteAdoptedHistory(const v1::AdoptedHistory& history) {
  return Write(kWriteSingle, {kHistoryName}, history);
}

absl::StatusOr<std::vector<std::string>> Ledger::ReadReleases() {
  std::vector<std::string> digests;
  RETURN_IF_ERROR(
      database_.Query("SELECT digest FROM releases ORDER BY position", {}, [&](const SqlRow& row) {
        digests.emplace_back(row.Bytes(0));
        return absl::OkStatus();
      }));
  return digests;
}

absl::Status Ledger::AppendRelease(const std::string& digest) {
  return database_.Execute("INSERT INTO releases (digest) VALUES (?)", {absl::string_view(digest)});
}

}  // namespace daybook::gate
