// The sources beside Slurm, under `sources` of sources.yaml. Spans are in seconds.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "common/config/section.h"

namespace daybook {

struct StorageConfig {
  bool enabled = false;
  std::string ssh_bin = "ssh";
  std::string zfs_bin = "zfs";
  // A jump host, as [USER@]HOST[:PORT].
  std::string ssh_via;
  std::string ssh_user = "root";
  // Zero leaves it to ssh's own configuration, as does an empty path.
  int64_t ssh_port = 0;
  std::string ssh_key_file;
  std::string known_hosts_file;
  int64_t timeout_seconds = 60;
};

struct DirectoryConfig {
  bool enabled = false;
  std::string ldap_uri;
  std::string user_base_dn;
  // Empty when groups are not counted.
  std::string group_base_dn;
  std::string user_filter = "(objectClass=posixAccount)";
  std::string group_filter = "(objectClass=posixGroup)";
  bool start_tls = false;
  std::string ca_file;
  std::string bind_dn;
  std::string bind_password_file;
  int64_t page_size = 500;
  int64_t timeout_seconds = 60;
};

struct PrometheusConfig {
  // Switches storage I/O on. GPU telemetry and job summaries need only `url`.
  bool enabled = false;
  std::string url;
  std::string ca_file;
  std::string cert_file;
  std::string key_file;
  std::string bearer_token_file;
  std::string username;
  std::string password_file;
  // Sent as X-Scope-OrgID, which Mimir and Cortex ask for.
  std::string tenant;
  // For one request, and for all the requests of one source.
  int64_t timeout_seconds = 60;
  int64_t total_timeout_seconds = 1800;
  int64_t retries = 2;

  // Between the points of the storage I/O queries.
  int64_t step = 300;
  // Between the points of any other expression that the server evaluates.
  int64_t scrape_interval = 60;
  // Samples further apart than this have missing data between them.
  int64_t longest_gap = 360;

  // Bytes a second. An empty one is not asked.
  std::string storage_read_bytes;
  std::string storage_write_bytes;
};

// A query, and what its values are multiplied by to give the unit that Daybook works in.
struct ScaledQuery {
  // An empty one is not asked.
  std::string text;
  double scale = 1;
};

struct DcgmConfig {
  bool enabled = false;
  // Scaled to a share of 1, a share of 1, bytes, watts and joules.
  ScaledQuery sm_active{"DCGM_FI_PROF_SM_ACTIVE"};
  ScaledQuery gpu_util{"DCGM_FI_DEV_GPU_UTIL", 0.01};
  ScaledQuery mem_used{"DCGM_FI_DEV_FB_USED", 1 << 20};
  ScaledQuery power_watts{"DCGM_FI_DEV_POWER_USAGE"};
  ScaledQuery energy{"DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION", 0.001};

  std::string card_label = "UUID";
  // With the host, it tells cards apart where `card_label` is missing.
  std::string index_label = "gpu";
  std::vector<std::string> host_labels{"Hostname", "hostname"};
  std::string slice_label = "GPU_I_ID";
  std::string profile_label = "GPU_I_PROFILE";
  std::string job_label = "hpc_job";

  // For one card. A reading beyond these is dropped.
  double max_watts = 1500;
  double max_memory_gb = 1000;
};

struct SourcesConfig {
  StorageConfig storage;
  DirectoryConfig directory;
  PrometheusConfig prometheus;
  DcgmConfig dcgm;
};

SourcesConfig ReadSourcesConfig(ConfigSection sources);

// Reads one of `units`, and gives its scale.
void ReadUnit(ConfigSection section, const std::string& key,
              const std::map<std::string, double>& units, double& scale);

// Reads the name of a Prometheus label.
void ReadLabelName(ConfigSection section, const std::string& key, std::string& name);

// Whether `query` is a metric's name, with or without label matchers, and nothing else.
bool IsSelector(absl::string_view query);

}  // namespace daybook
