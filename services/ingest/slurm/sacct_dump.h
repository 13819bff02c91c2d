// Reads saved sacct output, with or without a header. docs/dumps.md lists what it takes.
#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "common/base/calendar.h"
#include "common/base/job.h"
#include "common/base/reporter.h"
#include "services/ingest/text/bad_rows.h"
#include "services/ingest/text/line_reader.h"

namespace daybook::ingest {

struct SacctOptions {
  // For times without an offset.
  Calendar calendar;
  bool skip_bad_rows = false;
  // sacct's names of the columns, for a file without a header that has other than the usual 14.
  std::vector<std::string> columns;
  // Whether to insist on the columns that the daily figures need. A study of the workload can do
  // without users, accounts and resources.
  bool for_accounting = true;
};

// Whether the file starts as sacct's output does, in any form. It consumes nothing.
bool LooksLikeSacct(LineReader& lines);

// Gives `sink` every row but those of job steps. An empty file has no rows.
absl::StatusOr<RowCounts> ReadSacct(LineReader& lines, const SacctOptions& options, JobSink& sink,
                                    Reporter& reporter);

}  // namespace daybook::ingest
