// `job_summaries` of sources.yaml.
#pragma once

#include <cstdint>
#include <string>

#include "common/config/section.h"

namespace daybook {

struct SummariesConfig {
  bool enabled = false;
};

SummariesConfig ReadSummariesConfig(Section section);

}  // namespace daybook
