#include "format/verify/repository.h"

#include <optional>

#include <absl/strings/str_cat.h>

#include "common/base/status.h"
#include "format/read/rows.h"
#include "format/release/listing.h"
#include "format/release/paths.h"
#include "format/schema/files.h"

namespace daybook {
namespace {

std::string PathOfName(absl::string_view name) {
  return absl::StrCat(kDataFolder, "/", name, ".json");
}

absl::Status Changed(const std::string& path) {
  return Failure(path, ": it changed after it was verified; try again");
}

}  // namespace

absl::StatusOr<Repository> Repository::Load(const Path& root) {
  Repository data;
  data.root_ = root;
  DocumentParser parser;
  ASSIGN_OR_RETURN(const std::vector<ListedFile> files, ListPublishedFiles(root));
  for (const ListedFile& file : files) {
    const FileSchema* kind = SchemaOfFile(file.path);
    if (kind == nullptr) continue;
    data.paths_.insert(file.path);
    if (!kind->per_period() && !data.LoadFile(file.path, parser).ok()) return Changed(file.path);
  }
  ASSIGN_OR_RETURN(const std::string policy, data.Read(kPolicyPath));
  ASSIGN_OR_RETURN(data.policy_, ParsePolicy(policy));
  return data;
}

absl::StatusOr<std::string> Repository::Read(const std::string& path) const {
  return ReadPublishedFile(root_ / path);
}

absl::StatusOr<Json> Repository::Keep(absl::string_view text, DocumentParser& parser) {
  return parser.Parse(text, &documents_.emplace_back());
}

absl::Status Repository::LoadDays(GroupsByMonth groups) {
  DocumentParser parser;
  for (const std::string& path : paths_) {
    const std::optional<absl::CivilMonth> month = MonthOfDailyPath(path);
    if (month && !LoadMonth(path, groups[*month], parser).ok()) return Changed(path);
  }
  return absl::OkStatus();
}

absl::Status Repository::LoadMonth(const std::string& path, const std::set<std::string>& groups,
                                   DocumentParser& parser) {
  ASSIGN_OR_RETURN(const std::string bytes, Read(path));
  ASSIGN_OR_RETURN(const Json top, parser.Parse(bytes));
  for (const Json& day : top.Items("days")) {
    const std::optional<Date> date = ParseDate(day.Text("date"));
    if (!date) continue;
    ASSIGN_OR_RETURN(days_[*date], Keep(DayWithGroups(day, groups), parser));
  }
  return absl::OkStatus();
}

absl::Status Repository::LoadFile(const std::string& path, DocumentParser& parser) {
  ASSIGN_OR_RETURN(const std::string bytes, Read(path));
  ASSIGN_OR_RETURN(const Json top, Keep(bytes, parser));
  files_[path] = top;
  std::vector<Json>& periods = periods_[path] = top.Items("periods");
  if (!top.At("rows_folder").present()) return absl::OkStatus();
  for (Json& period : periods) {
    const std::string rows_path = RowsPath(path, period.Text("period"));
    if (SchemaOfFile(rows_path) == nullptr) return Failure("a period is misnamed");
    ASSIGN_OR_RETURN(const std::string rows, Read(rows_path));
    ASSIGN_OR_RETURN(period, Keep(PeriodWithRows(period, rows), parser));
  }
  return absl::OkStatus();
}

Json Repository::File(absl::string_view name) const {
  const auto file = files_.find(PathOfName(name));
  return file == files_.end() ? Json() : file->second;
}

std::vector<Json> Repository::Periods(absl::string_view name) const {
  const auto periods = periods_.find(PathOfName(name));
  return periods == periods_.end() ? std::vector<Json>() : periods->second;
}

}  // namespace daybook
