#include "common/config/cluster.h"

#include <cmath>
#include <set>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "common/config/groups.h"

namespace daybook {
namespace {

using GpuModels = std::map<std::string, GpuModel>;

constexpr int kMigSlicesOnACard = 7;

std::optional<int64_t> ReadCount(ConfigSection section, const std::string& key, int64_t least) {
  int64_t count = -1;
  section.Read(key, count, least, 1'000'000'000);
  return count < 0 ? std::nullopt : std::optional(count);
}

Date ReadEffective(ConfigSection item) {
  std::optional<Date> effective;
  item.Require("effective");
  item.Read("effective", effective);
  if (!effective) item.Fail("effective", "expected a date as YYYY-MM-DD");
  return effective.value_or(Date());
}

// The entries of a list in which each takes over from the one before, oldest first.
template <typename Read>
auto ReadDated(const std::vector<ConfigSection>& items, Read read) {
  std::map<Date, ConfigSection> by_date;
  for (ConfigSection item : items) {
    if (!by_date.emplace(ReadEffective(item), item).second) {
      item.Fail("effective", "another entry has this date; each replaces the last, so merge them");
    }
  }
  std::vector<decltype(read(items.front()))> entries;
  for (const auto& [date, item] : by_date) entries.emplace_back(read(item)).effective = date;
  return entries;
}

GpuModels ReadGpuModels(ConfigSection section) {
  GpuModels models;
  for (const std::string& key : section.Keys()) {
    const std::string name = absl::AsciiStrToLower(key);
    if (!IsToken(name) || name == "other") {
      section.Fail(key,
                   "use the GRES type: up to 64 letters, digits and _.:+/-, and not \"other\"");
    }
    ConfigSection entry = section.Child(key);
    GpuModel model{.display = absl::AsciiStrToUpper(key)};
    entry.Read("display", model.display);
    entry.Read("memory_gb", model.memory_gb, 0, 1e6);
    entry.Read("tflops_fp16_dense", model.tflops_fp16_dense, 0, 1e6);
    entry.Read("share", model.share, 0.001, 1);
    entry.Read("of", model.of);
    absl::AsciiStrToLower(&model.of);
    if (!models.emplace(name, model).second) section.Fail(key, "given twice; remove one");
  }
  for (const std::string& key : section.Keys()) {
    const std::string& card = models.at(absl::AsciiStrToLower(key)).of;
    if (!card.empty() && (!models.contains(card) || !models.at(card).of.empty())) {
      section.Child(key).Fail("of", "expected a whole card's model, with an entry in gpu_models");
    }
  }
  return models;
}

std::map<std::string, int64_t> ReadCards(ConfigSection gpus, const ClusterConfig& config) {
  std::set<std::string> types;
  std::map<std::string, double> shares;
  for (const std::string& key : gpus.Keys()) {
    const std::string type = absl::AsciiStrToLower(key);
    if (!config.gpu_models.contains(type)) gpus.Fail(key, "unknown model; add it under gpu_models");
    if (!types.insert(type).second) gpus.Fail(key, "given twice; remove one");
    int64_t count = 0;
    gpus.Require(key);
    gpus.Read(key, count, 0, 10'000'000);
    const CardPart part = config.PartOf(type);
    shares[config.gpu_models.contains(part.card) ? part.card : type] +=
        static_cast<double>(count) * part.share;
  }
  std::map<std::string, int64_t> cards;
  for (const auto& [model, share] : shares) cards[model] = WholeCards(share);
  return cards;
}

std::vector<CapacityEntry> ReadTimeline(const std::vector<ConfigSection>& items,
                                        const ClusterConfig& config) {
  bool had_gpus = false;
  return ReadDated(items, [&](ConfigSection item) {
    CapacityEntry entry{.gpus = ReadCards(item.Child("gpus"), config),
                        .cpus = ReadCount(item, "cpus", 1)};
    item.Read("memory_gib", entry.memory_gib, 1, 1e9);
    if (!item.Has("gpus") && had_gpus) {
      item.Fail("gpus",
                "missing; each entry lists all in service, so repeat the GPUs, or write {}");
    } else if (!item.Has("gpus") && !entry.cpus && !entry.memory_gib) {
      item.Fail("", "no hardware; give gpus, cpus or memory_gib");
    }
    had_gpus = !entry.gpus.empty();
    return entry;
  });
}

RechargeRates ReadRechargeRates(ConfigSection item) {
  // A misspelt rate would be charged as zero.
  item.RefuseUnknownKeys();
  RechargeRates rates;
  for (const auto& [key, rate] : {std::pair{"gpu_hour", &rates.gpu_hour},
                                  {"cpu_hour", &rates.cpu_hour},
                                  {"memory_gib_hour", &rates.memory_gib_hour},
                                  {"billing_hour", &rates.billing_hour}}) {
    item.Read(key, *rate, 0, 1e6);
  }
  return rates;
}

Recharge ReadRecharge(ConfigSection section) {
  section.RefuseUnknownKeys();
  Recharge recharge;
  section.Read("currency", recharge.currency);
  recharge.rates = ReadDated(section.Items("rates"), ReadRechargeRates);
  return recharge;
}

CloudPricing ReadCloudPricing(ConfigSection section) {
  CloudPricing pricing;
  section.Read("currency", pricing.currency);
  section.Read("basis", pricing.basis);
  section.Read("source", pricing.source);
  section.Read("asof", pricing.asof);
  section.Read("usd_per_cpu_hour", pricing.usd_per_cpu_hour, 0, 1e6);
  ConfigSection rates = section.Child("usd_per_gpu_hour");
  for (const std::string& key : rates.Keys()) {
    const std::string model = absl::AsciiStrToLower(key);
    if (!IsToken(model)) rates.Fail(key, "use the model's key under gpu_models");
    if (pricing.usd_per_gpu_hour.contains(model)) rates.Fail(key, "given twice; remove one");
    rates.Read(key, pricing.usd_per_gpu_hour[model], 0, 1e6);
  }
  return pricing;
}

CarbonFactors ReadCarbonFactors(ConfigSection section) {
  CarbonFactors carbon;
  section.Read("pue", carbon.pue, 1, 10);
  section.Read("grams_per_kwh", carbon.grams_per_kwh, 0, 5000);
  section.Read("source", carbon.source);
  section.Read("asof", carbon.asof);
  return carbon;
}

std::vector<Filesystem> ReadFilesystems(std::vector<ConfigSection> items) {
  std::vector<Filesystem> filesystems;
  std::set<std::string> names;
  for (ConfigSection& item : items) {
    Filesystem& filesystem = filesystems.emplace_back();
    item.Read("name", filesystem.name);
    if (filesystem.name.empty()) item.Fail("name", "missing; it is required");
    if (!names.insert(filesystem.name).second) item.Fail("name", "another entry has this name");
    item.Read("display", filesystem.display);
    if (filesystem.display.empty()) filesystem.display = filesystem.name;
    item.Read("host", filesystem.host);
    item.Read("dataset", filesystem.dataset);
    item.Read("path", filesystem.path);
    if (!filesystem.path.empty() && !filesystem.dataset.empty()) {
      item.Fail("path", "give either this or a ZFS dataset, not both");
    } else if (!filesystem.path.empty() && filesystem.path[0] != '/') {
      item.Fail("path", "expected where the file system is mounted, starting with /");
    }
    item.Read("kind", filesystem.kind);
  }
  return filesystems;
}

}  // namespace

int64_t WholeCards(double shares) {
  // Seven shares written as 0.143 are one card, not two.
  return static_cast<int64_t>(std::ceil(shares - 0.1));
}

const CapacityEntry* ClusterConfig::CapacityOn(Date date) const {
  const CapacityEntry* found = nullptr;
  for (const CapacityEntry& entry : capacity_timeline) {
    if (entry.effective <= date) found = &entry;
  }
  return found;
}

std::optional<int64_t> ClusterConfig::GpusOn(Date date) const {
  const CapacityEntry* entry = CapacityOn(date);
  if (entry == nullptr) return std::nullopt;
  int64_t total = 0;
  for (const auto& [model, count] : entry->gpus) total += count;
  return total;
}

CardPart ClusterConfig::PartOf(const std::string& type) const {
  CardPart part{.card = type};
  for (int slices = 1; slices <= kMigSlicesOnACard; ++slices) {
    const size_t at = type.find(absl::StrCat(slices, "g."));
    if (at == std::string::npos || (at > 0 && absl::ascii_isdigit(type[at - 1]))) continue;
    part = {type.substr(0, at), static_cast<double>(slices) / kMigSlicesOnACard};
    while (!part.card.empty() && !absl::ascii_isalnum(part.card.back())) part.card.pop_back();
  }
  if (const auto model = gpu_models.find(type); model != gpu_models.end()) {
    part.share = model->second.share.value_or(part.share);
    if (!model->second.of.empty()) part.card = model->second.of;
  }
  return part;
}

ClusterConfig ReadClusterConfig(ConfigSection file) {
  ClusterConfig config;
  config.gpu_models = ReadGpuModels(file.Child("gpu_models"));
  config.capacity_timeline = ReadTimeline(file.Items("capacity_timeline"), config);
  config.cloud_pricing = ReadCloudPricing(file.Child("cloud_pricing"));
  config.carbon = ReadCarbonFactors(file.Child("carbon"));
  config.filesystems = ReadFilesystems(file.Items("filesystems"));
  config.shards_per_gpu = ReadCount(file, "shards_per_gpu", 1);
  config.mps_per_gpu = ReadCount(file, "mps_per_gpu", 1);
  config.recharge = ReadRecharge(file.Child("recharge"));
  return config;
}

}  // namespace daybook
