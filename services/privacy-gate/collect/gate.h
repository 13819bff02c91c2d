// What each of the gate's calls works with.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "common/base/files.h"
#include "common/base/reporter.h"
#include "common/config/config.h"
#include "daybook/v1/aggregate.pb.h"
#include "format/release/listing.h"
#include "services/privacy-gate/summaries/filing.h"

namespace daybook::gate {

// Only tests set them.
struct SizeLimits {
  // Of a rollup file with its rows. It is above what 0.1.0 could publish, whose readers expect the
  // rows there, and below the 50 MiB at which GitHub warns.
  size_t rollup_bytes = size_t{40} << 20;
  size_t file_bytes = kLargestPublishedFile;
  size_t files = kMostPublishedFiles;
};

struct Gate {
  Config config;
  // The ledger's folder.
  Path state;
  Path signing_key;
  Path outbox;
  SizeLimits limits{};
};

using ShowFile = std::function<absl::Status(const std::string& path, const std::string& bytes)>;

// Takes a v1::Day as it is stored.
using TakeRecord = absl::FunctionRef<absl::Status(absl::string_view)>;

// Aggregate, as one call sees it.
class Upstream {
 public:
  virtual ~Upstream() = default;
  // Gives each changed day to `take`.
  virtual absl::StatusOr<v1::Snapshot> Update(const v1::UpdateRequest& request, TakeRecord take,
                                              Reporter& reporter) = 0;
  virtual absl::Status SummarizeJobs(const v1::SummarizeJobsRequest& request,
                                     const TakeSummaries& take, Reporter& reporter) = 0;
  virtual absl::StatusOr<v1::RestartResponse> Restart(const v1::RestartRequest& request) = 0;
};

}  // namespace daybook::gate
