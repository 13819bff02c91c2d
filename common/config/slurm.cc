#include "common/config/slurm.h"

namespace daybook {

SlurmConfig ReadSlurmConfig(ConfigSection section) {
  SlurmConfig config;
  section.Read("sacct_bin", config.sacct_bin);
  section.Read("sreport_bin", config.sreport_bin);
  section.Read("sinfo_bin", config.sinfo_bin);
  config.sacctmgr_bin = config.sacct_bin.substr(0, config.sacct_bin.rfind('/') + 1) + "sacctmgr";
  section.Read("sacctmgr_bin", config.sacctmgr_bin);
  section.Read("backfill_chunk_days", config.backfill_chunk_days, 1, 366);
  section.Read("longest_job_days", config.longest_job_days, 1, 3660);
  section.Read("cpu_time", config.cpu_time);
  section.ReadSpan("timeout_seconds", config.timeout_seconds, 1, kSecondsPerDay);
  return config;
}

}  // namespace daybook
