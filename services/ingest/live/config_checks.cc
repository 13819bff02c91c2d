#include "services/ingest/live/config_checks.h"

#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "common/base/text.h"
#include "common/findings/finding.h"
#include "joblog/hardware/cards.h"
#include "joblog/job/job.h"

namespace daybook::ingest {
namespace {

constexpr size_t kMostAccountsShown = 20;

std::string ModelsText(const std::map<std::string, int64_t>& gpus) {
  return absl::StrCat("{", absl::StrJoin(gpus, ", ", absl::PairFormatter(": ")), "}");
}

}  // namespace

v1::Finding CheckTimeline(const ClusterConfig& cluster, Date today, const Nodes& nodes) {
  const Installed seen = InstalledIn(nodes, cluster);
  CapacityEntry entry;
  if (const CapacityEntry* found = cluster.CapacityOn(today)) entry = *found;
  std::erase_if(entry.gpus, [](const auto& model) { return model.second == 0; });

  std::vector<std::string> agreed;
  std::vector<std::string> listed;
  std::vector<std::string> shown;
  const auto compare = [&](bool same, const std::string& ours, const std::string& theirs) {
    (same ? agreed : listed).push_back(ours);
    if (!same) shown.push_back(theirs);
  };
  if (seen.gpus() > 0 || !entry.gpus.empty()) {
    const bool untyped = seen.gpus_by_model.contains(kUnspecifiedModel);
    compare(untyped ? seen.gpus() == cluster.GpusOn(today) : seen.gpus_by_model == entry.gpus,
            "GPUs " + ModelsText(entry.gpus), ModelsText(seen.gpus_by_model));
  }
  if (entry.cpus) {
    compare(entry.cpus == seen.cpus, Counted(*entry.cpus, "CPU"), Counted(seen.cpus, "CPU"));
  }
  if (entry.memory_gib) {
    const double gib = static_cast<double>(seen.memory_mib) / 1024;
    compare(std::abs(gib - *entry.memory_gib) <= 1 + gib / 100,
            Grouped(*entry.memory_gib) + " GiB of memory", Grouped(gib) + " GiB");
  }

  constexpr absl::string_view kSubject = "capacity timeline";
  if (!listed.empty()) {
    return finding::Warning(
        kSubject,
        absl::StrCat("cluster.yaml has ", absl::StrJoin(listed, ", "),
                     " in service today, but sinfo has ", absl::StrJoin(shown, ", ")),
        "add an entry to capacity_timeline for the day on which the hardware changed");
  }
  if (agreed.empty()) return finding::Off(kSubject, "no entry for today");
  return finding::Ok(kSubject, absl::StrJoin(agreed, ", ") + ", as in sinfo");
}

v1::Finding CheckListedAccounts(const GroupsConfig& groups, const AccountParents& tree) {
  std::vector<std::string> lacking;
  const auto check = [&](const auto& entries) {
    for (const auto& [account, group] : entries) {
      if (account != "root" && !tree.contains(account)) lacking.push_back(Quoted(account));
    }
  };
  check(groups.accounts);
  check(groups.unnamed_accounts);
  if (lacking.empty()) {
    return finding::Ok("accounts", absl::StrCat("Slurm has ", Counted(std::ssize(tree), "account"),
                                                ", with all those of groups.yaml"));
  }
  const std::string count = Counted(std::ssize(lacking), "account");
  if (lacking.size() > kMostAccountsShown) {
    lacking.resize(kMostAccountsShown);
    lacking.emplace_back("...");
  }
  return finding::Warning(
      "accounts",
      absl::StrCat("groups.yaml lists ", count,
                   " that Slurm lacks: ", absl::StrJoin(lacking, ", ")),
      "correct the spelling; keep the entry of an account that was closed, for its past days");
}

}  // namespace daybook::ingest
