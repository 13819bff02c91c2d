#include "common/config/sources.h"

namespace daybook {

SourcesConfig ReadSourcesConfig(Section sources) {
  SourcesConfig config;
  sources.Child("storage").Read("enabled", config.storage_enabled);
  return config;
}

}  // namespace daybook
