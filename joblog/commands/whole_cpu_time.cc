#include "joblog/commands/whole_cpu_time.h"

#include <algorithm>
#include <optional>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/types/span.h>

#include "common/base/status.h"
#include "joblog/text/values.h"

namespace daybook {
namespace {

constexpr size_t kIdsInOneQuery = 1000;

struct CutRun {
  absl::string_view id;
  absl::string_view start;
  // The cell to replace.
  absl::string_view cpu_time;
};

std::vector<CutRun> CutRunsIn(absl::string_view answer, Instant from, Instant to) {
  std::vector<CutRun> runs;
  const std::vector<absl::string_view> header =
      absl::StrSplit(answer.substr(0, answer.find('\n')), '|');
  const auto place = [&header](absl::string_view name) -> size_t {
    return std::ranges::find(header, name) - header.begin();
  };
  const size_t start_at = place("Start");
  const size_t end_at = place("End");
  const size_t time_at = place("TotalCPU");
  if (std::max({start_at, end_at, time_at}) == header.size()) return runs;
  for (const absl::string_view line : absl::StrSplit(answer, '\n')) {
    // A step's id has a point.
    if (!ParseDigits(line.substr(0, line.find('|')))) continue;
    const std::vector<absl::string_view> cells = absl::StrSplit(line, '|');
    if (cells.size() != header.size()) continue;
    const std::optional<Instant> start = ParseDigits(cells[start_at]);
    const std::optional<Instant> end = ParseDigits(cells[end_at]);
    if (start && end && (*start < from || *end >= to)) {
      runs.push_back({cells[0], cells[start_at], cells[time_at]});
    }
  }
  return runs;
}

}  // namespace

absl::StatusOr<std::string> WithWholeCpuTime(
    std::string answer, Instant from, Instant to,
    absl::FunctionRef<absl::StatusOr<std::string>(const SlurmCommand&)> run) {
  const std::vector<CutRun> cut = CutRunsIn(answer, from, to);
  if (cut.empty()) return answer;

  // By "id|start", since a requeued job has several runs.
  absl::flat_hash_map<std::string, std::string> whole;
  const auto add_id = [](std::string* text, const CutRun& each) { absl::StrAppend(text, each.id); };
  for (size_t first = 0; first < cut.size(); first += kIdsInOneQuery) {
    const std::string ids =
        absl::StrJoin(absl::MakeSpan(cut).subspan(first, kIdsInOneQuery), ",", add_id);
    ASSIGN_OR_RETURN(const std::string rows,
                     run({SlurmTool::kSacct,
                          {"--allusers", "--duplicates", "--parsable2", "--noheader", "--local",
                           "--jobs=" + ids, "--format=JobIDRaw,Start,TotalCPU"}}));
    for (const absl::string_view row : absl::StrSplit(rows, '\n', absl::SkipEmpty())) {
      const size_t bar = row.rfind('|');
      whole[row.substr(0, bar)] = std::string(row.substr(bar + 1));
    }
  }

  // A run that the second answer lacks gets an empty cell, which is unknown.
  std::string mended;
  size_t copied = 0;
  for (const CutRun& each : cut) {
    const auto cell = static_cast<size_t>(each.cpu_time.data() - answer.data());
    mended.append(answer, copied, cell - copied);
    mended += whole[absl::StrCat(each.id, "|", each.start)];
    copied = cell + each.cpu_time.size();
  }
  mended.append(answer, copied);
  return mended;
}

}  // namespace daybook
