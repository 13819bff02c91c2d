// The flags of every verb that reads a job log.
#pragma once

#include <string>

#include "common/flags/flags.h"
#include "services/ingest/logs/log.h"

namespace daybook::cli {

class LogFlags {
 public:
  // FILE, --format, --columns, --timezone, --queue-limits and --skip-bad-rows.
  void Define(Flags& flags);

  const std::string& path() const { return path_; }
  // A UsageError names the flag whose value is wrong.
  absl::StatusOr<ingest::LogOptions> Options() const;
  // ReadLog with those options.
  absl::StatusOr<ingest::LogSummary> Read(JobSink& sink, Reporter& reporter) const;

 private:
  std::string path_;
  std::string format_;
  std::string columns_;
  std::string zone_;
  std::string queue_limits_;
  bool skip_bad_rows_ = false;
};

}  // namespace daybook::cli
