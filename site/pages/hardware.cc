#include <algorithm>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>

#include "format/release/paths.h"
#include "site/data/dates.h"
#include "site/data/time_axis.h"
#include "site/pages/sections.h"

namespace daybook::site {
namespace {

constexpr int kHardwareMonths = 240;

Chart HardwareChart(const Published& data, const PagePeriod& period) {
  const TimeAxis line = TimeAxis::History(data, period, kHardwareMonths);
  std::vector<Json> entries;
  std::vector<std::string> models;
  for (const std::string& id : line.ids()) {
    const Date end = LastDayOf(ParseMonth(id).value_or(absl::CivilMonth()));
    entries.push_back(data.CapacityOn(std::min(end, period.last)));
    for (const auto& member : entries.back().Members("gpus")) {
      if (std::ranges::count(models, member.first) == 0) models.push_back(member.first);
    }
  }
  Chart chart = line.Plot({.title = "How has the hardware grown?",
                           .subtitle = "GPUs installed at the end of each month",
                           .stacked = true,
                           .half = true});
  chart.marks.clear();
  for (const std::string& model : models) {
    page::Series& series = chart.series.emplace_back(page::Series{data.ModelName(model)});
    for (const Json& entry : entries) {
      series.values.push_back(entry.present()
                                  ? Value(entry.At("gpus").Member(model).Number().value_or(0))
                                  : std::nullopt);
    }
  }
  return chart;
}

std::string InventoryText(const Published& data) {
  const Json inventory = data.File("inventory");
  if (!inventory.Flag("available")) return "";
  return absl::StrCat(
      "At the last update, ", Format(inventory.Number("nodes_online")), " of ",
      Count(inventory.Number("nodes_total"), "node"),
      data.Has(Resource::kGpu) ? absl::StrCat(" and ", Format(inventory.Number("gpus_online")),
                                              " of ", Count(inventory.Number("gpus_total"), "GPU"))
                               : "",
      " were online. Slurm lists ", Count(inventory.Number("cpus_total"), "CPU"), " on them.");
}

Table GpuTable(const Published& data, const PagePeriod& period) {
  Table table{.title = "Which GPUs does it have?",
              .subtitle = absl::StrCat("Installed on ", DateText(period.last)),
              .columns = {"Model", "GPUs", "Memory (GB)", "TFLOPS each"},
              .note = "TFLOPS are the maker’s dense FP16 figure.",
              .half = true};
  for (const auto& [key, count] : data.CapacityOn(period.last).Members("gpus")) {
    if (count.Number() == 0) continue;
    const Json model = data.File("capacity").At("models").Member(key);
    table.cells.push_back({{data.ModelName(key)},
                           Cell::Of(count.Number()),
                           Cell::Of(model.Number("memory_gb")),
                           Cell::Of(model.Number("tflops_fp16_dense"))});
  }
  return table;
}

}  // namespace

std::string HardwareText(const Published& data, const PagePeriod& period) {
  constexpr double kGibibyte = 1 << 30;
  const Json capacity = data.CapacityOn(period.last);
  std::vector<std::string> parts;
  if (capacity.Number("cpus") > 0) parts.push_back(Count(capacity.Number("cpus"), "CPU"));
  if (const Value memory = capacity.Number("memory_gib"); memory > 0) {
    parts.push_back(Format(Times(memory, kGibibyte), Unit::kBytes) + " of memory");
  }
  if (capacity.Number("gpus_total") > 0) {
    parts.push_back(Count(capacity.Number("gpus_total"), "GPU"));
    if (const Value peak = capacity.Number("peak_pflops_fp16")) {
      absl::StrAppend(&parts.back(), " with a peak of ", Format(peak), " PFLOPS (dense FP16)");
    }
  }
  if (parts.empty()) return "";
  return absl::StrCat("On ", DateText(period.last), " the cluster had ", Listed(parts), ".");
}

void AddHardware(const Published& data, const PagePeriod& period, Section& section) {
  const std::string text = Sentences(
      {HardwareText(data, period), period.last == data.last_day() ? InventoryText(data) : ""});
  if (!text.empty()) section.Add(Paragraph{text});
  if (!data.Has(Resource::kGpu)) return;
  const Chart chart = HardwareChart(data, period);
  if (chart.labels.size() > 1) section.Add(chart);
  section.Add(GpuTable(data, period));
}

}  // namespace daybook::site
