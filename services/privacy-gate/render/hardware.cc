#include <algorithm>
#include <map>
#include <optional>

#include "services/privacy-gate/figures/sums.h"
#include "services/privacy-gate/figures/value.h"
#include "services/privacy-gate/render/parts.h"

namespace daybook::gate {
namespace {

std::map<std::string, int64_t> InstalledGpus(const ReleaseContent& content) {
  std::map<std::string, int64_t> gpus;
  for (const v1::GpuCount& entry : content.night.snapshot.inventory().gpus_by_model()) {
    if (entry.count() > 0) gpus[std::string(content.rules.Model(entry.model()))] += entry.count();
  }
  return gpus;
}

void WriteReason(FileWriter& file, const char* reason) {
  file.Set("available", reason == nullptr);
  file.Set("reason", reason);
}

void WriteSource(FileWriter& file, const std::string& source, std::optional<Date> asof) {
  file.Set("source", source);
  file.Set("asof", asof ? FormatDate(*asof) : "");
}

void WriteFilesystems(FileWriter& file, const ReleaseContent& content) {
  file.Open("filesystems");
  for (const auto& [configured, reading] : FilesystemsInUse(content)) {
    file.Open().Set("kind", configured->kind).Set("name", configured->display);
    file.Set("used_tib", reading->used_bytes());
    file.Set("total_tib", reading->total_bytes());
    file.Set("percent_used", Ratio(reading->used_bytes(), reading->total_bytes()));
    file.Close();
  }
  file.Close();
  const v1::StorageCapacity& all = content.night.snapshot.readings().storage_capacity();
  file.Set("total_tib", If(all.has_total_bytes(), all.total_bytes()));
  file.Set("used_tib", If(all.has_used_bytes(), all.used_bytes()));
  file.Set("total_pib", If(all.has_total_bytes(), all.total_bytes()));
}

void WriteLastTransfers(FileWriter& file, const ReleaseContent& content) {
  const v1::DayReadings& day = content.readings;
  const std::optional<Date> date = content.history.last_day;
  const v1::SourceState state = content.night.snapshot.readings().storage_io();
  const bool enabled = state != v1::SOURCE_STATE_UNSPECIFIED && state != v1::SOURCE_STATE_DISABLED;
  const bool available = enabled && (day.has_read() || day.has_written());
  file.Set("io_available", available && date);
  if (!available || !date) return;
  const Calendar& calendar = content.rules.config().calendar;
  file.Set("io_window_start", calendar.Format(calendar.Start(*date)));
  file.Set("io_window_end", calendar.Format(calendar.Start(*date + 1)));
  file.Set("io_read_bytes", If(day.has_read(), day.read().bytes()));
  file.Set("io_write_bytes", If(day.has_written(), day.written().bytes()));
  file.Set("io_read_coverage", If(day.has_read(), day.read().coverage()));
  file.Set("io_write_coverage", If(day.has_written(), day.written().coverage()));
}

}  // namespace

std::set<std::string> ModelsInUse(const ReleaseContent& content) {
  const ClusterConfig& cluster = content.rules.config().cluster;
  std::set<std::string> models = content.history.names.models;
  for (const CapacityEntry& entry : cluster.capacity_timeline) {
    for (const auto& [model, count] : entry.gpus) models.insert(model);
  }
  for (const auto& [model, price] : cluster.cloud_pricing.usd_per_gpu_hour) models.insert(model);
  for (const auto& [model, count] : InstalledGpus(content)) models.insert(model);
  std::erase_if(models, [&](const auto& model) { return !cluster.gpu_models.count(model); });
  return models;
}

bool HasStorage(const ReleaseContent& content) {
  const v1::Readings& readings = content.night.snapshot.readings();
  return readings.has_storage_capacity() && (readings.storage() == v1::SOURCE_STATE_OK ||
                                             readings.storage() == v1::SOURCE_STATE_PARTIAL);
}

std::vector<std::pair<const Filesystem*, const v1::Filesystem*>> FilesystemsInUse(
    const ReleaseContent& content) {
  std::vector<std::pair<const Filesystem*, const v1::Filesystem*>> found;
  if (!HasStorage(content)) return found;
  for (const Filesystem& configured : content.rules.config().cluster.filesystems) {
    for (const auto& reading : content.night.snapshot.readings().storage_capacity().filesystems()) {
      if (reading.name() == configured.name) found.emplace_back(&configured, &reading);
    }
  }
  std::stable_sort(found.begin(), found.end(), [](const auto& a, const auto& b) {
    return a.second->total_bytes() > b.second->total_bytes();
  });
  return found;
}

int64_t TotalGpus(const CapacityEntry& entry) {
  int64_t total = 0;
  for (const auto& [model, count] : entry.gpus) total += count;
  return total;
}

void WriteCapacity(const ReleaseContent& content, FileWriter& file) {
  const ClusterConfig& cluster = content.rules.config().cluster;
  file.Open("models");
  for (const std::string& name : ModelsInUse(content)) {
    const GpuModel& model = cluster.gpu_models.at(name);
    file.Open(name).Set("display", model.display);
    file.Set("memory_gb", model.memory_gb);
    file.Set("tflops_fp16_dense", model.tflops_fp16_dense).Close();
  }
  file.Close().Open("timeline");
  for (const CapacityEntry& entry : cluster.capacity_timeline) {
    file.Open().Set("effective", FormatDate(entry.effective));
    file.Open("gpus");
    for (const auto& [model, count] : entry.gpus) file.Set(model, count);
    file.Close().Set("gpus_total", TotalGpus(entry));
    file.Set("peak_pflops_fp16", PeakPflops(entry.gpus, cluster));
    file.Set("cpus", entry.cpus).Set("memory_gib", entry.memory_gib).Close();
  }
}

void WriteInventory(const ReleaseContent& content, FileWriter& file) {
  file.Set("available", content.night.snapshot.has_inventory());
  if (!content.night.snapshot.has_inventory()) return;

  const v1::Inventory& inventory = content.night.snapshot.inventory();
  file.Set("nodes_total", inventory.nodes_total());
  file.Set("nodes_online", inventory.nodes_online());
  file.Set("gpus_total", inventory.gpus_total());
  file.Set("gpus_online", inventory.gpus_online());
  const std::map<std::string, int64_t> gpus = InstalledGpus(content);
  std::vector<std::pair<std::string, int64_t>> by_count(gpus.begin(), gpus.end());
  std::stable_sort(by_count.begin(), by_count.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  file.Open("gpus_by_model");
  for (const auto& [model, count] : by_count) file.Set(model, count);
  file.Close().Set("cpus_total", inventory.cpus_total());
  file.Set("memory_gib_total", If(inventory.memory_mib_total() > 0, inventory.memory_mib_total()));
  file.Set("peak_pflops_fp16", PeakPflops(gpus, content.rules.config().cluster));
}

void WritePricing(const ReleaseContent& content, FileWriter& file) {
  const CloudPricing& pricing = content.rules.config().cluster.cloud_pricing;
  WriteReason(file, WhyNoCost(pricing));
  file.Set("currency", pricing.currency);
  file.Set("basis", pricing.basis);
  WriteSource(file, pricing.source, pricing.asof);
  file.Open("usd_per_gpu_hour");
  for (const auto& [model, price] : pricing.usd_per_gpu_hour) {
    if (content.rules.Model(model) == model) file.Set(model, price);
  }
  file.Close().Set("usd_per_cpu_hour", pricing.usd_per_cpu_hour);
}

void WriteCarbon(const ReleaseContent& content, FileWriter& file) {
  const CarbonFactors& carbon = content.rules.config().cluster.carbon;
  WriteReason(file, WhyNoCarbon(carbon));
  file.Set("pue", carbon.pue).Set("grams_per_kwh", carbon.grams_per_kwh);
  WriteSource(file, carbon.source, carbon.asof);
}

void WriteStorage(const ReleaseContent& content, FileWriter& file) {
  file.Set("available", HasStorage(content));
  if (HasStorage(content)) {
    WriteFilesystems(file, content);
  } else {
    const v1::SourceState state = content.night.snapshot.readings().storage();
    const bool off = state == v1::SOURCE_STATE_UNSPECIFIED || state == v1::SOURCE_STATE_DISABLED;
    file.Set("reason", off ? "disabled" : "unavailable");
  }
  WriteLastTransfers(file, content);
  file.Open("daily");
  for (const v1::StorageReading& reading : content.history.storage) {
    file.Open().Set("date", FormatDay(reading.date()));
    file.Set("used_tib", reading.used_bytes());
    file.Set("total_tib", reading.total_bytes());
    file.Close();
  }
}

}  // namespace daybook::gate
