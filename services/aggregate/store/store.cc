#include "services/aggregate/store/store.h"

#include <numeric>
#include <optional>
#include <utility>

#include <absl/time/time.h>

#include "common/base/status.h"
#include "common/crypto/digest.h"
#include "joblog/job/stored_day.h"
#include "services/aggregate/rows/batches.h"
#include "services/aggregate/store/envelope.h"

namespace daybook::aggregate {
namespace {

constexpr char kFileName[] = "aggregate.db";

Schema StateSchema() {
  return {.application_id = 0x44624167,
          .migrations = {R"sql(
    CREATE TABLE facts (
      one INTEGER PRIMARY KEY CHECK (one = 1), state_id TEXT NOT NULL, revision INTEGER NOT NULL,
      timezone TEXT NOT NULL, secret INTEGER NOT NULL, last_now INTEGER NOT NULL,
      nightly_until INTEGER NOT NULL, backfill_since INTEGER NOT NULL,
      backfill_next INTEGER NOT NULL);
    CREATE TABLE days (
      date INTEGER PRIMARY KEY, revision INTEGER NOT NULL, adopted INTEGER NOT NULL,
      whole INTEGER NOT NULL, sealed INTEGER NOT NULL, busy INTEGER NOT NULL,
      secret INTEGER NOT NULL, gpu_seconds INTEGER NOT NULL, sreport_allocated INTEGER);
    CREATE TABLE records (date INTEGER PRIMARY KEY, record BLOB NOT NULL);
    CREATE TABLE job_rows (
      date INTEGER NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL, due INTEGER NOT NULL,
      packed BLOB NOT NULL);
    CREATE INDEX job_rows_by_need ON job_rows (due, first, last);
  )sql",
                         R"sql(
    ALTER TABLE facts DROP COLUMN nightly_until;
    ALTER TABLE facts ADD COLUMN cluster TEXT NOT NULL DEFAULT '';
    ALTER TABLE days DROP COLUMN busy;
    ALTER TABLE days DROP COLUMN sreport_allocated;
    ALTER TABLE days ADD COLUMN cpu_seconds INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE days ADD COLUMN jobs INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE gaps (
      date INTEGER PRIMARY KEY, asked INTEGER NOT NULL, retracted INTEGER NOT NULL);
  )sql"}};
}

// The file goes before its log: SQLite discards a log that has no file, but would trust a file
// that has lost its log.
absl::StatusOr<Path> SetAside(const Path& folder, Instant now) {
  const std::string stamp =
      absl::FormatTime("%Y%m%dT%H%M%SZ", absl::FromUnixSeconds(now), absl::UTCTimeZone());
  Path aside;
  for (const char* suffix : {"", "-wal", "-shm", "-journal"}) {
    const std::string name = absl::StrCat(kFileName, suffix);
    if (!Exists(folder / name)) continue;
    if (aside.empty()) {
      aside = folder / absl::StrCat("set-aside-", stamp, "-", RandomHex(2));
      RETURN_IF_ERROR(MakeFolder(aside, 0700));
    }
    RETURN_IF_ERROR(MovePath(folder / name, aside / name));
  }
  return aside;
}

int64_t Flag(bool value) { return value ? 1 : 0; }

std::string RecordName(int32_t date) {
  return absl::StrCat("the record of ", FormatDate(DateOfNumber(date)));
}

}  // namespace

Store::Store(Descriptor lock, Database database)
    : lock_(std::move(lock)), database_(std::move(database)) {}

absl::StatusOr<Store> Store::Open(const Path& folder, Access access) {
  Descriptor lock;
  if (access == Access::kWrite || Exists(folder / "lock")) {
    ASSIGN_OR_RETURN(lock, LockFolder(folder));
  }
  const auto open = access == Access::kWrite ? Database::Open : Database::OpenForTrial;
  ASSIGN_OR_RETURN(Database database, open(folder / kFileName, StateSchema()));
  Store store(std::move(lock), std::move(database));
  RETURN_IF_ERROR(store.Load());
  return store;
}

absl::StatusOr<Path> Store::Replace(const Path& folder, const DayIndex& adopted, Instant now) {
  ASSIGN_OR_RETURN(const Descriptor lock, LockFolder(folder));
  ASSIGN_OR_RETURN(const TemporaryFolder draft, TemporaryFolder::Make(folder));
  {
    ASSIGN_OR_RETURN(Store store, Open(draft.path(), Access::kWrite));
    RETURN_IF_ERROR(store.Transact([&]() -> absl::Status {
      for (const auto& [date, entry] : adopted) RETURN_IF_ERROR(store.WriteEntry(date, entry));
      return absl::OkStatus();
    }));
  }
  ASSIGN_OR_RETURN(Path aside, SetAside(folder, now));
  RETURN_IF_ERROR(MovePath(draft.path() / kFileName, folder / kFileName));
  RETURN_IF_ERROR(Sync(folder));
  return aside;
}

absl::Status Store::Load() {
  RETURN_IF_ERROR(database_.Query("SELECT * FROM facts", {}, [&](const SqlRow& row) {
    facts_ = {.state_id = std::string(row.Bytes(1)),
              .revision = row.Integer(2),
              .timezone = std::string(row.Bytes(3)),
              .secret = static_cast<uint64_t>(row.Integer(4)),
              .cluster = std::string(row.Bytes(8)),
              .last_now = row.Integer(5),
              .backfill_since = static_cast<int32_t>(row.Integer(6)),
              .backfill_next = static_cast<int32_t>(row.Integer(7))};
    return absl::OkStatus();
  }));
  RETURN_IF_ERROR(database_.Query("SELECT * FROM days", {}, [&](const SqlRow& row) {
    days_.emplace_hint(days_.end(), row.Integer(0),
                       DayEntry{.revision = row.Integer(1),
                                .adopted = row.Integer(2) != 0,
                                .whole = row.Integer(3) != 0,
                                .sealed = row.Integer(4) != 0,
                                .secret = static_cast<uint64_t>(row.Integer(5)),
                                .gpu_seconds = row.Integer(6),
                                .cpu_seconds = row.Integer(7),
                                .jobs = row.Integer(8)});
    return absl::OkStatus();
  }));
  RETURN_IF_ERROR(database_.Query("SELECT * FROM gaps", {}, [&](const SqlRow& row) {
    gaps_.emplace_hint(gaps_.end(), row.Integer(0), Gap{row.Integer(1) != 0, row.Integer(2)});
    return absl::OkStatus();
  }));
  if (!facts_.state_id.empty()) return absl::OkStatus();
  if (!days_.empty()) return database_.Damaged("it has days but no identity");
  facts_.state_id = RandomHex(16);
  return absl::OkStatus();
}

absl::Status Store::Transact(absl::FunctionRef<absl::Status()> work) {
  next_revision_ = facts_.revision + 1;
  return database_.Transact([&]() -> absl::Status {
    RETURN_IF_ERROR(work());
    return database_.Execute(
        "INSERT OR REPLACE INTO facts VALUES (1, ?, ?, ?, ?, ?, ?, ?, ?)",
        {facts_.state_id, facts_.revision, facts_.timezone, static_cast<int64_t>(facts_.secret),
         facts_.last_now, facts_.backfill_since, facts_.backfill_next, facts_.cluster});
  });
}

absl::StatusOr<v1::Day> Store::ReadDay(int32_t date) {
  v1::Day day;
  const auto entry = days_.find(date);
  if (entry == days_.end()) return day;
  if (entry->second.adopted) {
    day.set_date(date);
    day.set_gpu_seconds(entry->second.gpu_seconds);
    day.set_cpu_seconds(entry->second.cpu_seconds);
    day.set_jobs(entry->second.jobs);
    return day;
  }
  ASSIGN_OR_RETURN(const std::string record, ReadRecord(date));
  if (!ParseDay(record, day) || day.date() != date) return database_.Damaged(RecordName(date));
  return day;
}

absl::StatusOr<std::string> Store::ReadRecord(int32_t date) {
  std::optional<std::string> record;
  RETURN_IF_ERROR(
      database_.Query("SELECT record FROM records WHERE date = ?", {date}, [&](const SqlRow& row) {
        if (const auto body = BodyOf(row.Bytes(0))) record.emplace(*body);
        return absl::OkStatus();
      }));
  if (!record) return database_.Damaged(absl::StrCat(RecordName(date), " fails its checksum"));
  return *std::move(record);
}

absl::Status Store::WriteDay(v1::Day&& day, const DayEntry& marks) {
  PackUsage(day);
  const std::string blob = Wrap(day);
  bool changed = false;
  RETURN_IF_ERROR(database_.Query(
      "INSERT INTO records VALUES (?, ?) ON CONFLICT (date) DO UPDATE SET record = excluded.record"
      " WHERE record != excluded.record RETURNING date",
      {day.date(), Blob{blob}}, [&](const SqlRow&) {
        changed = true;
        return absl::OkStatus();
      }));
  const auto before = days_.find(day.date());
  changed = changed || before == days_.end();
  if (changed) facts_.revision = next_revision_;
  const DayEntry entry{.revision = changed ? next_revision_ : before->second.revision,
                       .whole = marks.whole,
                       .sealed = marks.sealed,
                       .secret = day.secret_fingerprint()};
  if (marks.whole && gaps_.erase(day.date()) > 0) {
    RETURN_IF_ERROR(database_.Execute("DELETE FROM gaps WHERE date = ?", {day.date()}));
  }
  return !changed && entry == before->second ? absl::OkStatus() : WriteEntry(day.date(), entry);
}

absl::Status Store::WriteEntry(int32_t date, const DayEntry& entry) {
  days_[date] = entry;
  return database_.Execute(
      "INSERT OR REPLACE INTO days VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {date, entry.revision, Flag(entry.adopted), Flag(entry.whole), Flag(entry.sealed),
       static_cast<int64_t>(entry.secret), entry.gpu_seconds, entry.cpu_seconds, entry.jobs});
}

absl::Status Store::Seal(int32_t date) {
  DayEntry entry = days_.at(date);
  entry.sealed = true;
  return WriteEntry(date, entry);
}

absl::Status Store::Retract(int32_t date) {
  days_.erase(date);
  facts_.revision = next_revision_;
  RETURN_IF_ERROR(database_.Execute("DELETE FROM days WHERE date = ?", {date}));
  RETURN_IF_ERROR(database_.Execute("DELETE FROM records WHERE date = ?", {date}));
  return WriteGap(date, {.retracted = next_revision_});
}

absl::Status Store::NoteGap(int32_t date, bool asked) {
  Gap gap = gaps_[date];
  gap.asked = gap.asked || asked;
  return WriteGap(date, gap);
}

absl::Status Store::WriteGap(int32_t date, const Gap& gap) {
  gaps_[date] = gap;
  return database_.Execute("INSERT OR REPLACE INTO gaps VALUES (?, ?, ?)",
                           {date, Flag(gap.asked), gap.retracted});
}

absl::Status Store::AddRows(absl::string_view blob, RowTable& table) const {
  v1::StoredRows stored;
  if (!Unwrap(blob, stored)) return database_.Damaged("some job rows fail their checksum");
  return BatchReader(table, /*keep_requests=*/true).AddStored(stored);
}

absl::Status Store::TakeRows(int32_t today, Interval time, RowTable& table) {
  constexpr absl::string_view kNeeded =
      " FROM job_rows WHERE rowid IN (SELECT rowid FROM job_rows INDEXED BY job_rows_by_need"
      " WHERE due <= ? OR (first <= ? AND last >= ?))";
  const std::vector<SqlValue> values = {today, time.end, time.begin};
  RETURN_IF_ERROR(database_.Query(absl::StrCat("SELECT packed", kNeeded), values,
                                  [&](const SqlRow& row) { return AddRows(row.Bytes(0), table); }));
  return database_.Execute(absl::StrCat("DELETE", kNeeded), values);
}

absl::Status Store::PutRows(const RowsLabel& label, const v1::StoredRows& rows) {
  const std::string blob = Wrap(rows);
  return database_.Execute("INSERT INTO job_rows VALUES (?, ?, ?, ?, ?)",
                           {label.date, label.time.begin, label.time.end, label.due, Blob{blob}});
}

absl::Status Store::DropRows(absl::FunctionRef<void(RowTable&)> choose) {
  return database_.Query("SELECT rowid, packed FROM job_rows", {},
                         [&](const SqlRow& row) -> absl::Status {
                           const int64_t id = row.Integer(0);
                           RowTable table;
                           RETURN_IF_ERROR(AddRows(row.Bytes(1), table));
                           const size_t before = table.rows.span().size();
                           choose(table);
                           table.rows.RemoveDropped();
                           std::vector<uint32_t> kept(table.rows.span().size());
                           if (kept.size() == before) return absl::OkStatus();
                           if (kept.empty())
                             return database_.Execute("DELETE FROM job_rows WHERE rowid = ?", {id});
                           std::iota(kept.begin(), kept.end(), 0);
                           const std::string blob = Wrap(PackRows(table, kept));
                           return database_.Execute(
                               "UPDATE job_rows SET packed = ? WHERE rowid = ?", {Blob{blob}, id});
                         });
}

absl::Status Store::VisitJobs(JobSink& sink) {
  RowTable table;
  RETURN_IF_ERROR(database_.Query("SELECT packed FROM job_rows ORDER BY date", {},
                                  [&](const SqlRow& row) { return AddRows(row.Bytes(0), table); }));
  return VisitRows(table, sink);
}

absl::Status Store::Check() {
  RETURN_IF_ERROR(database_.CheckIntegrity());
  for (const auto& entry : days_) RETURN_IF_ERROR(ReadDay(entry.first).status());
  return database_.Query("SELECT packed FROM job_rows", {}, [&](const SqlRow& row) {
    RowTable table;
    return AddRows(row.Bytes(0), table);
  });
}

}  // namespace daybook::aggregate
