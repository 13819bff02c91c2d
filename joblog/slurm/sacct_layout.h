// Which field of a sacct row holds what.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

#include "joblog/text/fields.h"

namespace daybook {

// The columns of a dump without a header.
inline constexpr absl::string_view kUsualColumns =
    "JobIDRaw,User,Account,Partition,QOS,State,Submit,Start,End,ElapsedRaw,AllocTRES,NNodes,NCPUS,"
    "ExitCode";

// All that is ever read. Job names, comments and the like are not among them.
enum class Column : uint8_t {
  kId,
  kShownId,
  kUser,
  kUid,
  kAccount,
  kPartition,
  kQos,
  kCluster,
  kState,
  kSubmit,
  kEligible,
  kStart,
  kEnd,
  kElapsed,
  kTres,
  kGres,
  kNodes,
  kCpus,
  kCpuTime,
  // Only to tell where the columns of a row with stray separators lie.
  kAssociation,
  kNodeList,
  kLimit,
  kLimitMinutes,
  kRequestedTres,
  kRequestedGres,
  kRequestedCpus,
  kRequestedNodes,
  kRequestedMemory,
  kEnergy,
  kFlags,
  kPeakMemory,
  kTasks,
  kStepUsage,
  kCount,
};

// sacct's usual name for it.
absl::string_view ColumnName(Column column);

// Whether a line names sacct's columns.
bool IsSacctHeader(const Fields& fields);

// "Make the dump with: sacct ...".
std::string DumpAdvice();

class SacctLayout {
 public:
  SacctLayout() { places_.fill(kMissing); }
  // Names in any letter case. Unknown ones are passed over.
  explicit SacctLayout(const std::vector<std::string>& names);

  bool has(Column column) const { return places_[static_cast<size_t>(column)] != kMissing; }
  size_t place(Column column) const { return places_[static_cast<size_t>(column)]; }
  bool reads(size_t place) const { return std::count(places_.begin(), places_.end(), place) > 0; }
  // Whether there is any column beyond the usual ones and the cluster.
  bool has_details() const { return has_details_; }

  // Names each missing column.
  absl::Status CheckNeeded(bool for_accounting) const;

  // sacct escapes neither a separator nor a line break in free text, such as a job's name. These
  // are the places of such columns, but of only the first where none between them is read.
  const std::vector<size_t>& free_texts() const { return free_texts_; }
  bool ends_in_free_text() const { return ends_in_free_text_; }
  // For a row in which the columns after free text N lie `shifts[N]` fields further on.
  SacctLayout Shifted(const std::vector<size_t>& shifts) const;

 private:
  static constexpr uint16_t kMissing = kEmptyField;

  std::array<uint16_t, static_cast<size_t>(Column::kCount)> places_{};
  std::vector<size_t> free_texts_;
  bool ends_in_free_text_ = false;
  bool has_details_ = false;
};

}  // namespace daybook
