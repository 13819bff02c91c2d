// What every reader of a log shares: the lines, the names, the bad rows and the way out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>

#include "joblog/logs/log.h"
#include "joblog/text/bad_rows.h"
#include "joblog/text/interner.h"
#include "joblog/text/job_outlet.h"
#include "joblog/text/line_reader.h"

namespace daybook {

// Of processors, nodes or GPUs in one job.
inline constexpr int64_t kMostUnits = 100'000'000;

// Passes jobs on, with their queue's limit where they state none, and notes which fields occur.
class LogTally : public JobSink {
 public:
  LogTally(const LogOptions& options, JobSink& sink, LogSummary& summary)
      : options_(options), sink_(sink), summary_(summary) {}
  absl::Status Add(const Job& job, const JobNames& names) override;
  // The queues of LogOptions::queue_limits that no job without a limit was in.
  std::vector<std::string> UnusedQueueLimits() const;

 private:
  [[gnu::noinline]] absl::Status AddLimited(const Job& job, const JobNames& names);
  int32_t QueueLimit(uint32_t queue, const JobNames& names);

  const LogOptions& options_;
  JobSink& sink_;
  LogSummary& summary_;
  // By queue, once a job there has needed it.
  std::vector<std::optional<int32_t>> queue_limits_;
  absl::flat_hash_set<std::string> used_limits_;
};

class Reading {
 public:
  Reading(LineReader& lines, const LogOptions& options, JobSink& sink, Reporter& reporter);

  LineReader& lines() { return lines_; }
  const LogOptions& options() const { return options_; }
  Interner& names() { return names_; }
  bool for_days() const { return options_.need_users_and_dates; }
  LogSummary& summary() { return summary_; }
  LogTally& sink() { return tally_; }
  Reporter& reporter() { return reporter_; }

  // Calls `take` with each line that is not blank.
  absl::Status ForEachLine(absl::FunctionRef<absl::Status(absl::string_view)> take);
  // Counts a line of data, to which Reject and Emit then refer.
  absl::Status BeginRecord(int64_t line);
  absl::Status BeginRecord() { return BeginRecord(lines_.line_number()); }
  // For a row that is made after its lines were read.
  void ReferTo(int64_t line) { line_ = line; }
  // `cause` never quotes the row.
  absl::Status Reject(absl::string_view cause) { return bad_rows_.Reject(line_, cause); }
  absl::Status Emit(Job& job);
  // For a log in which each row is a job, even if its id came before. Overlapping exports would
  // count twice, so daily figures refuse a row that repeats another; `remedy` ends that message.
  absl::Status EmitUnlessRepeated(Job& job, absl::string_view remedy = "");
  // Fails where daily figures are wanted of a log without `what`.
  absl::Status Lacks(absl::string_view what) const;

  // "FILE: COUNT NOUNs TEXT", unless `count` is zero.
  void Warn(int64_t count, absl::string_view noun, absl::string_view text);
  void Unread(absl::string_view what);
  absl::Status Finish();

 private:
  LineReader& lines_;
  const LogOptions& options_;
  Reporter& reporter_;
  Interner names_;
  BadRows bad_rows_;
  LogSummary summary_;
  LogTally tally_;
  JobOutlet outlet_;
  // By a hash of what names a run: its End.
  absl::flat_hash_map<size_t, int64_t> ends_;
  int64_t line_ = 0;
  int64_t startless_ = 0;
  int64_t endless_ = 0;
};

// For logs in which each row is a job even if its id came before, as the tasks of an array's do.
class JobIds {
 public:
  bool Has(uint64_t id) const;
  // `id` the first time, and afterwards one that no other row has.
  uint64_t Unique(uint64_t id);
  int64_t repeats() const { return repeats_; }

 private:
  // Plain numbers are dense, and take a bit each.
  absl::flat_hash_map<uint64_t, uint64_t> numbers_;
  absl::flat_hash_set<uint64_t> hashes_;
  int64_t repeats_ = 0;
};

// Each reader takes the whole of `reading.lines()`. Each test takes one line from near the top.
absl::Status ReadSwf(Reading& reading);
bool IsSwfLine(absl::string_view line);
absl::Status ReadPbs(Reading& reading);
bool IsPbsLine(absl::string_view line);
absl::Status ReadMoab(Reading& reading);
bool IsMoabLine(absl::string_view line);
absl::Status ReadMetaCentrum(Reading& reading);
bool IsMetaCentrumLine(absl::string_view line);
absl::Status ReadCsv(Reading& reading);

}  // namespace daybook
