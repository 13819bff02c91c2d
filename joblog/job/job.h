// The one record that every job log is read into.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>

namespace daybook {

// The numbers are stored and sent: add at the end only.
enum class JobState : uint8_t {
  kOther,
  kCompleted,
  kFailed,
  kCancelled,
  kTimeout,
  kOutOfMemory,
  kNodeFail,
  kPreempted,
  kBootFail,
  kDeadline,
  kRevoked,
  kRunning,
  kPending,
  kSuspended,
  kRequeued,
  kResizing,
};
inline constexpr std::array<absl::string_view, 16> kJobStateNames = {
    "OTHER",     "COMPLETED", "FAILED",    "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY",
    "NODE_FAIL", "PREEMPTED", "BOOT_FAIL", "DEADLINE",  "REVOKED", "RUNNING",
    "PENDING",   "SUSPENDED", "REQUEUED",  "RESIZING"};

// Whether a job in this state counts for or against the success rate.
inline constexpr bool IsFinal(JobState state) {
  return state != JobState::kRunning && state != JobState::kPending &&
         state != JobState::kSuspended && state != JobState::kRequeued &&
         state != JobState::kResizing;
}

// Size classes by GPUs. The numbers are stored and sent: add at the end only.
enum class JobSize : uint8_t { kNotStarted, kCpuOnly, k1, k2To4, k5To8, k9To16, k17Up };
inline constexpr std::array<absl::string_view, 7> kJobSizeNames = {
    "not_started", "cpu_only", "1", "2-4", "5-8", "9-16", "17+"};

inline constexpr int64_t kNoTime = std::numeric_limits<int64_t>::min();
inline constexpr int32_t kUnknown = -1;

// The name under which GPUs of no stated model are counted.
inline constexpr char kUnspecifiedModel[] = "unspecified";

// The GPUs that a run holds. `total` less the typed counts is of no stated model.
struct GpuMix {
  struct Typed {
    std::string model;  // In lower case.
    int32_t count = 0;
  };
  int32_t total = 0;
  std::vector<Typed> typed;
  // Parts of cards, as `gres/shard` and `gres/mps` count them.
  int32_t shards = 0;
  int32_t mps = 0;
};

// The tables that a log's jobs index. They only grow. Entry 0 of each stands for "none": the empty
// name, and no GPUs. `users` holds real names, which must stay in the process that read them.
struct JobNames {
  std::vector<std::string> users{""};       // Trimmed and in lower case.
  std::vector<std::string> accounts{""};    // Likewise; a log's group or project.
  std::vector<std::string> partitions{""};  // A log's queue or class.
  std::vector<std::string> qos{""};
  std::vector<std::string> clusters{""};
  std::vector<std::string> flag_sets{""};  // Such as "BACKFILL,RESTARTABLE".
  std::vector<GpuMix> gpu_mixes{GpuMix{}};
  // The log has no way to record GPUs. It is set before the first row.
  bool gpus_unknown = false;
};

// One row of a log. It is a run if it has a start.
struct Job {
  // The log's own number, or, with the top bit set, a hash of an id that is not a plain number.
  uint64_t id = 0;

  // Unix seconds; in a log without dates, seconds from its beginning.
  int64_t submit = kNoTime;
  int64_t eligible = kNoTime;
  int64_t start = kNoTime;
  int64_t end = kNoTime;

  int32_t elapsed_seconds = kUnknown;  // Without the time spent suspended.
  int32_t time_limit_seconds = kUnknown;
  int32_t cpus = kUnknown;
  int32_t nodes = kUnknown;
  int32_t memory_mib = kUnknown;  // Allocated, for the whole job.
  int32_t billing = kUnknown;
  int32_t requested_cpus = kUnknown;
  int32_t requested_nodes = kUnknown;
  int32_t requested_gpus = kUnknown;
  int32_t requested_memory_mib = kUnknown;  // For the whole job.
  int64_t used_memory_kib = kUnknown;       // For the whole job.
  int64_t energy_joules = kUnknown;
  int64_t used_cpu_seconds = kUnknown;  // Of all its steps.

  uint32_t user = 0;
  uint32_t account = 0;
  uint32_t partition = 0;
  uint32_t qos = 0;
  uint32_t cluster = 0;
  uint32_t flag_set = 0;
  uint32_t gpu_mix = 0;

  // What a log says twice, for sanity checks.
  int32_t listed_cpus = kUnknown;
  int32_t clusters_used = kUnknown;

  JobState state = JobState::kOther;

  // Views into the reader's buffer, good only during JobSink::Add. They may be empty.
  absl::string_view id_text;
  absl::string_view node_list;
  int64_t uid = kUnknown;
};

// Takes a log's rows, in the log's order.
class JobSink {
 public:
  virtual ~JobSink() = default;
  // `names` is the same object in every call of one reading. An error stops the reading.
  virtual absl::Status Add(const Job& job, const JobNames& names) = 0;
};

}  // namespace daybook
