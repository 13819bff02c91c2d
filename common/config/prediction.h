// `prediction` of sources.yaml.
#pragma once

#include <cstdint>
#include <string>

#include "common/config/section.h"

namespace daybook {

struct PredictionConfig {
  bool enabled = false;
  // Where the gate writes the model, and `daybook predict` reads it. Set when enabled.
  std::string model_dir;
  // The share of jobs for which a bound should hold.
  double confidence = 0.9;
  // How long aggregate keeps job rows to train on.
  int64_t history_days = 365;
  // `daybook predict` refuses a model whose newest data is older.
  int64_t max_age_seconds = 7 * kSecondsPerDay;
};

PredictionConfig ReadPredictionConfig(ConfigSection section);

}  // namespace daybook
