// OpenSSH's known_hosts. libssh2's reader knows neither patterns nor @revoked, so it is not used.
#pragma once

#include <string>
#include <vector>

#include <absl/strings/string_view.h>

namespace daybook::publish {

struct HostKey {
  // Such as "ssh-ed25519".
  std::string type;
  // As SSH sends it.
  std::string bytes;
};

// "host", or "[host]:port" where the port is not 22.
std::string KnownHostName(const std::string& host, int port);

// The keys that `text` gives for `name`, less those that it revokes. Lines that cannot be read, and
// certificate authorities, vouch for nothing.
std::vector<HostKey> KeysOfHost(absl::string_view text, const std::string& name);

// As `ssh-keygen -l` prints it.
std::string HostKeyFingerprint(absl::string_view bytes);

}  // namespace daybook::publish
