// The files that describe the release itself.

#include "format/release/paths.h"
#include "format/schema/files.h"

namespace daybook::shapes {
namespace {

ShapeField FormatVersion() {
  return {"format_version", CountBetween(1, kFormatVersion),
          "Raised when a key is added to any file"};
}

JsonShape DateRanges() {
  return ListOf(Object({{"first", Text(Words::kDate), "The first day"},
                        {"last", Text(Words::kDate), "The last day"}}));
}

JsonShape HealthFile() {
  const JsonShape needed = Choice({"ok", "partial", "unavailable"});
  const JsonShape optional = Choice({"disabled", "ok", "partial", "unavailable"});
  const JsonShape sources = Object({
      {"slurm", Choice({"ok"}), "sacct, without which nothing is released"},
      {"sreport", needed, "Capacity and down time"},
      {"sinfo", needed, "The inventory"},
      {"storage", optional, "Storage capacity"},
      {"storage_io", optional, "Storage traffic"},
      {"dcgm", optional, "GPU telemetry"},
      {"directory", optional, "The user directory"},
      {"prediction", optional, "The wait predictor"},
      {"job_summaries", optional, "Private job summaries"},
  });
  return File({
      {"last_run", Text(Words::kTimestamp), "When the last run took its snapshot"},
      {"window_start", Text(Words::kDate), "The first day that it computed"},
      {"window_end", Text(Words::kDate), "The day after the last"},
      {"days_written", Count(), "The days that it computed"},
      {"mode", Choice({"live", "fixtures"}), "fixtures if a dump stood in for Slurm"},
      {"warnings", Count(), "Warnings that the operator got"},
      {"sources", sources, "How each source answered"},
  });
}

JsonShape PolicyFile() {
  constexpr int64_t kMost = 1'000'000'000;
  return File({
      FormatVersion(),
      {"cluster_name", Text(Words::kClusterName), "The cluster"},
      {"timezone", Text(Words::kTimezone), "The zone whose days are counted"},
      {"k", CountBetween(2, kMost), "The fewest people in a named group"},
      {"max_share", Share().Since(2),
       "The most of a named amount of hours that may be one person's"},
      {"protection", Choice({"threshold", "differencing"}), "The level of protection"},
      {"resettle_days", CountBetween(0, kMost), "The days for which a day is computed again"},
      {"longest_job_days", CountBetween(0, kMost), "The most that a run without an end is charged"},
      {"reporting_year_starts", CountBetween(1, 12).Since(2), "The reporting year's first month"},
      {"adopted", DateRanges(), "Days that were taken over as published, not computed"},
      {"fallback", Object(GroupNames()), "The row for all usage that is not named"},
      {"groups", ListOf(Object(GroupNames())), "The groups that the data names"},
      {"departments", ListOf(Text(Words::kDepartment)).Since(2), "The departments that have a row"},
      {"divisions", ListOf(Text(Words::kDivision)).Since(2),
       "The divisions that have one, or such a department"},
      {"partitions", ListOf(Text(Words::kPartition)), "The partitions that it names"},
      {"qos", ListOf(Text(Words::kQos)), "The QOS that it names"},
      {"gpu_models", ListOf(Text(Words::kGpuModel)), "The GPU models that it names"},
      {"filesystems", ListOf(Text(Words::kFilesystem)), "The filesystems that it names"},
      {"texts", ListOf(Text(Words::kConfiguredText)), "Its other configured strings"},
  });
}

JsonShape ManifestFile() {
  const JsonShape digest = Text(Words::kDigest);
  return File({
      FormatVersion(),
      {"ledger_id", Text(Words::kLedgerId), "Tells one history of releases from another"},
      {"sequence", Count(), "The release's number, from 1"},
      {"ancestors_sha256", digest, "The digest of the list of earlier manifests' digests"},
      {"retracted", DateRanges().Since(2),
       "Days that earlier releases had, and that the operator has taken back"},
      {"files", MapOf(Text(Words::kFilePath), digest), "The SHA-256 of every other file"},
      {"key_sha256", digest, "The digest of the public key's 32 bytes"},
      {"signature", Text(Words::kSignature), "Ed25519, over this file with these digits all 0"},
  });
}

}  // namespace

std::vector<FileSchema> ReleaseFiles() {
  return {
      {"health", "data/health.json", "The last run, and how its sources answered.", HealthFile()},
      {"policy", kPolicyPath, "The privacy settings, and every name that may appear.",
       PolicyFile()},
      {"manifest", kManifestPath, "The gate's signature over all other files.", ManifestFile()},
  };
}

}  // namespace daybook::shapes
