#include "common/config/summaries.h"

namespace daybook {

SummariesConfig ReadSummariesConfig(Section section) {
  SummariesConfig config;
  section.Read("enabled", config.enabled);
  return config;
}

}  // namespace daybook
