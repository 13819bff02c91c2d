// Lives through a history as a cluster with the predictor would have: figures are refreshed and
// forests refitted only at midnight, and each job is predicted as it is submitted, from what
// came before it alone.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <absl/status/statusor.h>

#include "common/base/calendar.h"
#include "common/base/reporter.h"
#include "prediction/model/model.h"
#include "prediction/training/history.h"
#include "prediction/training/timeline.h"

namespace daybook::prediction {

// Nothing is fitted until this many jobs have run to an end.
inline constexpr size_t kFewestJobsToTrain = 200;

struct Forests {
  Forest queued;
  Forest runtime;
  Forest wait;
  // The mean of `wait` and a forest for kForTandem.
  Forest tandem;
};

struct RawPrediction {
  RawQuantiles runtime;
  RawQuantiles wait;
  RawQuantiles tandem;
  Backlog own_backlog;
};

struct TrainingNight {
  Instant time = 0;
  // The first job that was submitted at or after it.
  size_t first_job = 0;
};

struct Replay {
  // Ascending. A day on which nothing was submitted has none before it.
  std::vector<TrainingNight> nights;
  // Earlier jobs had no model.
  size_t first_predicted = 0;
  // One for each job.
  std::vector<RawPrediction> predictions;
  int fits = 0;
  // As of the last night; empty if there was too little to fit.
  Forests forests;
  NightlyFigures figures;
};

// With `until`, which is later than every submission, that instant is the last night, and has a
// fit. Not even the log's length bears on a prediction.
absl::StatusOr<Replay> ReplayHistory(const JobHistory& history, const Calendar& calendar,
                                     const Disclosure& disclosure, std::optional<Instant> until,
                                     Reporter& reporter);

}  // namespace daybook::prediction
