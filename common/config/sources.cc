#include "common/config/sources.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

namespace daybook {
namespace {

bool IsLabelName(absl::string_view name) {
  return !name.empty() && !absl::ascii_isdigit(name[0]) &&
         std::all_of(name.begin(), name.end(),
                     [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
}

StorageConfig ReadStorage(ConfigSection section) {
  StorageConfig config;
  section.Read("enabled", config.enabled);
  section.Read("ssh_bin", config.ssh_bin);
  section.Read("zfs_bin", config.zfs_bin);
  section.Read("ssh_via", config.ssh_via);
  section.Read("ssh_user", config.ssh_user);
  section.Read("ssh_port", config.ssh_port, 1, 65535);
  section.ReadPath("ssh_key_file", config.ssh_key_file);
  section.ReadPath("known_hosts_file", config.known_hosts_file);
  section.Read("timeout_seconds", config.timeout_seconds, 1, 3600);
  return config;
}

DirectoryConfig ReadDirectoryConfig(ConfigSection section) {
  DirectoryConfig config;
  section.Read("enabled", config.enabled);
  section.Read("ldap_uri", config.ldap_uri);
  std::string base_dn;
  section.Read("base_dn", base_dn);
  section.Read("user_base_dn", config.user_base_dn);
  section.Read("group_base_dn", config.group_base_dn);
  if (config.user_base_dn.empty()) config.user_base_dn = base_dn;
  if (config.group_base_dn.empty()) config.group_base_dn = base_dn;
  section.Read("user_filter", config.user_filter);
  section.Read("group_filter", config.group_filter);
  section.Read("start_tls", config.start_tls);
  section.ReadPath("ca_file", config.ca_file);
  section.Read("bind_dn", config.bind_dn);
  section.ReadPath("bind_password_file", config.bind_password_file);
  section.Read("page_size", config.page_size, 1, 100000);
  section.Read("timeout_seconds", config.timeout_seconds, 1, 3600);
  return config;
}

void ReadPrometheusAccess(ConfigSection section, PrometheusConfig& config) {
  section.Read("url", config.url);
  while (absl::EndsWith(config.url, "/")) config.url.pop_back();
  section.ReadPath("ca_file", config.ca_file);
  section.ReadPath("cert_file", config.cert_file);
  section.ReadPath("key_file", config.key_file);
  section.ReadPath("bearer_token_file", config.bearer_token_file);
  section.Read("username", config.username);
  section.ReadPath("password_file", config.password_file);
  section.Read("tenant", config.tenant);
  if (!std::all_of(config.tenant.begin(), config.tenant.end(), absl::ascii_isgraph)) {
    section.Fail("tenant", "use the tenant's id: one word, in ASCII");
  }
  if (config.username.empty() != config.password_file.empty()) {
    section.Fail(config.username.empty() ? "password_file" : "username",
                 "basic authentication needs both username and password_file");
  }
  if (!config.username.empty() && !config.bearer_token_file.empty()) {
    section.Fail("bearer_token_file", "give either this or username, not both");
  }
}

PrometheusConfig ReadPrometheus(ConfigSection section) {
  PrometheusConfig config;
  section.Read("enabled", config.enabled);
  ReadPrometheusAccess(section, config);
  section.Read("timeout_seconds", config.timeout_seconds, 1, 3600);
  section.Read("total_timeout_seconds", config.total_timeout_seconds, 1, kSecondsPerDay);
  section.Read("retries", config.retries, 0, 10);
  section.ReadSpan("step", config.step, 1, kSecondsPerDay);
  section.ReadSpan("scrape_interval", config.scrape_interval, 1, kSecondsPerHour);
  config.longest_gap = std::max(config.longest_gap, 2 * config.scrape_interval);
  section.ReadSpan("longest_gap", config.longest_gap, config.scrape_interval, kSecondsPerDay);

  ConfigSection queries = section.Child("queries");
  // A default beside the operator's own query would pair the figures of two file systems.
  if (!queries.Has("storage_read_bytes") && !queries.Has("storage_write_bytes")) {
    const int64_t window = std::max(config.step, 4 * config.scrape_interval);
    config.storage_read_bytes =
        absl::StrCat("sum(rate(node_zfs_zpool_dataset_nread[", window, "s]))");
    config.storage_write_bytes =
        absl::StrCat("sum(rate(node_zfs_zpool_dataset_nwritten[", window, "s]))");
  }
  queries.Read("storage_read_bytes", config.storage_read_bytes);
  queries.Read("storage_write_bytes", config.storage_write_bytes);
  return config;
}

DcgmConfig ReadDcgm(ConfigSection section) {
  DcgmConfig config;
  section.Read("enabled", config.enabled);
  ConfigSection queries = section.Child("queries");
  ConfigSection units = section.Child("units");
  const auto read = [&](const std::string& key, ScaledQuery& query,
                        const std::map<std::string, double>& known_units) {
    queries.Read(key, query.text);
    absl::StripAsciiWhitespace(&query.text);
    ReadUnit(units, key, known_units, query.scale);
  };
  read("sm_active", config.sm_active, {{"ratio", 1}, {"percent", 0.01}});
  read("gpu_util", config.gpu_util, {{"ratio", 1}, {"percent", 0.01}});
  read("mem_used", config.mem_used, {{"B", 1}, {"MiB", 1 << 20}, {"GiB", 1 << 30}});
  read("power_watts", config.power_watts, {{"W", 1}, {"mW", 0.001}});
  read("energy", config.energy, {{"J", 1}, {"mJ", 0.001}});
  // The default counter would cover other cards than a power query that picks some.
  if (config.power_watts.text != DcgmConfig().power_watts.text && !queries.Has("energy")) {
    config.energy.text.clear();
  }

  ConfigSection labels = section.Child("labels");
  ReadLabelName(labels, "card", config.card_label);
  ReadLabelName(labels, "index", config.index_label);
  ReadLabelName(labels, "slice", config.slice_label);
  ReadLabelName(labels, "profile", config.profile_label);
  ReadLabelName(labels, "job", config.job_label);
  std::string host_label;
  ReadLabelName(labels, "host", host_label);
  if (!host_label.empty()) config.host_labels = {host_label};

  section.Read("max_watts", config.max_watts, 1, 1e5);
  section.Read("max_memory_gb", config.max_memory_gb, 1, 1e5);
  return config;
}

}  // namespace

void ReadUnit(ConfigSection section, const std::string& key,
              const std::map<std::string, double>& units, double& scale) {
  std::vector<std::string> names;
  names.reserve(units.size());
  for (const auto& unit : units) names.push_back(unit.first);
  std::string name;
  section.ReadChoice(key, name, names);
  if (const auto unit = units.find(name); unit != units.end()) scale = unit->second;
}

void ReadLabelName(ConfigSection section, const std::string& key, std::string& name) {
  const std::string before = name;
  section.Read(key, name);
  if (name != before && !IsLabelName(name)) {
    section.Fail(key, "not the name of a label; use letters, digits and _");
  }
}

bool IsSelector(absl::string_view query) {
  size_t at = 0;
  while (at < query.size() &&
         (absl::ascii_isalnum(query[at]) || query[at] == '_' || query[at] == ':')) {
    ++at;
  }
  if (at == 0 || absl::ascii_isdigit(query[0])) return false;
  if (at == query.size()) return true;
  if (query[at] != '{') return false;
  for (char quote = 0; ++at < query.size();) {
    const char c = query[at];
    if (quote == 0) {
      if (c == '}') return at + 1 == query.size();
      if (c == '"' || c == '\'' || c == '`') quote = c;
    } else if (c == '\\' && quote != '`') {
      ++at;
    } else if (c == quote) {
      quote = 0;
    }
  }
  return false;
}

SourcesConfig ReadSourcesConfig(ConfigSection sources) {
  return {ReadStorage(sources.Child("storage")), ReadDirectoryConfig(sources.Child("directory")),
          ReadPrometheus(sources.Child("prometheus")), ReadDcgm(sources.Child("dcgm"))};
}

}  // namespace daybook
