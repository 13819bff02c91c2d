#include "joblog/slurm/sreport.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include "common/base/status.h"
#include "joblog/text/table.h"
#include "joblog/text/values.h"

namespace daybook {
namespace {

constexpr size_t kMostSreportRows = 1'000'000;
// The MiB of any cluster for a day, many times over.
constexpr int64_t kMostSreportSeconds = 1'000'000'000'000'000;

bool IsCountedTres(absl::string_view name) {
  constexpr absl::string_view kCounted[] = {"cpu", "mem", "gres/gpu", "gres/shard", "gres/mps"};
  return std::ranges::count(kCounted, name.substr(0, name.find(':'))) > 0;
}

template <typename... Parts>
absl::Status SreportFault(const Parts&... parts) {
  return Failure(parts..., "; ask sreport with --parsable2 -t Seconds -T ALL and ", kSreportFormat);
}

class SreportParser {
 public:
  explicit SreportParser(char separator) : fields_(separator) {}

  absl::Status TakeLine(absl::string_view line) {
    fields_.Split(line);
    if (fields_.blank() || absl::StartsWith(fields_[0], "---")) return absl::OkStatus();
    absl::string_view banner = fields_[0];
    if (absl::ConsumePrefix(&banner, "Cluster Utilization ")) return TakePeriod(banner);
    if (absl::ConsumePrefix(&banner, "Usage reported in ")) return TakeUnit(banner);

    const std::optional<Date> date = ParseDate(fields_[0]);
    const std::string first = ColumnKey(fields_[0]);
    std::vector<std::string> row;
    for (size_t i = date || first == "date" || first == "day"; i < fields_.size(); ++i) {
      row.emplace_back(fields_[i]);
    }
    while (!row.empty() && row.back().empty()) row.pop_back();
    if (std::ranges::count(row, "reported", ColumnKey) == 0) {
      return TakeRow(date ? date : banner_date_, row);
    }
    std::ranges::transform(row, row.begin(), ColumnKey);
    columns_ = std::move(row);
    return absl::OkStatus();
  }

  ByCluster<Sreport>& reports() { return reports_; }

 private:
  // "2026-10-11T00:00:00 - 2026-10-11T23:59:59"
  absl::Status TakePeriod(absl::string_view period) {
    const std::string day(period.substr(0, 10));
    banner_date_ = ParseDate(day);
    if (banner_date_ && absl::StartsWith(period, day + "T00:00:00 - " + day + "T23:59:59")) {
      return absl::OkStatus();
    }
    return Failure("the report is not of one whole day; ask sreport for a day at a time");
  }

  absl::Status TakeUnit(absl::string_view unit) {
    says_seconds_ = absl::EndsWith(unit, "Seconds");
    if (says_seconds_) return absl::OkStatus();
    return Failure("the report is not in seconds; add -t Seconds");
  }

  absl::Status TakeRow(std::optional<Date> date, const std::vector<std::string>& row) {
    if (row.size() != columns_.size()) {
      return SreportFault(row.size(), " fields, expected ", columns_.size(),
                          " after a date such as 2025-06-02");
    }
    std::map<std::string, absl::string_view> cells;
    for (size_t i = 0; i < row.size(); ++i) cells[columns_[i]] = row[i];
    if (!cells.contains("tresname")) return SreportFault("the rows do not name their resource");
    const std::string tres = absl::AsciiStrToLower(cells["tresname"]);
    if (!IsCountedTres(tres)) return absl::OkStatus();
    ASSIGN_OR_RETURN(const TresSeconds usage, SecondsIn(cells));
    if (usage.reported == 0) return absl::OkStatus();

    Sreport& report = reports_[absl::AsciiStrToLower(cells["cluster"])];
    report.says_seconds = says_seconds_;
    const auto [place, added] =
        (date ? report.days[*date] : report.undated).try_emplace(tres, usage);
    if (!date && place->second != usage) {
      return Failure("several rows have no date; start each with its day, as in 2025-06-02|");
    }
    if (!report.undated.empty() && !report.days.empty()) {
      return Failure("some rows have no date; start each with its day");
    }
    place->second = usage;
    rows_ += added;
    if (rows_ > kMostSreportRows) return Failure("more rows than the limit of 1,000,000");
    return absl::OkStatus();
  }

  static absl::StatusOr<TresSeconds> SecondsIn(std::map<std::string, absl::string_view>& cells) {
    if (cells.contains("planneddown")) cells["plnddown"] = cells["planneddown"];
    cells.try_emplace("planned", cells.contains("reserved") ? cells["reserved"] : "0");
    TresSeconds usage;
    const std::pair<const char*, int64_t*> parts[] = {
        {"allocated", &usage.allocated}, {"down", &usage.down},    {"plnddown", &usage.down},
        {"idle", &usage.idle},           {"planned", &usage.idle}, {"reported", &usage.reported}};
    for (const auto& [name, sum] : parts) {
      const std::optional<int64_t> seconds = ParseCount(cells[name]);
      if (!seconds || *seconds > kMostSreportSeconds) {
        return SreportFault("no count of seconds under ", name);
      }
      *sum += *seconds;
    }
    if (usage.allocated + usage.down + usage.idle != usage.reported) {
      return SreportFault("the parts do not add up to Reported, as happens in minutes, and with ",
                          "the default columns of Slurm 24.05 to 25.05");
    }
    return usage;
  }

  Fields fields_;
  std::vector<std::string> columns_ = {"cluster",  "tresname", "allocated", "down",
                                       "plnddown", "idle",     "planned",   "reported"};
  std::optional<Date> banner_date_;
  bool says_seconds_ = false;
  ByCluster<Sreport> reports_;
  size_t rows_ = 0;
};

}  // namespace

absl::StatusOr<ByCluster<Sreport>> ReadSreport(LineReader& lines) {
  const std::optional<FirstRecord> first =
      FindRecord(lines, [](const Fields& fields) { return fields.size() >= 6; });
  SreportParser parser(first ? first->separator : '|');
  absl::string_view line;
  while (lines.Next(line)) {
    if (const absl::Status status = parser.TakeLine(line); !status.ok()) {
      return At(absl::StrCat(lines.name(), ":", lines.line_number()), status);
    }
  }
  RETURN_IF_ERROR(lines.status());
  return std::move(parser.reports());
}

}  // namespace daybook
