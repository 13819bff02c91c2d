// `job_summaries` of sources.yaml.
#pragma once

#include <cstdint>
#include <string>

#include "common/config/section.h"
#include "common/config/sources.h"

namespace daybook {

// A metric with one or more series for each node.
struct NodeMetric {
  // A selector.
  ScaledQuery query;
  // Its value is the prefix, Slurm's name of the node, the suffix, and any domain or port.
  std::string node_label = "instance";
  std::string node_prefix;
  std::string node_suffix;
};

struct NodePowerConfig {
  // Scaled to watts, or for a counter to joules.
  NodeMetric metric{{"ipmi_dcmi_power_consumption_watts"}};
  bool is_counter = false;
  // The value, in the metric's unit, at which a counter starts again; zero if it is not known.
  double wraps_at = 0;
  // What a reading is divided by: 1 for one taken at the wall.
  double supply_efficiency = 1;
  // For one series. A reading beyond it is dropped.
  double max_watts = 50000;
  // The cluster's watts over its compute nodes.
  double admin_storage_watts_per_node = 0;
  double cooling_watts_per_node = 0;
};

// Selectors of Lustre's jobstats counters. An empty one is not asked.
struct LustreConfig {
  std::string read_bytes = "lustre_job_read_bytes_total";
  std::string write_bytes = "lustre_job_write_bytes_total";
  std::string metadata_ops =
      R"(lustre_job_stats_total{component="mdt",operation=~"open|close|mknod|link|unlink|mkdir|)"
      R"(rmdir|rename|getattr|setattr|getxattr|setxattr|statfs|sync"})";
  std::string job_label = "jobid";
  // What follows the job's number where jobid_name holds more than %j.
  std::string job_separator;
  // Lustre's job_cleanup_interval, in seconds.
  int64_t expiry = 600;
};

struct SummariesConfig {
  bool enabled = false;
  // The gate writes here, and `daybook job` reads.
  std::string folder = "/var/lib/daybook-jobs";
  // Zero keeps them for ever.
  int64_t retention_days = 0;
  // Jobs that ended longer ago than this are not summarised.
  int64_t lookback_days = 31;

  NodePowerConfig power;
  // Scaled to GB/s and GFlop/s.
  NodeMetric memory_bandwidth{{"mem_bw", 0.001}};
  NodeMetric flops{{"flops_any", 0.001}};
  LustreConfig lustre;
};

SummariesConfig ReadSummariesConfig(ConfigSection section);

}  // namespace daybook
