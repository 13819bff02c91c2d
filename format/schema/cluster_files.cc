// The files that describe the cluster: its hardware, prices, storage and accounts.

#include <utility>

#include "format/schema/files.h"

namespace daybook::shapes {
namespace {

JsonShape GpusByModel() { return MapOf(Text(Words::kGpuModel), Count()); }
// Stored in bytes.
JsonShape Tib() { return Amount().Per(0x1p40); }
JsonShape ConfiguredOrNull() { return Text(Words::kConfiguredText).OrNull(); }

ShapeField Reason(std::vector<std::string> reasons) {
  return {"reason", Choice(std::move(reasons)).OrNull(), "Why it is not available",
          ShapeField::Presence::kOptional};
}

JsonShape CapacityFile() {
  const JsonShape model = Object({
      {"display", Text(Words::kConfiguredText), "The model's name for people"},
      {"memory_gb", Amount().OrNull(), "One card's memory"},
      {"tflops_fp16_dense", Amount().OrNull(), "One card's dense FP16 peak"},
  });
  const JsonShape entry = Object({
      {"effective", Text(Words::kDate), "The first day on which it holds"},
      {"gpus", GpusByModel(), "All GPUs in service, by model"},
      {"gpus_total", Count(), "Their sum"},
      {"peak_pflops_fp16", Amount(1).OrNull(), "Their dense FP16 peak"},
      {"cpus", Count().OrNull().Since(2), "All CPUs in service"},
      {"memory_gib", Amount().OrNull().Since(2), "All memory in service"},
  });
  return File({{"models", MapOf(Text(Words::kGpuModel), model), "The GPU models"},
               {"timeline", ListOf(entry), "Oldest first"}});
}

JsonShape InventoryFile() {
  constexpr auto kIfAny = ShapeField::Presence::kWhenAvailable;
  return File({
      {"available", Bool(), "Whether sinfo answered"},
      {"nodes_total", Count(), "Nodes", kIfAny},
      {"nodes_online", Count(), "Those not down, drained, failed or unknown", kIfAny},
      {"gpus_total", Count(), "GPUs", kIfAny},
      {"gpus_online", Count(), "Those in nodes that are online", kIfAny},
      {"gpus_by_model", GpusByModel(), "All GPUs, by model", kIfAny},
      {"cpus_total", Count(), "CPUs", kIfAny},
      {"memory_gib_total", Amount().OrNull().Per(1024).Since(2), "Memory", kIfAny},
      {"peak_pflops_fp16", Amount(1).OrNull(), "The GPUs' dense FP16 peak", kIfAny},
  });
}

JsonShape PricingFile() {
  return File({
      {"available", Bool(), "Whether cost avoided is published"},
      Reason({"no-source", "no-asof", "no-prices"}),
      {"currency", ConfiguredOrNull(), "The rates' currency"},
      {"basis", ConfiguredOrNull(), "Such as on-demand"},
      {"source", ConfiguredOrNull(), "Where the rates are from"},
      {"asof", Text(Words::kDate).OrNull(), "When they were read"},
      {"usd_per_gpu_hour", MapOf(Text(Words::kGpuModel), Amount(6).OrNull()), "Rates by model"},
      {"usd_per_cpu_hour", Amount(6).OrNull().Since(2),
       "The rate for the CPUs of jobs without GPUs"},
  });
}

JsonShape CarbonFile() {
  return File({
      {"available", Bool(), "Whether carbon is published"},
      Reason({"no-source", "no-asof", "no-factors"}),
      {"pue", Amount(4).OrNull(), "The facility's energy over the computers'"},
      {"grams_per_kwh", Amount(4).OrNull(), "The grid's carbon intensity"},
      {"source", ConfiguredOrNull(), "Where the factors are from"},
      {"asof", Text(Words::kDate).OrNull(), "When they were read"},
  });
}

JsonShape StorageFile() {
  constexpr auto kIfAny = ShapeField::Presence::kWhenAvailable;
  constexpr auto kOptional = ShapeField::Presence::kOptional;
  const JsonShape filesystem = Object({
      {"kind", Text(Words::kConfiguredText), "Such as persistent or scratch"},
      {"name", Text(Words::kFilesystem), "The display name"},
      {"used_tib", Tib().Needed(), "Used"},
      {"total_tib", Tib().Needed(), "Used plus free"},
      {"percent_used", Share().OrNull(), "Used over total, from 0 to 1"},
  });
  const JsonShape day = Object({{"date", Text(Words::kDate).Needed(), "The day"},
                                {"used_tib", Tib().Needed(), "Used"},
                                {"total_tib", Tib().Needed(), "Used plus free"}});
  return File({
      {"available", Bool(), "Whether capacity was measured"},
      Reason({"disabled", "unavailable"}),
      {"filesystems", ListOf(filesystem), "Largest first", kIfAny},
      {"total_tib", Tib().OrNull(), "All capacity, shared space counted once", kIfAny},
      {"used_tib", Tib().OrNull(), "All use, nested datasets counted once", kIfAny},
      {"total_pib", Amount(3).Per(0x1p50).OrNull(), "All capacity, in PiB", kIfAny},
      {"io_available", Bool(), "Whether the other io_ keys are present"},
      {"io_window_start", Text(Words::kTimestamp), "The start of the last day", kOptional},
      {"io_window_end", Text(Words::kTimestamp), "Its end", kOptional},
      {"io_read_bytes", Count().OrNull(), "Bytes read", kOptional},
      {"io_write_bytes", Count().OrNull(), "Bytes written", kOptional},
      {"io_read_coverage", Share().OrNull(), "The share of the day with data", kOptional},
      {"io_write_coverage", Share().OrNull(), "Likewise, for writing", kOptional},
      {"daily", ListOf(day), "Capacity on each day that it was measured"},
  });
}

JsonShape DirectoryFile() {
  return File({
      {"available", Bool(), "Whether the directory answered"},
      {"accounts", Count().OrNull(), "Account holders"},
      {"groups", Count().OrNull(), "Groups in the directory"},
      {"active_share_trailing_year", Quotient().OrNull(),
       "People with a run in the last 365 days, over accounts; not clamped"},
  });
}

}  // namespace

std::vector<FileSchema> ClusterFiles() {
  return {
      {"capacity", "data/capacity.json", "The hardware in service over time.", CapacityFile()},
      {"inventory", "data/inventory.json", "The hardware that Slurm sees now.", InventoryFile()},
      {"pricing", "data/pricing.json", "The cloud rates behind cost avoided.", PricingFile()},
      {"carbon", "data/carbon.json", "The factors that turn energy into carbon.", CarbonFile()},
      {"storage", "data/storage.json", "Storage capacity, and yesterday's traffic.", StorageFile()},
      {"directory", "data/directory.json", "Counts from the user directory.", DirectoryFile()},
  };
}

}  // namespace daybook::shapes
