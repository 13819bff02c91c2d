// Replays a log, and scores the predictions for the last 30% of the jobs that ran to an end.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "common/base/calendar.h"
#include "common/base/reporter.h"
#include "prediction/model/model.h"
#include "prediction/training/history.h"

namespace daybook::prediction {

// Errors and losses are means, in seconds. What a method does not predict has no value.
struct Score {
  std::optional<double> error;
  std::optional<double> median_loss;
  // The upper bound's pinball loss, at the confidence.
  std::optional<double> bound_loss;
  // The shares of jobs for which each bound held.
  std::optional<double> upper_held;
  std::optional<double> lower_held;
};

// Some of the scored jobs.
struct Slice {
  int64_t jobs = 0;
  // The model that validation chose for each day, then each of the two throughout.
  Score wait;
  Score wait_plain;
  Score wait_tandem;
  Score wait_rolling;
  Score runtime;
  Score runtime_last_two;
  // Over the jobs that have a limit.
  Score runtime_request;
};

struct ScoredJob {
  // Into History::jobs.
  uint32_t index = 0;
  Estimate wait;
  // The 90% bound, whatever the confidence.
  int32_t wait_p90 = 0;
  Estimate runtime;
};

struct Backtest {
  double confidence = 0;
  int fits = 0;
  // The jobs that ran to an end, and those of their last 30% that came before the first model.
  int64_t finished_jobs = 0;
  int64_t too_early = 0;
  // The share of the scored jobs for which the tandem was chosen.
  double tandem_share = 0;
  Slice overall;
  // In order of submission.
  std::vector<Slice> tenths;
  // At or above `large_from`: the 90th percentile of the sizes before the scored jobs.
  Slice large;
  int32_t large_from = 0;
  std::vector<ScoredJob> jobs;
};

// Fails, saying so, on a log with too little history.
absl::StatusOr<Backtest> RunBacktest(const JobHistory& history, const Calendar& calendar,
                                     double confidence, Reporter& reporter);

}  // namespace daybook::prediction
