#include "services/privacy-gate/render/files.h"

#include <utility>

#include "format/release/paths.h"
#include "format/schema/files.h"
#include "services/privacy-gate/render/parts.h"
#include "services/privacy-gate/render/period_files.h"

namespace daybook::gate {
namespace {

const char* StateName(v1::SourceState state) {
  switch (state) {
    case v1::SOURCE_STATE_OK:
      return "ok";
    case v1::SOURCE_STATE_PARTIAL:
      return "partial";
    case v1::SOURCE_STATE_UNAVAILABLE:
      return "unavailable";
    default:
      return "disabled";
  }
}

v1::SourceState SreportState(const v1::Snapshot& snapshot) {
  if (snapshot.days_with_sreport() == 0) return v1::SOURCE_STATE_UNAVAILABLE;
  return snapshot.days_with_sreport() < snapshot.days_written() ? v1::SOURCE_STATE_PARTIAL
                                                                : v1::SOURCE_STATE_OK;
}

void WriteHealth(const ReleaseContent& content, FileWriter& file) {
  const v1::Snapshot& snapshot = content.night.snapshot;
  const v1::Readings& readings = snapshot.readings();
  file.Set("last_run", content.generated);
  file.Set("window_start", FormatDay(snapshot.window().since()));
  file.Set("window_end", FormatDay(snapshot.window().until()));
  file.Set("days_written", snapshot.days_written());
  file.Set("mode", snapshot.mode() == v1::MODE_LIVE ? "live" : "fixtures");
  file.Set("warnings", content.warnings);
  file.Open("sources").Set("slurm", "ok");
  file.Set("storage", StateName(readings.storage()));
  file.Set("storage_io", StateName(readings.storage_io()));
  file.Set("dcgm", StateName(readings.dcgm()));
  file.Set("directory", StateName(readings.directory()));
  file.Set("prediction", StateName(content.night.prediction.state()));
  file.Set("job_summaries", StateName(content.night.job_summaries));
  file.Set("sreport", StateName(SreportState(snapshot)));
  file.Set("sinfo", snapshot.has_inventory() ? "ok" : "unavailable");
}

void ListDepartmentsInUse(const ReleaseContent& content, Policy& policy) {
  policy.departments = content.history.names.departments;
  policy.divisions = content.history.names.divisions;
  for (const auto& [department, division] : DivisionsOfDepartments(content.rules.config().groups)) {
    if (!division.empty() && policy.departments.contains(department)) {
      policy.divisions.insert(division);
    }
  }
}

// The allowlist itself is private: a group that was never named must not appear here.
std::string RenderPolicyInUse(const ReleaseContent& content) {
  const ClusterConfig& cluster = content.rules.config().cluster;
  const NamesInUse& names = content.history.names;
  Policy policy = content.policy;
  policy.groups.clear();
  for (const GroupIndex group : names.groups)
    policy.groups.push_back(content.rules.groups()[group]);
  ListDepartmentsInUse(content, policy);
  std::erase_if(policy.partitions, [&](const auto& name) { return !names.partitions.count(name); });
  std::erase_if(policy.qos, [&](const auto& name) { return !names.qos.count(name); });
  policy.gpu_models = ModelsInUse(content);

  std::set<std::string> texts = {cluster.cloud_pricing.currency, cluster.cloud_pricing.basis,
                                 cluster.cloud_pricing.source, cluster.carbon.source};
  for (const std::string& model : policy.gpu_models) {
    texts.insert(cluster.gpu_models.at(model).display);
  }
  policy.filesystems.clear();
  for (const auto& [configured, reading] : FilesystemsInUse(content)) {
    policy.filesystems.insert(configured->display);
    texts.insert(configured->kind);
  }
  std::erase_if(policy.texts, [&](const auto& text) { return !texts.count(text); });
  return RenderPolicy(policy, content.generated);
}

}  // namespace

std::vector<RenderedFile> RenderFiles(const ReleaseContent& content) {
  using Write = void (*)(const ReleaseContent&, FileWriter&);
  constexpr std::pair<const char*, Write> kWriters[] = {
      {"data/index.json", WriteIndex},
      {"data/records.json", WriteRecords},
      {"data/growth.json", WriteGrowth},
      {"data/workload.json", WriteWorkload},
      {"data/prediction.json", WritePrediction},
      {"data/directory.json", WriteDirectory},
      {"data/capacity.json", WriteCapacity},
      {"data/inventory.json", WriteInventory},
      {"data/pricing.json", WritePricing},
      {"data/carbon.json", WriteCarbon},
      {"data/storage.json", WriteStorage},
      {"data/health.json", WriteHealth},
      {kSummaryPath, WriteSummary},
  };
  std::vector<RenderedFile> files;
  files.push_back({kPolicyPath, RenderPolicyInUse(content)});
  for (const auto& [path, write] : kWriters) {
    FileWriter file(path);
    write(content, file.Set("generated", content.generated));
    files.push_back({path, file.Finish()});
  }
  return files;
}

}  // namespace daybook::gate
