// Turns the fields of one sacct row into a Job.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <absl/container/flat_hash_map.h>
#include <absl/time/time.h>

#include "joblog/job/job.h"
#include "joblog/slurm/sacct_layout.h"
#include "joblog/text/fields.h"
#include "joblog/text/interner.h"
#include "joblog/text/text_map.h"
#include "joblog/text/time_parser.h"

namespace daybook {

// Decides whether a row is a run, and which reading of a repeated hour it means. For one thread.
class SacctRowParser {
 public:
  enum class Outcome { kJob, kStep, kBad };

  // Rows that were read, but hint that the whole file is not what it seems.
  struct Doubts {
    int64_t without_seconds = 0;
    // ElapsedRaw is longer than the time from Start to End.
    int64_t overlong = 0;
  };

  // `for_accounting` refuses a row that a study would take with a doubt.
  SacctRowParser(absl::TimeZone zone, bool for_accounting)
      : for_accounting_(for_accounting), times_(zone, for_accounting) {}

  // Fills all but the names. `fields` has every place that `layout` names.
  [[gnu::flatten]] Outcome Parse(const Fields& fields, const SacctLayout& layout, Job& job);
  // Takes the job that Parse has just given. Only now are names kept, so that no shifted field is
  // ever taken for one.
  [[gnu::flatten]] void Accept(Job& job);
  // Adds the step that Parse has just found to `job`, if it is one of that job's.
  void AddStep(Job& job);
  Column refused_column() const { return refused_column_; }
  // Why the last row was bad. It quotes nothing of the row.
  const std::string& cause() const { return cause_; }

  TimeParser& times() { return times_; }
  Interner& interner() { return interner_; }
  const Doubts& doubts() const { return doubts_; }

 private:
  struct Resources {
    int32_t cpus = kUnknown;
    int32_t nodes = kUnknown;
    int32_t memory_mib = kUnknown;
    int32_t billing = kUnknown;
    int32_t gpus = 0;
    uint32_t gpu_mix = 0;
    bool listed = false;
  };

  // Empty where the file lacks the column.
  absl::string_view Text(Column column) const { return Padded(column); }
  PaddedText Padded(Column column) const { return fields_->Padded(layout_->place(column)); }
  // Each of these gives false after setting the cause. Parse is compiled as one piece with all but
  // the rare ones.
  [[gnu::noinline, gnu::cold]] bool Refuse(Column column, absl::string_view problem);
  [[gnu::noinline]] Outcome ReadOddId(Job& job);
  bool IsStep(absl::string_view job, absl::string_view step) const;
  bool ReadState(Job& job);
  [[gnu::noinline]] bool ReadNewState(Job& job);
  bool ReadNumber(Column column, int32_t& into);
  [[gnu::noinline]] bool ReadOddNumber(Column column, int32_t& into);
  // This one gives null. What it points to is good until its next call.
  const Resources* ReadResources(Column column);
  [[gnu::noinline]] bool ReadNewResources(Column column, Resources& into);
  bool ReadAllocation(Job& job, bool& allocated);
  bool ReadTimes(Job& job);
  [[gnu::noinline]] bool ReadOddTimes(Job& job);
  bool SettleRun(Job& job, bool allocated);
  [[gnu::noinline]] bool SettleOverlongRun(Job& job);
  [[gnu::noinline]] bool ReadCpuTime(Job& job);
  [[gnu::noinline]] bool ReadDetails(Job& job);
  bool ReadTimeLimit(Job& job);
  int64_t PeakMemoryKib() const;
  [[gnu::noinline]] void NameByUid(Job& job);

  bool for_accounting_;
  const Fields* fields_ = nullptr;
  const SacctLayout* layout_ = nullptr;
  TimeParser times_;
  Interner interner_;
  // What texts seen before came to.
  TextMap<JobState> states_;
  TextMap<Resources> tres_;
  TextMap<Resources> gres_;
  Resources new_resources_;
  // Copying this is quicker than making a new one.
  const Job blank_{};
  // What the ids of its steps have before their point: of this row, and of the last job.
  uint64_t id_of_steps_ = 0;
  uint64_t last_id_ = 0;
  // The number of that job's first numbered step, once one has come.
  std::optional<int64_t> first_step_;
  absl::flat_hash_map<int64_t, uint32_t> user_of_uid_;
  uint32_t users_with_uid_ = 0;
  Column refused_column_ = Column::kId;
  Doubts doubts_;
  std::string cause_;
};

}  // namespace daybook
