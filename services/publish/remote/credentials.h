// What proves us to a remote, and the remote to us.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "common/config/publish.h"
#include "services/publish/remote/address.h"
#include "services/publish/remote/known_hosts.h"

namespace daybook::publish {

using Environment = std::map<std::string, std::string>;

// HOME, USER, the proxy and the DAYBOOK_GIT_* variables of this process.
Environment ReadEnvironment();

struct Credentials {
  // `text` without the token or the proxy's address, for whatever a server or a library has said.
  std::string Redact(std::string text) const;

  std::string user;

  std::string ssh_key_file;
  bool ssh_key_is_rsa = false;
  std::string known_hosts_file;
  std::vector<HostKey> host_keys;

  // Empty if none is set.
  std::string token;
  std::string ca_file;
  // Which may hold a password. Empty if none is set.
  std::string proxy;
};

// Reads what `address` needs; a variable goes before the configuration. What is missing or unfit is
// a usage error of the form "CAUSE; REMEDY".
absl::StatusOr<Credentials> LoadCredentials(const Address& address, const PublishConfig& config,
                                            const Environment& environment);

}  // namespace daybook::publish
