#include "common/config/cluster.h"

#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "common/config/groups.h"

namespace daybook {
namespace {

using GpuModels = std::map<std::string, GpuModel>;

GpuModels ReadGpuModels(Section section) {
  GpuModels models;
  for (const std::string& key : section.Keys()) {
    const std::string name = absl::AsciiStrToLower(key);
    if (!IsToken(name) || name == "other") {
      section.Fail(key,
                   "use the GRES type: up to 64 letters, digits and _.:+/-, and not \"other\"");
    }
    Section entry = section.Child(key);
    GpuModel model{.display = absl::AsciiStrToUpper(key)};
    entry.Read("display", model.display);
    entry.Read("memory_gb", model.memory_gb, 0, 1e6);
    entry.Read("tflops_fp16_dense", model.tflops_fp16_dense, 0, 1e6);
    entry.Ignore({"tflops_fp8_dense", "tdp_watts"});
    if (!models.emplace(name, model).second) section.Fail(key, "given twice; remove one");
  }
  return models;
}

CapacityEntry ReadCapacityEntry(Section item, const GpuModels& models) {
  std::optional<Date> effective;
  item.Require("effective");
  item.Read("effective", effective);
  if (!effective) item.Fail("effective", "expected a date as YYYY-MM-DD");
  item.Ignore({"note"});
  item.Require("gpus");
  CapacityEntry entry{.effective = effective.value_or(Date())};
  Section gpus = item.Child("gpus");
  for (const std::string& key : gpus.Keys()) {
    const std::string model = absl::AsciiStrToLower(key);
    if (!models.contains(model)) gpus.Fail(key, "unknown model; add it under gpu_models");
    if (entry.gpus.contains(model)) gpus.Fail(key, "given twice; remove one");
    gpus.Require(key);
    gpus.Read(key, entry.gpus[model], 0, 10'000'000);
  }
  return entry;
}

std::vector<CapacityEntry> ReadTimeline(std::vector<Section> items, const GpuModels& models) {
  std::vector<CapacityEntry> timeline;
  std::set<Date> dates;
  for (Section& item : items) {
    timeline.push_back(ReadCapacityEntry(item, models));
    if (!dates.insert(timeline.back().effective).second) {
      item.Fail("effective", "another entry has this date; each lists all GPUs, so merge the two");
    }
  }
  std::sort(timeline.begin(), timeline.end(),
            [](const auto& a, const auto& b) { return a.effective < b.effective; });
  return timeline;
}

CloudPricing ReadCloudPricing(Section section) {
  CloudPricing pricing;
  section.Read("currency", pricing.currency);
  section.Read("basis", pricing.basis);
  section.Read("source", pricing.source);
  section.Read("asof", pricing.asof);
  Section rates = section.Child("usd_per_gpu_hour");
  for (const std::string& key : rates.Keys()) {
    const std::string model = absl::AsciiStrToLower(key);
    if (!IsToken(model)) rates.Fail(key, "use the model's key under gpu_models");
    if (pricing.usd_per_gpu_hour.contains(model)) rates.Fail(key, "given twice; remove one");
    rates.Read(key, pricing.usd_per_gpu_hour[model], 0, 1e6);
  }
  return pricing;
}

CarbonFactors ReadCarbonFactors(Section section) {
  CarbonFactors carbon;
  section.Read("pue", carbon.pue, 1, 10);
  section.Read("grams_per_kwh", carbon.grams_per_kwh, 0, 5000);
  section.Read("source", carbon.source);
  section.Read("asof", carbon.asof);
  return carbon;
}

std::vector<Filesystem> ReadFilesystems(std::vector<Section> items) {
  std::vector<Filesystem> filesystems;
  std::set<std::string> names;
  for (Section& item : items) {
    Filesystem& filesystem = filesystems.emplace_back();
    item.Read("name", filesystem.name);
    if (filesystem.name.empty()) item.Fail("name", "missing; it is required");
    if (!names.insert(filesystem.name).second) item.Fail("name", "another entry has this name");
    item.Read("display", filesystem.display);
    if (filesystem.display.empty()) filesystem.display = filesystem.name;
    item.Read("host", filesystem.host);
    item.Read("dataset", filesystem.dataset);
    item.Read("kind", filesystem.kind);
    item.Ignore({"purge_days"});
  }
  return filesystems;
}

}  // namespace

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

ClusterConfig ReadClusterConfig(Section file) {
  ClusterConfig config;
  config.gpu_models = ReadGpuModels(file.Child("gpu_models"));
  config.capacity_timeline = ReadTimeline(file.Items("capacity_timeline"), config.gpu_models);
  config.cloud_pricing = ReadCloudPricing(file.Child("cloud_pricing"));
  config.carbon = ReadCarbonFactors(file.Child("carbon"));
  config.filesystems = ReadFilesystems(file.Items("filesystems"));
  return config;
}

}  // namespace daybook
