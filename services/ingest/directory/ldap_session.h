// A connection to an LDAP server, by OpenLDAP's client.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "common/config/sources.h"

namespace daybook::ingest {

struct LdapLogin {
  // Both are empty for an anonymous one.
  std::string dn;
  std::string password;
};

// All its work must fit `timeout_seconds`. Over TLS the server's certificate must be valid.
class LdapSession {
 public:
  static absl::StatusOr<LdapSession> Open(const DirectoryConfig& config, const LdapLogin& login);
  LdapSession(LdapSession&&) noexcept;
  ~LdapSession();

  // The entries under `base` that match, page by page. It asks for no attribute, and never looks
  // at an entry. An answer that a limit of the server cut short is an error.
  absl::StatusOr<int64_t> Count(const std::string& base, const std::string& filter);

 private:
  class Connection;
  explicit LdapSession(std::unique_ptr<Connection> connection);

  std::unique_ptr<Connection> connection_;
};

}  // namespace daybook::ingest
