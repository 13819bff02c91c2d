// cluster.yaml: the hardware, and what it would cost elsewhere.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/base/calendar.h"
#include "common/config/section.h"

namespace daybook {

struct GpuModel {
  std::string display;
  std::optional<double> memory_gb;
  std::optional<double> tflops_fp16_dense;
  // For a type that is part of a card, such as a MIG slice: how much of it, and the card's model.
  std::optional<double> share;
  std::string of;
};

// What one GPU of a GRES type is.
struct CardPart {
  // The card's model; empty for a slice of an unknown one.
  std::string card;
  double share = 1;
};

// The cards that `shares` of them take up.
int64_t WholeCards(double shares);

// All that is in service from a day on.
struct CapacityEntry {
  Date effective;
  // In whole cards, by a key of `gpu_models`.
  std::map<std::string, int64_t> gpus;
  std::optional<int64_t> cpus;
  std::optional<double> memory_gib;
};

struct CloudPricing {
  std::string currency = "USD";
  std::string basis;
  std::string source;
  std::optional<Date> asof;
  // No value for a model that is listed without a price.
  std::map<std::string, std::optional<double>> usd_per_gpu_hour;
  std::optional<double> usd_per_cpu_hour;
};

// What the centre charges for an hour of each, from a day on. It is never published.
struct RechargeRates {
  Date effective;
  double gpu_hour = 0;
  double cpu_hour = 0;
  double memory_gib_hour = 0;
  double billing_hour = 0;
};

struct Recharge {
  std::string currency = "USD";
  // Oldest first.
  std::vector<RechargeRates> rates;
};

struct CarbonFactors {
  // Carbon is worked out only from factors that say where they come from.
  bool complete() const { return pue && grams_per_kwh && !source.empty() && asof; }

  std::optional<double> pue;
  std::optional<double> grams_per_kwh;
  std::string source;
  std::optional<Date> asof;
};

struct Filesystem {
  std::string name;
  std::string display;
  // Empty for this machine.
  std::string host;
  std::string dataset;
  // Where any other kind of file system is mounted, in place of a ZFS `dataset`.
  std::string path;
  std::string kind = "persistent";
};

struct ClusterConfig {
  // The entry in force on `date`; null before the first.
  const CapacityEntry* CapacityOn(Date date) const;
  // The GPUs in service on `date`; none before the first entry.
  std::optional<int64_t> GpusOn(Date date) const;
  // By `gpu_models`, or else by MIG's names: "a100_3g.40gb" is 3/7 of an "a100". `type` is in
  // lower case.
  CardPart PartOf(const std::string& type) const;

  // By GRES type, in lower case, as are all model keys.
  std::map<std::string, GpuModel> gpu_models;
  // Oldest first.
  std::vector<CapacityEntry> capacity_timeline;
  CloudPricing cloud_pricing;
  CarbonFactors carbon;
  std::vector<Filesystem> filesystems;
  std::optional<int64_t> shards_per_gpu;
  std::optional<int64_t> mps_per_gpu;
  Recharge recharge;
};

ClusterConfig ReadClusterConfig(ConfigSection file);

}  // namespace daybook
