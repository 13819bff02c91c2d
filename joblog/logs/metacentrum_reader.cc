#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "common/base/status.h"
#include "common/base/text.h"
#include "joblog/logs/reading.h"
#include "joblog/text/fields.h"
#include "joblog/text/time_parser.h"
#include "joblog/text/values.h"

namespace daybook {
namespace {

class MetaCentrumRow {
 public:
  enum Field : size_t {
    kId,
    kUser,
    kQueue,
    kCpus,
    kClusters,
    kProperties,
    kMemory,
    kArrival,
    kStart,
    kEnd,
    kDuration,
    kExitStatus,
    kCpuList,
    kFields,
  };

  // The cause, if the line is not a job. It fills all but the names.
  std::string Parse(absl::string_view line, Job& job) {
    fields_.Split(line);
    size_t count = fields_.size();
    while (count > kFields && fields_[count - 1].empty()) --count;
    if (count != kFields) {
      return absl::StrCat(Counted(count, "field"), ", expected 13; are they separated by tabs?");
    }
    cause_.clear();
    job.cpus = static_cast<int32_t>(Number(kCpus, 0, kMostUnits));
    // For each processor, as in SWF.
    job.used_memory_kib = Number(kMemory, 0, int64_t{1} << 36) * std::max(job.cpus, 1);
    job.submit = Number(kArrival, kEarliestTime, kLatestTime);
    job.start = Number(kStart, kEarliestTime, kLatestTime);
    job.end = Number(kEnd, kEarliestTime, kLatestTime);
    constexpr int64_t kMost = std::numeric_limits<int32_t>::max();
    const auto duration = static_cast<int32_t>(Number(kDuration, -kMost, kMost));
    job.elapsed_seconds = std::max(duration, kUnknown);
    job.state = Number(kExitStatus, -kMost, kMost) == 0 ? JobState::kCompleted : JobState::kFailed;
    job.id_text = fields_[kId];
    job.listed_cpus = static_cast<int32_t>(Words(kCpuList).size());
    return cause_;
  }

  void Name(Interner& names, Job& job) const {
    job.user = names.User(fields_[kUser]);
    job.partition = names.Partition(fields_[kQueue]);
    std::vector<absl::string_view> clusters = Words(kClusters);
    if (clusters.empty()) return;
    job.cluster = names.Cluster(clusters.front());
    std::ranges::sort(clusters);
    job.clusters_used = std::unique(clusters.begin(), clusters.end()) - clusters.begin();
  }

  // Whether the line, which is not a job, names the columns.
  bool IsHeader() const {
    return fields_.size() >= kFields &&
           std::ranges::none_of(fields_[kArrival], absl::ascii_isdigit) &&
           std::ranges::none_of(fields_[kId], absl::ascii_isdigit);
  }

 private:
  int64_t Number(Field field, int64_t least, int64_t most) {
    absl::string_view text = fields_[field];
    const int64_t sign = absl::ConsumePrefix(&text, "-") ? -1 : 1;
    const std::optional<int64_t> count = ParseCount(text);
    if (count && sign * *count >= least && sign * *count <= most) return sign * *count;
    if (cause_.empty()) {
      cause_ = absl::StrCat("field ", field + 1, " is not ",
                            least == kEarliestTime ? "a Unix time from 1990 to 2099"
                                                   : absl::StrCat("a whole number up to ", most));
    }
    return least;
  }

  std::vector<absl::string_view> Words(Field field) const {
    return absl::StrSplit(fields_[field], absl::ByAnyChar(" ,[]"), absl::SkipEmpty());
  }

  Fields fields_{'\t'};
  std::string cause_;
};

}  // namespace

bool IsMetaCentrumLine(absl::string_view line) {
  Job job;
  return absl::StrContains(line, '\t') && MetaCentrumRow().Parse(line, job).empty();
}

absl::Status ReadMetaCentrum(Reading& reading) {
  reading.Unread("required properties");
  reading.Unread("the list of processors");
  reading.names().SetGpusUnknown(true);
  MetaCentrumRow row;
  JobIds ids;
  RETURN_IF_ERROR(reading.ForEachLine([&](absl::string_view line) {
    Job job;
    const std::string cause = row.Parse(line, job);
    const bool comment = line.front() == ';' || line.front() == '#';
    if (!cause.empty() && (comment || row.IsHeader())) return absl::OkStatus();
    RETURN_IF_ERROR(reading.BeginRecord());
    if (!cause.empty()) return reading.Reject(cause);
    job.id = ids.Unique(JobId(job.id_text));
    row.Name(reading.names(), job);
    return reading.EmitUnlessRepeated(job);
  }));
  reading.Warn(ids.repeats(), "line", "with an earlier job's id: each counts as a job");
  return absl::OkStatus();
}

}  // namespace daybook
