#include "common/config/prediction.h"

namespace daybook {

PredictionConfig ReadPredictionConfig(ConfigSection section) {
  PredictionConfig config;
  section.Read("enabled", config.enabled);
  section.ReadPath("model_dir", config.model_dir);
  section.Read("confidence", config.confidence, 0.6, 0.99);
  section.Read("history_days", config.history_days, 14, 3650);
  section.ReadSpan("max_age", config.max_age_seconds, kSecondsPerHour, 366 * kSecondsPerDay);
  if (config.enabled) section.Require("model_dir");
  return config;
}

}  // namespace daybook
