// `publish` of sources.yaml.
#pragma once

#include <cstdint>
#include <string>

#include "common/config/section.h"

namespace daybook {

struct PublishConfig {
  std::string branch = "main";
  std::string author_name = "Daybook";
  std::string author_address = "daybook@localhost";
  int64_t rebase_retries = 3;
  // How long a remote may stay silent.
  int64_t timeout_seconds = 120;

  // Paths; empty where they are not set.
  std::string ssh_key_file;
  std::string known_hosts_file;
  std::string token_file;
  std::string ca_file;
  // Sent with the token.
  std::string token_user = "x-access-token";
};

PublishConfig ReadPublishConfig(ConfigSection section);

}  // namespace daybook
