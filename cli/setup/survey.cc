#include "cli/setup/survey.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "common/base/calendar.h"
#include "common/base/text.h"
#include "joblog/commands/slurm_client.h"
#include "joblog/hardware/cards.h"
#include "joblog/job/job.h"
#include "joblog/slurm/user_names.h"

namespace daybook::cli {
namespace {

constexpr int64_t kSurveySeconds = 15;

CapacityEntry EntryOf(const Installed& installed) {
  CapacityEntry entry;
  for (const auto& [model, count] : installed.gpus_by_model) {
    entry.gpus[IsToken(model) && model != "other" ? model : kUnspecifiedModel] += count;
  }
  if (installed.cpus > 0) entry.cpus = installed.cpus;
  if (installed.memory_mib >= 1024) {
    entry.memory_gib = std::round(static_cast<double>(installed.memory_mib) / 1024);
  }
  return entry;
}

// What the cluster registered with slurmdbd, taken as one large node.
Installed Registered(const Tres& tres) {
  return InstalledIn({{"", {.gpus = tres.gpus, .cpus = tres.cpus, .memory_mib = tres.memory_mib}}},
                     {});
}

class Surveyor {
 public:
  ClusterSurvey Run() {
    config_.calendar = survey_.calendar = LocalCalendar();
    config_.slurm.timeout_seconds = kSurveySeconds;
    const absl::StatusOr<LocalCluster> cluster = client_.Cluster();
    SurveyHardware(client_.ListNodes().value_or(Nodes()), cluster.ok());
    if (!cluster.ok()) {
      Note("sacctmgr gave no answer, so list the accounts yourself.");
    } else {
      if (IsToken(cluster->name)) survey_.cluster_name = cluster->name;
      SurveyNames(cluster->name);
    }
    Note("The time zone is ", survey_.calendar.name(), ".");
    return std::move(survey_);
  }

 private:
  template <typename... Parts>
  void Note(const Parts&... parts) {
    survey_.notes.push_back(absl::StrCat(parts...));
  }

  std::vector<std::string> Show(std::vector<std::string> words) const {
    return client_.Show(std::move(words)).value_or(std::vector<std::string>());
  }

  void SurveyHardware(const Nodes& nodes, bool ask_sacctmgr) {
    const Installed today = InstalledIn(nodes, {});
    if (nodes.empty()) {
      Note("sinfo gave no answer, so check the hardware in cluster.yaml.");
    } else {
      Note("sinfo shows ", Counted(std::ssize(nodes), "node"), " with ", Counted(today.cpus, "CPU"),
           today.gpus() > 0 ? " and " + Counted(today.gpus(), "GPU") : "", ".");
    }
    std::vector<NodeSpan> sizes;
    if (ask_sacctmgr) sizes = client_.Registrations().value_or(sizes);
    std::erase_if(sizes, [](const NodeSpan& size) { return size.tres.cpus <= 0; });
    std::ranges::sort(sizes, {}, &NodeSpan::start);
    survey_.timeline_is_dated = !sizes.empty();
    if (sizes.empty() && !nodes.empty()) {
      survey_.timeline = {EntryOf(today)};
      Note("Slurm does not say since when: give capacity_timeline its date in cluster.yaml.");
    }
    if (sizes.empty()) return;

    // Where a registration has today's amount of a resource, sinfo's description of it is used,
    // since sinfo knows the types of GPU that accounting does not track.
    const CapacityEntry latest = EntryOf(Registered(sizes.back().tres));
    const CapacityEntry current = nodes.empty() ? latest : EntryOf(today);
    std::map<Date, CapacityEntry> by_day;
    for (const NodeSpan& size : sizes) {
      CapacityEntry entry = EntryOf(Registered(size.tres));
      if (entry.gpus == latest.gpus) entry.gpus = current.gpus;
      if (entry.cpus == latest.cpus) entry.cpus = current.cpus;
      if (entry.memory_gib == latest.memory_gib) entry.memory_gib = current.memory_gib;
      by_day[survey_.calendar.DateOf(size.start)] = std::move(entry);
    }
    for (auto& [date, entry] : by_day) {
      const CapacityEntry* last = survey_.timeline.empty() ? nullptr : &survey_.timeline.back();
      if (last != nullptr && last->gpus == entry.gpus && last->cpus == entry.cpus &&
          last->memory_gib == entry.memory_gib) {
        continue;
      }
      entry.effective = date;
      survey_.timeline.push_back(std::move(entry));
    }
  }

  // No user name may reach a disk.
  void SurveyNames(const std::string& cluster) {
    const std::vector<std::string> users = client_.Users().value_or(std::vector<std::string>());
    for (const std::string& user : users) users_.Add(user);
    if (users.empty()) {
      return Note(
          "sacctmgr does not list all users, so no account, partition or QOS is written: any "
          "could bear a user's name. List them yourself, or run init as a Slurm operator.");
    }
    const std::string partitions =
        RunSlurm(config_.slurm, {SlurmTool::kSinfo, {"--all", "--local", "-h", "-o", "%R"}})
            .value_or("");
    survey_.partitions = Impersonal(absl::StrSplit(partitions, '\n', absl::SkipWhitespace()));
    survey_.qos = Impersonal(Show({"qos", "format=Name"}));

    const AccountParents parents = client_.Accounts(cluster).value_or(AccountParents());
    for (const auto& [account, parent] : parents) children_[parent].push_back(account);
    descriptions_ = AccountTexts("Description", parents);
    organizations_ = AccountTexts("Organization", parents);
    AddAccountsBelow("root", 0);
    Note("sacctmgr shows ", Counted(std::ssize(parents), "account"), ".");
    if (left_out_ > 0) {
      Note("Left out of groups.yaml: ", Counted(left_out_, "name"), " with a user's name in it.");
    }
  }

  bool MayWrite(const std::string& name) {
    const bool personal = users_.AnyIn(name);
    left_out_ += personal;
    return IsToken(name) && !personal;
  }

  std::set<std::string> Impersonal(const std::vector<std::string>& names) {
    std::set<std::string> kept;
    for (const std::string& name : names) {
      if (MayWrite(name)) kept.insert(name);
    }
    return kept;
  }

  // One column at a time, since sacctmgr does not escape a bar in free text.
  std::map<std::string, std::string> AccountTexts(const std::string& column,
                                                  const AccountParents& accounts) const {
    std::map<std::string, std::string> texts;
    for (const std::string& line : Show({"account", "format=Account," + column})) {
      const std::pair<std::string, std::string> row = absl::StrSplit(line, absl::MaxSplits('|', 1));
      const auto account = accounts.find(absl::AsciiStrToLower(row.first));
      // Slurm fills both columns with the account's name, or its parent's, by default.
      if (account == accounts.end() || row.second == account->first ||
          row.second == account->second)
        continue;
      if (!users_.AnyIn(row.second)) texts[account->first] = row.second;
    }
    return texts;
  }

  void AddAccountsBelow(const std::string& parent, int depth) {
    for (const std::string& name : children_[parent]) {
      const bool shown = MayWrite(name);
      if (shown)
        survey_.accounts.push_back({name, depth, descriptions_[name], organizations_[name]});
      AddAccountsBelow(name, depth + shown);
    }
  }

  Config config_;
  RecordingReporter unheard_;
  SlurmClient client_{config_, unheard_};
  ClusterSurvey survey_;
  UserNames users_;
  std::map<std::string, std::vector<std::string>> children_;
  std::map<std::string, std::string> descriptions_;
  std::map<std::string, std::string> organizations_;
  int64_t left_out_ = 0;
};

}  // namespace

ClusterSurvey SurveyCluster() { return Surveyor().Run(); }

}  // namespace daybook::cli
