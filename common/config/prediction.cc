#include "common/config/prediction.h"

namespace daybook {

PredictionConfig ReadPredictionConfig(Section section) {
  PredictionConfig config;
  section.Read("enabled", config.enabled);
  return config;
}

}  // namespace daybook
