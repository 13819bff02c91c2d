// Reads saved sacct output, with or without a header. docs/dumps.md lists what it takes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "common/base/calendar.h"
#include "common/base/reporter.h"
#include "joblog/job/job.h"
#include "joblog/slurm/sacct_row.h"
#include "joblog/text/bad_rows.h"
#include "joblog/text/job_outlet.h"
#include "joblog/text/line_reader.h"
#include "joblog/text/table.h"

namespace daybook {

struct SacctOptions {
  // For times without an offset.
  Calendar calendar;
  bool skip_bad_rows = false;
  // sacct's names of the columns, for a file without a header that has other than the usual 14.
  std::vector<std::string> columns;
  // Whether to insist on the columns that the daily figures need. A study of the workload can do
  // without users, accounts and resources.
  bool for_accounting = true;
  // Whether it is a file, and not an answer straight from sacct.
  bool saved = false;
};

// Whether the file starts as sacct's output does, in any form. It consumes nothing.
bool LooksLikeSacct(LineReader& lines);

// Gives `sink` the jobs, by the rules of JobOutlet. An empty file has no rows. Steps, and each task
// of a range, count as read.
absl::StatusOr<RowCounts> ReadSacct(LineReader& lines, const SacctOptions& options, JobSink& sink,
                                    Reporter& reporter);

// Reads several files as one log, with one set of names. For one thread.
class SacctReader {
 public:
  SacctReader(SacctOptions options, JobSink& sink, Reporter& reporter);

  absl::StatusOr<RowCounts> Read(LineReader& lines);
  // Warns of what cast doubt on the rows. `name` stands for the files.
  void Finish(absl::string_view name);

 private:
  absl::StatusOr<FirstRecord> FindFirst(LineReader& lines, bool& is_header);
  absl::Status UseColumns(const std::vector<std::string>& names);
  SacctRowParser::Outcome ParseRecord(const TextTable& table);
  absl::Status TakeRecord(TextTable& table, JobOutlet& outlet, BadRows& bad_rows);
  absl::Status TakeOddRecord(TextTable& table, JobOutlet& outlet, BadRows& bad_rows);
  absl::Status TakeParsed(SacctRowParser::Outcome outcome, const TextTable& table,
                          JobOutlet& outlet, BadRows& bad_rows);
  absl::Status PassOpenJob(JobOutlet& outlet);

  SacctOptions options_;
  JobSink& sink_;
  Reporter& reporter_;
  SacctRowParser parser_;
  SacctLayout layout_;
  // That of the last row with a separator in its free text.
  std::optional<SacctLayout> shifted_;
  // The fields of a row without a stray separator: one more than the columns after `sacct -p`.
  size_t usual_fields_ = 0;
  int64_t rows_ = 0;
  Job job_;
  // A job whose steps, which follow it, bear on what it used.
  std::optional<KeptRow> open_job_;
};

}  // namespace daybook
