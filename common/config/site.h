// `site` of sources.yaml: how the public site presents itself.
#pragma once

#include <string>

#include "common/config/section.h"

namespace daybook {

// Each is empty where it is not set.
struct SiteConfig {
  // By default, the cluster's name.
  std::string title;
  // The absolute path of an SVG, PNG, JPEG or WebP file. Only `daybook site` opens it.
  std::string logo;
  // "#rrggbb", in lower case.
  std::string color;
  // An e-mail address or an http(s) URL.
  std::string contact;
};

SiteConfig ReadSiteConfig(ConfigSection section);

}  // namespace daybook
