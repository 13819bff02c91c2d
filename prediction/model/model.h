// A trained model, and the arithmetic from its trees to seconds, which the back-test shares with
// `daybook predict`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "prediction/model/forest.h"
#include "prediction/model/situation.h"

namespace daybook::prediction {

// What calibration adds to the logarithms of the two bounds.
struct Shifts {
  bool operator==(const Shifts&) const = default;

  double lower = 0;
  double upper = 0;
};

// In whole seconds. Each bound holds by itself at the confidence.
struct Estimate {
  bool operator==(const Estimate&) const = default;

  int32_t lower = 0;
  int32_t likely = 0;
  int32_t upper = 0;
};

// No figure exceeds `cap` if that is positive.
Estimate ToSeconds(const RawQuantiles& spread, double confidence, Shifts shifts,
                   int32_t cap = kUnknown);

// The wait is at least `own_backlog`: trees cannot foresee a wait longer than those that they
// learnt from, which a burst of jobs brings about.
Estimate WaitInSeconds(const RawQuantiles& spread, double confidence, Shifts shifts,
                       Backlog own_backlog);

// How the upper bounds on waits in one partition fared lately.
struct Record {
  bool operator==(const Record&) const = default;

  // Empty for the whole cluster.
  std::string partition;
  int64_t bounds = 0;
  int64_t held = 0;
};

inline constexpr int kRecordDays = 30;

struct Calibration {
  bool operator==(const Calibration&) const = default;

  double confidence = 0;
  Shifts wait;
  Shifts runtime;
  std::vector<Record> records;
};

struct NightlyFigures {
  bool operator==(const NightlyFigures&) const = default;

  Figures cluster;
  std::vector<Figures> partitions;
  std::vector<Figures> qos;
};

// Null if `name` is not there.
const Figures* FindFigures(const std::vector<Figures>& figures, absl::string_view name);

struct Model {
  bool operator==(const Model&) const = default;

  // It knows nothing later.
  Instant data_until = 0;
  int64_t max_age_seconds = 0;
  std::string timezone = "UTC";
  int64_t jobs = 0;
  // Every leaf and every figure rests on at least this many.
  int64_t fewest_people = 0;
  // False if too few of the jobs that it learnt from had a time limit; then it is shown none.
  bool knows_limits = true;
  NightlyFigures figures;

  // Empty unless `wait` is the tandem.
  Forest queued;
  Forest runtime;
  Forest wait;
  // The first is the default.
  std::vector<Calibration> calibrations;
};

// Sets the predicted runtimes of `job`, which `situation` describes as of its submission.
void PredictQueued(const Forest& queued, const Situation& situation, QueuedJob& job);

}  // namespace daybook::prediction
