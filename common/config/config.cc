#include "common/config/config.h"

#include <utility>

#include <absl/strings/ascii.h>

#include "common/base/status.h"

namespace daybook {
namespace {

constexpr size_t kLargestConfigFile = size_t{4} << 20;

PrivacyConfig ReadPrivacyConfig(ConfigSection section) {
  PrivacyConfig privacy;
  section.RefuseUnknownKeys();
  section.Read("k_anonymity", privacy.k, 2, 1000);
  section.Read("resettle_days", privacy.resettle_days, 1, 366);
  section.Read("max_share", privacy.max_share, 0.5, 1);
  std::string protection;
  section.ReadChoice("protection", protection, {"threshold", "differencing"});
  privacy.protection =
      protection == "threshold" ? Protection::kThreshold : Protection::kDifferencing;
  return privacy;
}

void ReadSourcesFile(ConfigSection file, Config& config) {
  file.Read("cluster_name", config.cluster_name);
  if (config.cluster_name.empty()) file.Fail("cluster_name", "empty; give a name, or leave it out");
  std::string zone = "UTC";
  file.Read("timezone", zone);
  if (absl::StatusOr<Calendar> calendar = Calendar::ForZone(zone); calendar.ok()) {
    config.calendar = *std::move(calendar);
  } else {
    file.Fail("timezone", std::string(calendar.status().message()));
  }

  config.privacy = ReadPrivacyConfig(file.Child("privacy"));
  file.Read("reporting_year_starts", config.privacy.reporting_year_starts, 1, 12);
  // A slip of the indent or the spelling must not quietly weaken the rules.
  file.RefuseStrayKeys({"privacy", "k_anonymity", "resettle_days", "max_share", "protection"},
                       "privacy settings count only under `privacy:` at the top level");
  config.slurm = ReadSlurmConfig(file.Child("sources").Child("slurm"));
  config.sources = ReadSourcesConfig(file.Child("sources"));
  config.publish = ReadPublishConfig(file.Child("publish"));
  config.site = ReadSiteConfig(file.Child("site"));
  config.prediction = ReadPredictionConfig(file.Child("prediction"));
  config.summaries = ReadSummariesConfig(file.Child("job_summaries"));
}

absl::StatusOr<std::string> ReadConfigFile(const Path& path) {
  absl::StatusOr<std::string> text = ReadFile(path, kLargestConfigFile);
  if (absl::IsNotFound(text.status())) {
    return UsageError(path.string(), ": no such file; name the configuration's folder with ",
                      "--config, or make one with `daybook init DIR`");
  }
  if (!text.ok()) return UsageError(text.status().message());
  return text;
}

}  // namespace

absl::StatusOr<Config> LoadConfig(const Path& folder) {
  ConfigTexts texts;
  ASSIGN_OR_RETURN(texts.cluster, ReadConfigFile(folder / "cluster.yaml"));
  ASSIGN_OR_RETURN(texts.groups, ReadConfigFile(folder / "groups.yaml"));
  ASSIGN_OR_RETURN(texts.sources, ReadConfigFile(folder / "sources.yaml"));
  // A file that was cut short would otherwise lower k, and change the time zone.
  if (absl::StripAsciiWhitespace(texts.sources).empty()) {
    return UsageError((folder / "sources.yaml").string(),
                      ": empty; restore it, or write {} in it for the defaults");
  }
  return ParseConfig(texts, folder);
}

absl::StatusOr<Config> ParseConfig(const ConfigTexts& texts, const Path& folder) {
  ASSIGN_OR_RETURN(ConfigSection cluster,
                   ConfigSection::Parse(folder / "cluster.yaml", texts.cluster, folder));
  ASSIGN_OR_RETURN(ConfigSection groups,
                   ConfigSection::Parse(folder / "groups.yaml", texts.groups, folder));
  ASSIGN_OR_RETURN(ConfigSection sources,
                   ConfigSection::Parse(folder / "sources.yaml", texts.sources, folder));
  Config config;
  config.cluster = ReadClusterConfig(cluster);
  config.groups = ReadGroupsConfig(groups);
  ReadSourcesFile(sources, config);
  for (ConfigSection* file : {&cluster, &groups, &sources}) {
    RETURN_IF_ERROR(file->Finish(config.warnings));
  }
  return config;
}

}  // namespace daybook
