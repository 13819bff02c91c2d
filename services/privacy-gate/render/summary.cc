#include <optional>

#include <absl/strings/str_cat.h>

#include "format/schema/resource_keys.h"
#include "services/privacy-gate/figures/sums.h"
#include "services/privacy-gate/figures/value.h"
#include "services/privacy-gate/render/parts.h"

namespace daybook::gate {
namespace {

void WriteInstalled(FileWriter& file, const ReleaseContent& content) {
  const ClusterConfig& cluster = content.rules.config().cluster;
  // Hardware that the timeline announces for a later day is not installed yet.
  const CapacityEntry* entry = cluster.CapacityOn(content.rules.today());
  const bool gpus = entry != nullptr && !cluster.gpu_models.empty();
  file.Set("gpus_installed", gpus ? FieldValue(TotalGpus(*entry)) : FieldValue());
  file.Set("cpus_installed", entry != nullptr ? entry->cpus : std::nullopt);
  file.Set("peak_pflops_fp16", gpus ? PeakPflops(entry->gpus, cluster) : std::nullopt);
}

// On 1 January the resources that the last year had stand at zero. Later, a year without a day is
// not known.
void WriteYearToDate(FileWriter& file, const ReleaseContent& content) {
  const History& history = content.history;
  const v1::Figures& none = v1::Figures::default_instance();
  const v1::Figures& last = history.last_year;
  const bool begun = history.last_day && history.last_day->year() == content.rules.today().year();
  const bool known = begun || absl::GetYearDay(content.rules.today()) == 1;
  const v1::Figures& year = begun ? last : none;
  for (const Resource resource : kResources) {
    const v1::ResourceFigures& figures = ResourceOf(year, resource);
    file.Set(absl::StrCat(kResourceTerms[resource].key, "_ytd"),
             If(known && IsKnown(ResourceOf(last, resource)), figures.allocated()));
    file.Set(KeysOf(resource).utilization + "_ytd", UtilizationOf(figures).available);
  }
  const Utilization gpus = UtilizationOf(ResourceOf(year, Resource::kGpu));
  file.Set("utilization_ytd_installed", gpus.installed).Set("availability_ytd", gpus.availability);
  file.Set("jobs_ytd", If(known, year.total().jobs())).Set("success_rate_ytd", SuccessRate(year));
  const auto cost = CostOf(year, content.rules.config().cluster.cloud_pricing);
  file.Set("cloud_cost_avoided_ytd_usd", cost ? FieldValue(cost->usd()) : FieldValue());
  file.Set("pricing_published", cost.has_value());
}

void WriteGroupCounts(FileWriter& file, const ReleaseContent& content) {
  int64_t groups = 0;
  std::set<std::string> departments;
  std::set<std::string> divisions;
  for (const GroupIndex index : content.history.recent_groups) {
    const Group& group = content.rules.groups()[index];
    if (group.type == "other") continue;
    ++groups;
    departments.insert(group.department);
    divisions.insert(group.division);
  }
  // A department or division can have a row though none of its groups has.
  const auto add_rows_of = [&](const Group& entry) {
    if (entry.type == "other") return;
    if (content.history.recent_departments.contains(entry.department)) {
      departments.insert(entry.department);
    }
    if (content.history.recent_divisions.contains(entry.division)) divisions.insert(entry.division);
  };
  for (const Group& group : content.rules.groups()) add_rows_of(group);
  for (const auto& entry : content.rules.config().groups.unnamed_accounts)
    add_rows_of(entry.second);
  file.Set("labs_named_trailing_year", groups);
  file.Set("departments_trailing_year", std::ssize(departments));
  file.Set("divisions_trailing_year", std::ssize(divisions));
}

}  // namespace

void WriteSummary(const ReleaseContent& content, FileWriter& file) {
  const History& history = content.history;
  const v1::Snapshot& snapshot = content.night.snapshot;
  file.Set("as_of", history.last_day ? FormatDate(*history.last_day) : "");
  WriteInstalled(file, content);
  WriteYearToDate(file, content);
  WriteGroupCounts(file, content);
  const v1::ResourceFigures& gpus = ResourceOf(history.all_time, Resource::kGpu);
  file.Set("total_gpu_years", If(IsKnown(gpus), gpus.allocated()));
  file.Set("unique_users_trailing_year", history.recent_people);
  const v1::Inventory& inventory = snapshot.inventory();
  file.Set("nodes_online", If(snapshot.has_inventory(), inventory.nodes_online()));
  file.Set("gpus_online", If(snapshot.has_inventory(), inventory.gpus_online()));
  if (const v1::StorageCapacity& storage = snapshot.readings().storage_capacity();
      HasStorage(content) && storage.has_total_bytes()) {
    file.Set("storage_pib", storage.total_bytes());
  }
}

}  // namespace daybook::gate
