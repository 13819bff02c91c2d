#include "cli/setup/templates.h"

#include <set>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include "common/base/shown.h"

namespace daybook::cli {
namespace {

constexpr char kClusterTemplate[] = R"(# The hardware, and what it would cost elsewhere.

# By Slurm's GRES type. A model that is not listed is published as "other". Take
# tflops_fp16_dense from the vendor's sheet: the FP16 tensor figure without sparsity.
gpu_models:
%s
# All that is in service from each date on, with GPUs in whole cards. It gives peak PFLOPS, and
# capacity on days that sreport lacks. Add an entry at each change.
capacity_timeline:
%s
# Cost avoided is published only with a source and its date.
cloud_pricing:
  currency: USD
  basis: on-demand
  source:  # where the prices come from
  asof:  # YYYY-MM-DD
  usd_per_cpu_hour:  # for jobs without GPUs
  usd_per_gpu_hour:
%s
# Carbon is measured energy x pue x grams_per_kwh, and also needs a source and its date.
carbon:
  pue:
  grams_per_kwh:
  source:
  asof:

# For sources.storage. Only display names are published.
filesystems:
  # - {name: projects, display: "Project space", host: storage1, dataset: tank/projects}
  # - {name: scratch, display: "Scratch", path: /scratch}
)";

constexpr char kGroupsTemplate[] =
    R"(# The allowlist: only what is listed here is ever named in public, and git forgets nothing.
# Uncomment and fill in the groups that have agreed. All other usage is counted under "Other".
%s
# By Slurm account. An entry also covers the accounts below it, unless they have their own.
# Accounts with one display_name are one group. Without a display_name, an account counts for its
# department and division, and is never named itself.
# Usual types: lab, course, clinic, core, other.
accounts:
%s
# Partitions and QOS are often named after their owners. Those not listed become "other".
partitions:
%s
qos:
%s)";

constexpr char kSourcesTemplate[] =
    R"(# Where figures come from, how people are protected, and how releases are committed.
# No secret goes here: keys that end in _file name the files that hold them.

cluster_name: "%s"
# Days are cut at midnight here. Use slurmdbd's zone, and choose before the first run.
timezone: %s
# The month in which the reporting year starts; 7 gives fiscal years from July.
reporting_year_starts: 1

privacy:
  # differencing also withstands subtraction between days, months and commits; threshold does not.
  protection: differencing
  # No group is named with fewer people.
  k_anonymity: 3
  # Each night recomputes this many days, for late records. Groups are named after that.
  resettle_days: 7

sources:
  slurm:
    sacct_bin: sacct
    sreport_bin: sreport
    sinfo_bin: sinfo
    # A run with no end is a suspected runaway after this long.
    longest_job_days: 60
    # Read job steps too, for the CPU time that jobs used.
    cpu_time: true
  # The capacity of the filesystems in cluster.yaml.
  storage:
    enabled: false
  # Storage I/O; dcgm uses this server too.
  prometheus:
    enabled: false
    # url: https://prometheus.example.org
  # Measured GPU activity, memory, power and energy.
  dcgm:
    enabled: false
  # How many people hold an account.
  directory:
    enabled: false
    # ldap_uri: ldaps://ldap.example.org
    # base_dn: dc=example,dc=org

publish:
  branch: main
  commit_author: "Daybook <daybook@localhost>"
  # For an SSH remote: an Ed25519 deploy key, and the server's host key.
  # ssh_key_file: /etc/daybook/deploy-key
  # known_hosts_file: /etc/daybook/known_hosts
  # For an HTTPS remote:
  # token_file: /etc/daybook/token

site:
  # title: Our cluster
  # contact: help@example.org
)";

// A line for each name, or for `example` where there is none.
template <typename Line>
std::string LinesFor(const std::set<std::string>& names, const std::string& example, Line line) {
  std::string text;
  for (const std::string& name : names.empty() ? std::set{example} : names) text += line(name);
  return text;
}

std::string TimelineLine(const CapacityEntry& entry, bool dated, bool with_gpus) {
  std::string line =
      dated ? "  - {effective: " + FormatDate(entry.effective) : "  # - {effective: YYYY-MM-DD";
  if (entry.cpus) absl::StrAppend(&line, ", cpus: ", *entry.cpus);
  if (entry.memory_gib) absl::StrAppendFormat(&line, ", memory_gib: %.0f", *entry.memory_gib);
  const auto count = [](std::string* text, const auto& gpus) {
    absl::StrAppend(text, "\"", gpus.first, "\": ", gpus.second);
  };
  if (with_gpus) absl::StrAppend(&line, ", gpus: {", absl::StrJoin(entry.gpus, ", ", count), "}");
  return line + "}\n";
}

std::string ClusterText(const ClusterSurvey& survey) {
  std::set<std::string> types;
  std::string timeline;
  for (const CapacityEntry& entry : survey.timeline) {
    for (const auto& [model, count] : entry.gpus) types.insert(model);
    timeline += TimelineLine(entry, survey.timeline_is_dated, !types.empty());
  }
  if (timeline.empty()) {
    timeline = TimelineLine({.gpus = {{"a100", 8}}, .cpus = 256, .memory_gib = 2048}, false, true);
  }
  const absl::string_view indent = types.empty() ? "  # " : "  ";
  const auto model = [indent](const std::string& name) {
    return absl::StrCat(indent, "\"", name, "\": {memory_gb: null, tflops_fp16_dense: null}\n");
  };
  const auto price = [indent](const std::string& name) {
    return absl::StrCat("  ", indent, "\"", name, "\": null\n");
  };
  return absl::StrFormat(kClusterTemplate, LinesFor(types, "a100", model), timeline,
                         LinesFor(types, "a100", price));
}

std::string TreeText(const std::vector<SurveyedAccount>& accounts) {
  if (accounts.empty()) return "";
  std::string text = "\n# Slurm's accounts, with their descriptions and [organizations]:\n";
  for (const SurveyedAccount& account : accounts) {
    std::string line(2 * static_cast<size_t>(account.depth), ' ');
    line += account.name;
    if (!account.description.empty()) absl::StrAppend(&line, ": ", account.description);
    if (!account.organization.empty()) absl::StrAppend(&line, " [", account.organization, "]");
    absl::StrAppend(&text, "#   ", Printable(line), "\n");
  }
  return text;
}

std::string GroupsText(const ClusterSurvey& survey) {
  std::set<std::string> accounts;
  for (const SurveyedAccount& each : survey.accounts) accounts.insert(each.name);
  const auto account = [](const std::string& name) {
    return absl::StrCat("  # \"", name,
                        R"(": {display_name: "", department: "", division: "", type: lab})", "\n");
  };
  const auto label = [](const std::string& name) { return absl::StrCat("  # - \"", name, "\"\n"); };
  return absl::StrFormat(
      kGroupsTemplate, TreeText(survey.accounts), LinesFor(accounts, "physics", account),
      LinesFor(survey.partitions, "general", label), LinesFor(survey.qos, "normal", label));
}

}  // namespace

ConfigTexts FirstConfiguration(const ClusterSurvey& survey) {
  const std::string name = survey.cluster_name.empty() ? "cluster" : survey.cluster_name;
  return {ClusterText(survey), GroupsText(survey),
          absl::StrFormat(kSourcesTemplate, name, survey.calendar.name())};
}

}  // namespace daybook::cli
