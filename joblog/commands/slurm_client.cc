#include "joblog/commands/slurm_client.h"

#include <algorithm>
#include <map>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "common/base/status.h"
#include "joblog/commands/commands.h"
#include "joblog/commands/whole_cpu_time.h"
#include "joblog/text/values.h"

namespace daybook {
namespace {

using TwoSides = std::pair<absl::string_view, absl::string_view>;

// The values of `key` among the lines of a `show config`.
std::vector<std::string> SettingValues(absl::string_view text, absl::string_view key) {
  std::vector<std::string> values;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    const TwoSides sides = absl::StrSplit(line, absl::MaxSplits('=', 1));
    if (absl::StripAsciiWhitespace(sides.first) != key) continue;
    values.push_back(absl::AsciiStrToLower(absl::StripAsciiWhitespace(sides.second)));
  }
  return values;
}

std::string SettingValue(absl::string_view text, absl::string_view key) {
  const std::vector<std::string> values = SettingValues(text, key);
  return values.empty() ? "" : values.front();
}

}  // namespace

absl::StatusOr<std::string> SlurmClient::Run(const SlurmCommand& command) const {
  return RunSlurm(config_.slurm, command,
                  {config_.calendar.name(), [this] { return reporter_.Cancelled(); }});
}

template <typename Value>
absl::StatusOr<Value> SlurmClient::Ask(const SlurmCommand& command,
                                       absl::StatusOr<Value> (*read)(LineReader&)) const {
  ASSIGN_OR_RETURN(std::string text, Run(command));
  const std::string name = absl::StrCat(SlurmToolName(command.tool), "'s output");
  ASSIGN_OR_RETURN(LineReader lines, LineReader::OfText(name, std::move(text)));
  return read(lines);
}

absl::StatusOr<std::vector<std::string>> SlurmClient::Show(std::vector<std::string> words) const {
  words.insert(words.begin(), {"-nP", "show"});
  ASSIGN_OR_RETURN(const std::string text, Run({SlurmTool::kSacctmgr, std::move(words)}));
  std::vector<std::string> lines = absl::StrSplit(text, '\n', absl::SkipWhitespace());
  return lines;
}

absl::StatusOr<std::string> SlurmClient::Jobs(Instant from, Instant to) const {
  ASSIGN_OR_RETURN(std::string answer,
                   Run(JobsCommand(SlurmSpan::Between(from, to), config_.slurm.cpu_time,
                                   config_.summaries.enabled ? ",UID,ConsumedEnergyRaw" : "")));
  return WithWholeCpuTime(std::move(answer), from, to,
                          [this](const SlurmCommand& command) { return Run(command); });
}

absl::StatusOr<UsageRows> SlurmClient::Usage(Instant from, Instant to) const {
  ASSIGN_OR_RETURN(auto reports, Ask(UsageCommand(SlurmSpan::Between(from, to)), ReadSreport));
  ASSIGN_OR_RETURN(const std::string cluster, ChooseCluster(reports, ""));
  return std::move(reports[cluster].undated);
}

absl::StatusOr<Nodes> SlurmClient::ListNodes() const { return Ask(NodesCommand(), ReadSinfo); }

absl::StatusOr<absl::flat_hash_set<uint64_t>> SlurmClient::QueuedIds() const {
  ASSIGN_OR_RETURN(
      const std::string text,
      Run({SlurmTool::kSqueue, {"--all", "--local", "--noheader", "--states=all", "--format=%A"}}));
  absl::flat_hash_set<uint64_t> ids;
  for (const absl::string_view line : absl::StrSplit(text, '\n', absl::SkipWhitespace())) {
    ids.insert(JobId(absl::StripAsciiWhitespace(line)));
  }
  return ids;
}

absl::StatusOr<std::vector<NodeSpan>> SlurmClient::Events(Instant from, Instant to) const {
  return LocalEvents(EventsCommand(SlurmSpan::Between(from, to)));
}

absl::StatusOr<std::vector<NodeSpan>> SlurmClient::Registrations() const {
  return LocalEvents(
      {SlurmTool::kSacctmgr,
       {"-nP", "show", "event", "Event=Cluster", "All_Time", std::string(kEventsFormat)}});
}

absl::StatusOr<std::vector<NodeSpan>> SlurmClient::LocalEvents(const SlurmCommand& command) const {
  ASSIGN_OR_RETURN(auto events, Ask(command, ReadNodeSpans));
  ASSIGN_OR_RETURN(const std::string cluster, ChooseCluster(events, ""));
  return std::move(events[cluster]);
}

absl::StatusOr<std::vector<NodeSpan>> SlurmClient::Reservations(const std::string& cluster,
                                                                Instant from, Instant to) const {
  ASSIGN_OR_RETURN(auto all, Ask(ReservationsCommand(SlurmSpan::Between(from, to)), ReadNodeSpans));
  return std::move(all[cluster]);
}

absl::StatusOr<AccountParents> SlurmClient::Accounts(const std::string& cluster) const {
  ASSIGN_OR_RETURN(auto trees, Ask(AccountsCommand(), ReadAccountTrees));
  return std::move(trees[cluster]);
}

absl::StatusOr<std::vector<std::string>> SlurmClient::Users() const {
  ASSIGN_OR_RETURN(std::vector<std::string> users, Show({"user", "WithDeleted", "format=User"}));
  // Every database has root, and PrivateData=users shows a user only themselves.
  if (std::ranges::count(users, "root") == 0) users.clear();
  return users;
}

absl::StatusOr<SlurmSettings> SlurmClient::Settings() const {
  ASSIGN_OR_RETURN(const std::string text, Run({SlurmTool::kSacctmgr, {"show", "config"}}));
  SlurmSettings settings;
  settings.client_version = SettingValue(text, "SLURM_VERSION");
  settings.longest_query_seconds = ParseDuration(SettingValue(text, "MaxQueryTimeRange"));
  settings.queue_is_private = absl::StrContains(SettingValue(text, "PrivateData"), "job");
  // PrivateData comes twice: slurm.conf's, and then slurmdbd's.
  const std::vector<std::string> hidden = SettingValues(text, "PrivateData");
  if (hidden.size() == 2 && !settings.client_version.empty() && settings.client_version < "26") {
    settings.accounting_is_private = absl::StrContains(hidden[1], "job");
    settings.server_version = SettingValue(text, "SLURMDBD_VERSION");
  }
  return settings;
}

absl::StatusOr<LocalCluster> SlurmClient::Cluster() const {
  ASSIGN_OR_RETURN(const std::vector<std::string> lines, Show({"cluster", "format=Cluster,TRES"}));
  std::map<std::string, std::string> registered;
  for (const std::string& line : lines) {
    const TwoSides sides = absl::StrSplit(line, '|');
    registered[absl::AsciiStrToLower(sides.first)] = absl::AsciiStrToLower(sides.second);
  }
  LocalCluster cluster;
  if (registered.size() == 1) cluster.name = registered.begin()->first;
  if (registered.size() > 1) {
    ASSIGN_OR_RETURN(const std::string text, Run({SlurmTool::kScontrol, {"show", "config"}}));
    cluster.name = SettingValue(text, "ClusterName");
  }
  for (const absl::string_view entry :
       absl::StrSplit(registered[cluster.name], ',', absl::SkipEmpty())) {
    cluster.tracked.emplace(entry.substr(0, entry.find('=')));
  }
  if (!cluster.tracked.empty()) return cluster;

  // While slurmctld is away, there is only what the database has ever known, of any cluster.
  ASSIGN_OR_RETURN(const std::vector<std::string> known, Show({"tres"}));
  for (const std::string& line : known) {
    const TwoSides sides = absl::StrSplit(line, '|');
    if (sides.first == "gres")
      cluster.tracked.insert("gres/" + absl::AsciiStrToLower(sides.second));
  }
  return cluster;
}

absl::StatusOr<bool> SlurmClient::IsOperator() const {
  // Only an operator may ask this. Our own uid would not tell, since a wrapper or a token can make
  // us someone else.
  absl::Status status = Show({"problems", "format=Cluster"}).status();
  if (status.ok() || absl::IsPermissionDenied(status)) return status.ok();
  return status;
}

}  // namespace daybook
