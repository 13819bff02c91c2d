#include "format/history/checkout.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "common/base/status.h"
#include "common/crypto/digest.h"
#include "format/history/read_periods.h"
#include "format/history/read_record.h"
#include "format/read/rows.h"
#include "format/release/listing.h"
#include "format/release/manifest.h"
#include "format/schema/figures.h"
#include "format/schema/files.h"
#include "format/verify/policy.h"

namespace daybook {
namespace {

using FiguresList = google::protobuf::RepeatedPtrField<v1::Figures>;

const JsonShape& ItemsOf(const FileSchema& kind, absl::string_view list) {
  return *kind.shape.Find(list)->item;
}

void ReadGrowth(const Json& top, const FileSchema& kind, v1::AdoptedHistory& history) {
  std::map<std::string, v1::Cohort> cohorts;
  for (const auto& [month, size] : top.Members("new_users_by_month")) {
    cohorts[month].set_first(DayNumber(Date(ParseMonth(month).value_or(absl::CivilMonth()))));
    cohorts[month].set_size(std::llround(size.Number().value_or(0)));
  }
  for (const Json& item : top.Items("retention")) {
    ReadRecord(item, ItemsOf(kind, "retention"), cohorts[item.Text("cohort")]);
  }
  for (auto& [month, cohort] : cohorts) *history.add_cohorts() = std::move(cohort);
}

class CheckoutReader {
 public:
  CheckoutReader(Path root, const std::string& fallback)
      : root_(std::move(root)), rules_{{fallback}} {}

  absl::StatusOr<PublishedHistory> Read(const PublicKey* key) {
    ASSIGN_OR_RETURN(std::vector<ListedFile> files, ListPublishedFiles(root_));
    // The policy says how to read rows, and the days must be there before the storage series.
    std::stable_partition(files.begin(), files.end(),
                          [](const ListedFile& file) { return file.path == kPolicyPath; });
    for (const ListedFile& file : files) RETURN_IF_ERROR(ReadOne(file.path));
    if (days_.empty()) {
      return Failure(root_.string(), ": no day in data/daily, so there is nothing to adopt; give ",
                     "the top of a checkout, or start a new history with `daybook run`");
    }
    RETURN_IF_ERROR(ReadManifest(key));
    for (auto& [date, day] : days_) history_.days.push_back(std::move(day));
    return std::move(history_);
  }

 private:
  absl::StatusOr<std::string> BytesOf(const std::string& path) const {
    absl::StatusOr<std::string> bytes = ReadPublishedFile(root_ / path);
    if (bytes.ok()) return bytes;
    return Failure((root_ / path).string(), " ", bytes.status().message());
  }

  absl::Status ReadOne(const std::string& path) {
    if (path == kManifestPath || path == kPlaceholderPath) return absl::OkStatus();
    ASSIGN_OR_RETURN(const std::string bytes, BytesOf(path));
    digests_[path] = Sha256Hex(bytes);
    const FileSchema* kind = SchemaOfFile(path);
    if (kind == nullptr) {
      ++history_.unknown_files;
      return absl::OkStatus();
    }
    // The other files are written anew, and only their stamp is kept.
    constexpr absl::string_view kRead[] = {"daily",  "monthly",  "yearly", "records",
                                           "growth", "workload", "storage"};
    const bool read = std::ranges::count(kRead, kind->name) > 0;
    ASSIGN_OR_RETURN(const Json top, ParseForeign(root_ / path, bytes,
                                                  read ? kind->shape : shapes::File({}), parser_));
    v1::PublishedFile& file = *history_.rest.add_files();
    file.set_path(path);
    file.set_generated(top.Text("generated"));
    file.set_sha256(digests_[path]);
    return At((root_ / path).string(),
              path == kPolicyPath ? ReadPolicy(bytes) : ReadContent(*kind, top));
  }

  absl::Status ReadPolicy(absl::string_view bytes) {
    ASSIGN_OR_RETURN(const Policy policy, ParsePolicy(bytes));
    history_.rest.set_k(policy.k);
    rules_.fallback_names.push_back(policy.fallback.name);
    rules_.whole_rows = policy.protection == Protection::kThreshold;
    rules_.reporting_year_starts = policy.reporting_year_starts;
    history_.timezone = policy.timezone;
    return absl::OkStatus();
  }

  absl::Status ReadContent(const FileSchema& kind, const Json& top) {
    v1::AdoptedHistory& rest = history_.rest;
    if (kind.name == "daily") return ReadDays(top, kind);
    if (kind.name == "monthly") return ReadPeriods(top, kind, "periods", *rest.mutable_months());
    if (kind.name == "yearly") return ReadPeriods(top, kind, "periods", *rest.mutable_years());
    if (kind.name == "growth") ReadGrowth(top, kind, rest);
    if (kind.name == "storage") ReadStorage(top, ItemsOf(kind, "daily"));
    if (kind.name == "records") {
      ReadRecord(top, kind.shape, *rest.mutable_all_time());
      SetTotalHours(*rest.mutable_all_time());
    }
    if (kind.name == "workload") {
      for (const Json& month : top.Items("months")) {
        ReadRecord(month, ItemsOf(kind, "months"), *rest.add_workload());
      }
    }
    return absl::OkStatus();
  }

  // The result is good until the next call.
  absl::StatusOr<Json> JoinRows(const Json& period, const FileSchema& kind) {
    const std::string path = RowsPath(kind.path, period.Text("period"));
    const FileSchema* rows = SchemaOfFile(path);
    if (rows == nullptr) return Failure("a period is not one of this file's");
    ASSIGN_OR_RETURN(const std::string bytes, BytesOf(path));
    RETURN_IF_ERROR(ParseForeign(root_ / path, bytes, rows->shape, rows_parser_).status());
    return rows_parser_.Parse(PeriodWithRows(period, bytes));
  }

  absl::Status ReadPeriods(const Json& top, const FileSchema& kind, absl::string_view list,
                           FiguresList& periods) {
    for (Json period : top.Items(list)) {
      if (top.At("rows_folder").present()) {
        ASSIGN_OR_RETURN(period, JoinRows(period, kind));
      }
      v1::Figures figures = ReadPeriod(period, ItemsOf(kind, list), rules_);
      // Only a policy can vouch for a named row that has no count of its people.
      for (const v1::GroupRow& row : figures.groups()) {
        if (row.has_users() || history_.rest.k() > 0) continue;
        return Failure(list, "[", periods.size(), "].groups has a named row without `users`, ",
                       "which cannot be held to k");
      }
      *periods.Add() = std::move(figures);
    }
    return absl::OkStatus();
  }

  absl::Status ReadDays(const Json& top, const FileSchema& kind) {
    FiguresList days;
    RETURN_IF_ERROR(ReadPeriods(top, kind, "days", days));
    for (int index = 0; index < days.size(); ++index) {
      const auto [entry, is_new] = days_.try_emplace(days[index].first());
      if (!is_new) {
        return Failure("days[", index, "].date is that of an earlier day; remove one of the two");
      }
      *entry->second.mutable_figures() = std::move(days[index]);
    }
    return absl::OkStatus();
  }

  void ReadStorage(const Json& top, const JsonShape& reading) {
    for (const Json& item : top.Items("daily")) {
      const auto day = days_.find(DayNumber(ParseDate(item.Text("date")).value_or(Date())));
      if (day == days_.end()) continue;
      const auto bytes = [&](const char* key) {
        return StoredValue(item.At(key), *reading.Find(key)).As<int64_t>();
      };
      v1::StorageCapacity& storage = *day->second.mutable_figures()->mutable_storage();
      storage.set_used_bytes(bytes("used_tib"));
      storage.set_total_bytes(bytes("total_tib"));
    }
  }

  absl::Status ReadManifest(const PublicKey* key) {
    const std::string place = (root_ / kManifestPath).string();
    if (!Exists(place)) {
      if (key != nullptr) return Failure(place, " is missing, so --gate-key has signed nothing");
      history_.rest.set_ancestor(DigestOfFiles(digests_));
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(const std::string bytes, BytesOf(kManifestPath));
    ASSIGN_OR_RETURN(const Manifest manifest,
                     At(place, key ? ParseSignedManifest(bytes, *key) : ParseManifest(bytes)));
    if (manifest.files != digests_) {
      return Failure(place, ": the files are not those that it lists. `daybook verify --gate-key` ",
                     "says which: restore them or, to adopt them as they are, delete the manifest ",
                     "and commit that");
    }
    history_.rest.set_ancestor(Sha256Hex(bytes));
    history_.rest.set_ledger_id(manifest.ledger_id);
    history_.rest.set_sequence(manifest.sequence);
    history_.key_sha256 = manifest.key_sha256;
    return absl::OkStatus();
  }

  Path root_;
  PublishedUnder rules_;
  DocumentParser parser_;
  DocumentParser rows_parser_;
  FileDigests digests_;
  std::map<int32_t, v1::AdoptedDay> days_;
  PublishedHistory history_;
};

}  // namespace

absl::StatusOr<PublishedHistory> ReadCheckout(const Path& root, const std::string& fallback,
                                              const PublicKey* key) {
  if (!Exists(root)) {
    return UsageError(root.string(), ": no such folder; clone the data repository, and give that");
  }
  return CheckoutReader(root, fallback).Read(key);
}

}  // namespace daybook
