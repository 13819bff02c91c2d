#include "common/config/site.h"

namespace daybook {

SiteConfig ReadSiteConfig(Section section) {
  SiteConfig config;
  section.Read("title", config.title);
  return config;
}

}  // namespace daybook
