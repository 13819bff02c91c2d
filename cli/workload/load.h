// Reads a whole log into a table of jobs.
#pragma once

#include <string>

#include "common/base/status.h"
#include "services/aggregate/workload/job_table.h"
#include "services/ingest/logs/log.h"

namespace daybook::cli {

// A log without a job is a Failure.
inline absl::StatusOr<ingest::LogSummary> LoadLog(const std::string& path,
                                                  const ingest::LogOptions& options,
                                                  aggregate::JobTable& table, Reporter& reporter) {
  ASSIGN_OR_RETURN(ingest::LogSummary log, ingest::ReadLog(path, options, table, reporter));
  if (log.rows == 0) {
    return Failure(path == "-" ? "standard input" : path,
                   ": the log holds no job; is it empty, or only a header?");
  }
  table.Join();
  return log;
}

}  // namespace daybook::cli
