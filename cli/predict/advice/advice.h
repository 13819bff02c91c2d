// Puts one job to the model, in each partition that it could go to.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "cli/predict/advice/cluster_view.h"
#include "cli/predict/advice/job_shape.h"
#include "common/prediction/model.h"

namespace daybook::cli {

struct Forecast {
  std::string partition;
  prediction::Request request;
  prediction::Estimate wait;
  // None for a caller with no past jobs, where it would be little more than a share of the limit.
  std::optional<prediction::Estimate> runtime;
  // The partition's, or else the cluster's; none while too few bounds have run out.
  std::optional<prediction::Record> record;
};

struct Refusal {
  std::string partition;
  std::string reason;
};

// From the caller's own jobs of the same size.
struct LimitAdvice {
  int64_t jobs = 0;
  int32_t longest_seconds = 0;
  // Those that were stopped at their limit. Their true length is unknown, so none is suggested.
  int64_t timeouts = 0;
  // Zero unless a shorter limit would have done for all of them.
  int32_t limit_seconds = 0;
  // With that limit.
  prediction::Estimate wait;
};

struct Advice {
  double confidence = 0;
  // Soonest first; at least one.
  std::vector<Forecast> forecasts;
  std::vector<Refusal> refusals;
  // For the first forecast; none without enough such jobs.
  std::optional<LimitAdvice> limit;
  // What the figures leave out.
  std::vector<std::string> caveats;
};

// The calibration for `confidence`, where zero means the default. It refuses a stale model.
absl::StatusOr<prediction::Calibration> UsableCalibration(const prediction::Model& model,
                                                          double confidence, Instant now);

// Fails, with each partition's reason, when there is no figure to give.
absl::StatusOr<Advice> Advise(const prediction::Model& model,
                              const prediction::Calibration& calibration, const JobShape& shape,
                              ClusterView view);

}  // namespace daybook::cli
