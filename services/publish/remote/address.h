// What --repo names.
#pragma once

#include <string>

#include <absl/status/statusor.h>

namespace daybook::publish {

struct Address {
  enum class Kind { kLocal, kSsh, kHttps };

  Kind kind = Kind::kLocal;
  // A path, or the URL for libgit2.
  std::string location;
  // For messages. It has no user name, since tokens are often put there.
  std::string shown;
  // Of a URL. `host` is in lower case, without brackets.
  std::string user;
  std::string host;
  int port = 0;
};

// Takes a path, file://, ssh://, https:// or git's USER@HOST:PATH. Any other scheme, and a password
// in a URL, is a usage error that does not repeat the text.
absl::StatusOr<Address> ParseAddress(const std::string& text);

}  // namespace daybook::publish
