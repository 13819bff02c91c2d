#include "format/verify/policy.h"

#include <algorithm>

#include "common/base/status.h"
#include "format/release/manifest.h"
#include "format/schema/files.h"
#include "format/schema/writer.h"
#include "format/verify/shape_check.h"

namespace daybook {
namespace {

void WritePolicyGroup(FileWriter& file, absl::string_view key, const Group& group) {
  file.Open(key).Set("name", group.name).Set("department", group.department);
  file.Set("division", group.division).Set("type", group.type).Close();
}

Group ReadPolicyGroup(const Json& group) {
  return {group.Text("name"), group.Text("department"), group.Text("division"), group.Text("type")};
}

struct PolicyList {
  const char* key;
  std::set<std::string> Policy::*texts;
};
constexpr PolicyList kPolicyLists[] = {
    {"departments", &Policy::departments},
    {"divisions", &Policy::divisions},
    {"partitions", &Policy::partitions},
    {"qos", &Policy::qos},
    {"gpu_models", &Policy::gpu_models},
    {"filesystems", &Policy::filesystems},
    {"texts", &Policy::texts},
};

Policy ReadPolicy(const Json& top) {
  Policy policy;
  policy.cluster_name = top.Text("cluster_name");
  policy.timezone = top.Text("timezone");
  policy.k = top.Integer("k").value_or(0);
  policy.max_share = top.Number("max_share").value_or(1);
  policy.reporting_year_starts = top.Integer("reporting_year_starts").value_or(1);
  const bool differencing = top.Text("protection") == "differencing";
  policy.protection = differencing ? Protection::kDifferencing : Protection::kThreshold;
  policy.resettle_days = top.Integer("resettle_days").value_or(0);
  policy.longest_job_days = top.Integer("longest_job_days").value_or(0);
  for (const Json& range : top.Items("adopted")) {
    policy.adopted.push_back({*ParseDate(range.Text("first")), *ParseDate(range.Text("last"))});
  }
  policy.fallback = ReadPolicyGroup(top.At("fallback"));
  for (const Json& group : top.Items("groups")) policy.groups.push_back(ReadPolicyGroup(group));
  for (const PolicyList& list : kPolicyLists) {
    for (const Json& text : top.Items(list.key)) (policy.*list.texts).insert(text.Text());
  }
  return policy;
}

absl::Status CheckPolicyOrder(const Policy& policy) {
  for (size_t i = 0; i < policy.adopted.size(); ++i) {
    const DateRange& range = policy.adopted[i];
    if (range.last < range.first || (i > 0 && range.first <= policy.adopted[i - 1].last)) {
      return Failure("adopted[", i, "]: is out of order");
    }
  }
  std::set<absl::string_view> names = {policy.fallback.name};
  for (size_t i = 0; i < policy.groups.size(); ++i) {
    if (!names.insert(policy.groups[i].name).second) {
      return Failure("groups[", i, "]: repeats the name of another group, or of the fallback");
    }
  }
  return absl::OkStatus();
}

}  // namespace

bool Policy::Adopts(Date first, Date last) const {
  const auto range =
      std::ranges::partition_point(adopted, [first](const DateRange& r) { return r.last < first; });
  return range != adopted.end() && range->first <= last;
}

Policy PolicyOf(const Config& config) {
  Policy policy{.cluster_name = config.cluster_name,
                .timezone = config.calendar.name(),
                .k = config.privacy.k,
                .max_share = config.privacy.max_share,
                .protection = config.privacy.protection,
                .resettle_days = config.privacy.resettle_days,
                .longest_job_days = config.slurm.longest_job_days,
                .reporting_year_starts = config.privacy.reporting_year_starts,
                .fallback = config.groups.fallback,
                .groups = config.groups.groups,
                .partitions = config.groups.partitions,
                .qos = config.groups.qos};
  const auto allow = [&policy](const Group& group) {
    if (!group.department.empty()) policy.departments.insert(group.department);
    if (!group.division.empty()) policy.divisions.insert(group.division);
  };
  for (const Group& group : config.groups.groups) allow(group);
  for (const auto& [account, group] : config.groups.unnamed_accounts) allow(group);
  const ClusterConfig& cluster = config.cluster;
  for (const auto& [key, model] : cluster.gpu_models) {
    policy.gpu_models.insert(key);
    policy.texts.insert(model.display);
  }
  for (const auto& rate : cluster.cloud_pricing.usd_per_gpu_hour) {
    policy.gpu_models.insert(rate.first);
  }
  for (const Filesystem& filesystem : cluster.filesystems) {
    policy.filesystems.insert(filesystem.display);
    policy.texts.insert(filesystem.kind);
  }
  for (const std::string& text : {cluster.cloud_pricing.currency, cluster.cloud_pricing.basis,
                                  cluster.cloud_pricing.source, cluster.carbon.source}) {
    if (!text.empty()) policy.texts.insert(text);
  }
  return policy;
}

std::string RenderPolicy(const Policy& policy, absl::string_view generated) {
  FileWriter file(kPolicyPath);
  file.Set("generated", generated).Set("format_version", kFormatVersion);
  file.Set("cluster_name", policy.cluster_name).Set("timezone", policy.timezone).Set("k", policy.k);
  file.Set("max_share", policy.max_share);
  file.Set("protection", ProtectionName(policy.protection));
  file.Set("resettle_days", policy.resettle_days).Set("longest_job_days", policy.longest_job_days);
  file.Set("reporting_year_starts", policy.reporting_year_starts).Open("adopted");
  for (const DateRange& range : policy.adopted) {
    file.Open().Set("first", FormatDate(range.first)).Set("last", FormatDate(range.last)).Close();
  }
  WritePolicyGroup(file.Close(), "fallback", policy.fallback);
  file.Open("groups");
  for (const Group& group : policy.groups) WritePolicyGroup(file, "", group);
  file.Close();
  for (const PolicyList& list : kPolicyLists) {
    file.Open(list.key);
    for (const std::string& text : policy.*list.texts) file.Set("", text);
    file.Close();
  }
  return file.Finish();
}

absl::StatusOr<Policy> ParsePolicy(absl::string_view bytes) {
  DocumentParser parser;
  ASSIGN_OR_RETURN(const Json top, parser.Parse(bytes));
  const int64_t stated = top.Integer("format_version").value_or(0);
  if (stated > kFormatVersion) return NewerFormat(stated);
  const int version = stated < 1 ? kFormatVersion : static_cast<int>(stated);
  absl::Status first_problem;
  CheckShape(top, SchemaOfFile(kPolicyPath)->shape, version, Vocabulary(),
             [&first_problem](const std::string& place, const std::string& message) {
               first_problem.Update(Failure(place, place.empty() ? "" : ": ", message));
             });
  RETURN_IF_ERROR(first_problem);
  Policy policy = ReadPolicy(top);
  policy.format_version = version;
  RETURN_IF_ERROR(CheckPolicyOrder(policy));
  return policy;
}

}  // namespace daybook
