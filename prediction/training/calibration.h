// Turns a replay's raw quantiles into bounds that hold, by clamped adaptive conformal prediction.
// Each night, a bound's shift grows if too many bounds failed that day and shrinks if too few did.
// A bound fails as soon as it passes, even while the job still waits.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "prediction/model/model.h"
#include "prediction/training/history.h"
#include "prediction/training/replay.h"

namespace daybook::prediction {

enum class Target { kRuntime, kWait, kTandemWait };

struct Calibrated {
  // One for each job; zeros before Replay::first_predicted.
  std::vector<Estimate> estimates;
  // As of the last night.
  Shifts shifts;
};

Calibrated Calibrate(const JobHistory& history, const Replay& replay, Target target,
                     double confidence);

// For each night, whether the tandem had done better on the jobs that had started by then.
std::vector<bool> TandemNights(const JobHistory& history, const Replay& replay);

// Each job's wait by the model in force on its day.
Calibrated ChooseWaits(const Replay& replay, const std::vector<bool>& tandem_nights,
                       Calibrated plain, const Calibrated& tandem);

// Whether a bound held, and the instant after which that is known.
struct BoundVerdict {
  Instant time = 0;
  bool held = false;
};

// None for a job that was cancelled within the bound. For one that still waits, it is the failure
// to come, so the caller must look at its time.
std::optional<BoundVerdict> JudgeWaitBound(const HistoryJob& job, int32_t upper);

// The mean of this is least for the true quantile at `level`.
inline double PinballLoss(double actual, double predicted, double level) {
  return actual > predicted ? level * (actual - predicted) : (1 - level) * (predicted - actual);
}

}  // namespace daybook::prediction
