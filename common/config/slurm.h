// `sources.slurm` of sources.yaml.
#pragma once

#include <cstdint>
#include <string>

#include "common/config/section.h"

namespace daybook {

struct SlurmConfig {
  std::string sacct_bin = "sacct";
  std::string sreport_bin = "sreport";
  std::string sinfo_bin = "sinfo";
  // By default, the one beside sacct.
  std::string sacctmgr_bin = "sacctmgr";
  int64_t backfill_chunk_days = 7;
  int64_t longest_job_days = 60;
  // Whether to read job steps, for the CPU time that jobs used.
  bool cpu_time = true;
  // For each command.
  int64_t timeout_seconds = 600;
};

SlurmConfig ReadSlurmConfig(ConfigSection section);

}  // namespace daybook
