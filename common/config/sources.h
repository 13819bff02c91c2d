// The sources beside Slurm, under `sources` of sources.yaml.
#pragma once

#include <cstdint>
#include <string>

#include "common/config/section.h"

namespace daybook {

struct SourcesConfig {
  bool storage_enabled = false;
};

SourcesConfig ReadSourcesConfig(Section sources);

}  // namespace daybook
