#include "joblog/slurm/sacctmgr.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include <absl/functional/function_ref.h>
#include <absl/strings/ascii.h>

#include "common/base/status.h"
#include "joblog/slurm/host_list.h"
#include "joblog/text/table.h"

namespace daybook {
namespace {

// Gives `take` each row that has `columns` fields, of which the first is the cluster.
absl::Status ForEachListed(LineReader& lines, size_t columns, absl::string_view advice,
                           absl::FunctionRef<absl::Status(const Fields&)> take) {
  const std::optional<FirstRecord> first =
      FindRecord(lines, [columns](const Fields& fields) { return fields.size() >= columns; });
  TextTable table(lines, first.value_or(FirstRecord()), false);
  table.SetColumns(columns);
  while (table.Next()) {
    const Fields& fields = table.fields();
    if (!table.fits()) {
      return Failure(lines.name(), ":", table.line_number(), ": ", fields.size(),
                     " fields, expected ", columns, "; ", advice);
    }
    const std::string second = ColumnKey(fields[1]);
    // A spreadsheet pads a title with empty cells.
    if (fields[1].empty() && fields[2].empty()) continue;
    if (fields[0] == "Cluster" && (second == "account" || second == "nodename")) continue;
    if (const absl::Status status = take(fields); !status.ok()) {
      return Failure(lines.name(), ":", table.line_number(), ": ", status.message(), "; ", advice);
    }
  }
  return lines.status();
}

bool ReachesRoot(const AccountParents& parents, const std::string& account) {
  const std::string* at = &account;
  for (size_t steps = 0; steps <= parents.size(); ++steps) {
    const auto found = parents.find(*at);
    if (found == parents.end()) return *at == "root";
    at = &found->second;
  }
  return false;
}

}  // namespace

absl::StatusOr<ByCluster<std::vector<NodeSpan>>> ReadNodeSpans(LineReader& lines) {
  ByCluster<std::vector<NodeSpan>> spans;
  // Lists that were saved for one month after another repeat what spans two.
  std::map<std::string, size_t> places;
  const auto take = [&](const Fields& fields) -> absl::Status {
    std::optional<std::vector<std::string>> nodes = ExpandHostList(fields[1]);
    const std::optional<Instant> start = ParseDigits(fields[2]);
    const std::optional<Instant> end =
        IsAbsent(fields[3]) ? NodeSpan::kOpen : ParseDigits(fields[3]);
    std::optional<Tres> tres = ParseTres(fields[5]);
    if (!nodes) return Failure("unreadable nodes");
    if (!start || !end) return Failure("a time is not in Unix seconds");
    if (!tres) return Failure("unreadable TRES");
    std::vector<NodeSpan>& list = spans[absl::AsciiStrToLower(fields[0])];
    const auto [place, added] = places.try_emplace(
        absl::StrCat(fields[0], "|", fields[1], "|", *start, "|", fields[4]), list.size());
    if (added) {
      list.push_back(
          {*std::move(nodes), *start, *end, absl::AsciiStrToUpper(fields[4]), *std::move(tres)});
    }
    list[place->second].end = std::min(list[place->second].end, *end);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(
      ForEachListed(lines, 6,
                    absl::StrCat("set SLURM_TIME_FORMAT=%s, and ask sacctmgr -nP for events with ",
                                 kEventsFormat, ", or for reservations with ", kReservationsFormat),
                    take));
  return spans;
}

absl::StatusOr<ByCluster<AccountParents>> ReadAccountTrees(LineReader& lines) {
  ByCluster<AccountParents> trees;
  std::set<std::string> rooted;
  const auto take = [&](const Fields& fields) -> absl::Status {
    const std::string cluster = absl::AsciiStrToLower(fields[0]);
    const std::string account = absl::AsciiStrToLower(fields[1]);
    const std::string parent = absl::AsciiStrToLower(fields[2]);
    AccountParents& parents = trees[cluster];
    if (account == "root") rooted.insert(cluster);
    // A user's association has no parent.
    if (account == "root" || parent.empty()) return absl::OkStatus();
    if (parents.try_emplace(account, parent).first->second == parent) return absl::OkStatus();
    return Failure("the account has another parent in an earlier row");
  };
  RETURN_IF_ERROR(ForEachListed(
      lines, 3, absl::StrCat("save one answer of sacctmgr -nP show assoc ", kAccountsFormat),
      take));
  for (auto& tree : trees) {
    AccountParents& parents = tree.second;
    const auto hangs = [&parents](const auto& entry) { return ReachesRoot(parents, entry.first); };
    if (!rooted.contains(tree.first) || !std::ranges::all_of(parents, hangs)) {
      parents.clear();
    }
  }
  return trees;
}

}  // namespace daybook
