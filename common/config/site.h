// `site` of sources.yaml.
#pragma once

#include <cstdint>
#include <string>

#include "common/config/section.h"

namespace daybook {

struct SiteConfig {
  std::string title;
};

SiteConfig ReadSiteConfig(Section section);

}  // namespace daybook
