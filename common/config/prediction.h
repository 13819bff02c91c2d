// `prediction` of sources.yaml.
#pragma once

#include <cstdint>
#include <string>

#include "common/config/section.h"

namespace daybook {

struct PredictionConfig {
  bool enabled = false;
};

PredictionConfig ReadPredictionConfig(Section section);

}  // namespace daybook
