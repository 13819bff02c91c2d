// `publish` of sources.yaml.
#pragma once

#include <cstdint>
#include <string>

#include "common/config/section.h"

namespace daybook {

struct PublishConfig {
  std::string branch = "main";
  std::string commit_author = "Daybook <daybook@localhost>";
  int64_t rebase_retries = 3;
};

PublishConfig ReadPublishConfig(Section section);

}  // namespace daybook
