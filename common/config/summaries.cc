#include "common/config/summaries.h"

#include <absl/strings/ascii.h>

namespace daybook {
namespace {

void ReadSelector(ConfigSection section, const std::string& key, std::string& selector) {
  section.Read(key, selector);
  absl::StripAsciiWhitespace(&selector);
  if (!selector.empty() && !IsSelector(selector)) {
    section.Fail(key,
                 "not a metric with optional {label=\"value\"} matchers; "
                 "put an expression in a recording rule and name that");
  }
}

void ReadNodeMetric(ConfigSection section, NodeMetric& metric) {
  ReadSelector(section, "metric", metric.query.text);
  ReadLabelName(section, "node_label", metric.node_label);
  section.Read("node_prefix", metric.node_prefix);
  section.Read("node_suffix", metric.node_suffix);
}

void ReadSupplyEfficiency(ConfigSection section, NodePowerConfig& config) {
  std::string measured_at;
  section.ReadChoice("measured_at", measured_at, {"wall", "supply_output"});
  section.Read("supply_efficiency", config.supply_efficiency, 0.5, 1);
  if (measured_at.empty() && config.supply_efficiency != 1) {
    section.Fail("supply_efficiency",
                 "a reading at the wall has the losses in it already; "
                 "set measured_at to wall or supply_output");
  }
  if (measured_at == "wall") config.supply_efficiency = 1;
}

NodePowerConfig ReadNodePower(ConfigSection section) {
  NodePowerConfig config;
  ReadNodeMetric(section, config.metric);
  std::string unit = "W";
  section.ReadChoice("unit", unit, {"W", "kW", "J", "mJ"});
  config.is_counter = unit == "J" || unit == "mJ";
  if (unit == "kW") config.metric.query.scale = 1000;
  if (unit == "mJ") config.metric.query.scale = 0.001;
  section.Read("wraps_at", config.wraps_at, 0, 1e20);
  section.Read("max_watts", config.max_watts, 1, 1e7);
  ReadSupplyEfficiency(section, config);
  return config;
}

void ReadOverheads(ConfigSection section, NodePowerConfig& config) {
  double admin_storage = 0;
  double cooling = 0;
  int64_t nodes = 0;
  section.Read("admin_storage_watts", admin_storage, 0, 1e9);
  section.Read("cooling_watts", cooling, 0, 1e9);
  section.Read("compute_nodes", nodes, 1, 10000000);
  if (nodes > 0) {
    config.admin_storage_watts_per_node = admin_storage / static_cast<double>(nodes);
    config.cooling_watts_per_node = cooling / static_cast<double>(nodes);
  } else if (admin_storage + cooling > 0) {
    section.Fail(admin_storage > 0 ? "admin_storage_watts" : "cooling_watts",
                 "these are the whole cluster's watts; set compute_nodes to share them out");
  }
}

LustreConfig ReadLustre(ConfigSection section) {
  LustreConfig config;
  ReadSelector(section, "read_bytes", config.read_bytes);
  ReadSelector(section, "write_bytes", config.write_bytes);
  ReadSelector(section, "metadata_ops", config.metadata_ops);
  ReadLabelName(section, "job_label", config.job_label);
  section.Read("job_separator", config.job_separator);
  section.ReadSpan("expiry", config.expiry, 1, 30 * kSecondsPerDay);
  return config;
}

}  // namespace

SummariesConfig ReadSummariesConfig(ConfigSection section) {
  SummariesConfig config;
  section.Read("enabled", config.enabled);
  section.ReadPath("folder", config.folder);
  section.Read("retention_days", config.retention_days, 0, 36500);
  section.Read("lookback_days", config.lookback_days, 1, 3660);

  config.power = ReadNodePower(section.Child("power"));
  ReadOverheads(section.Child("overheads"), config.power);
  const ConfigSection bandwidth = section.Child("memory_bandwidth");
  ReadNodeMetric(bandwidth, config.memory_bandwidth);
  ReadUnit(bandwidth, "unit", {{"B/s", 1e-9}, {"MB/s", 1e-3}, {"GB/s", 1}},
           config.memory_bandwidth.query.scale);
  const ConfigSection flops = section.Child("flops");
  ReadNodeMetric(flops, config.flops);
  ReadUnit(flops, "unit", {{"Flop/s", 1e-9}, {"MFlop/s", 1e-3}, {"GFlop/s", 1}},
           config.flops.query.scale);
  config.lustre = ReadLustre(section.Child("lustre"));
  return config;
}

}  // namespace daybook
