#include "services/publish/remote/address.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include "common/base/status.h"

namespace daybook::publish {
namespace {

constexpr size_t kNowhere = absl::string_view::npos;

absl::Status BadAddress(absl::string_view cause) {
  return UsageError("--repo: ", cause, "; give a path, https://HOST/PATH, ssh://USER@HOST/PATH or ",
                    "USER@HOST:PATH");
}

absl::Status SecretInAddress() {
  return UsageError("--repo: the URL holds a password or token, which logs and `ps` would show; ",
                    "put it in the file that publish.token_file names");
}

// Reads [USER@]HOST[:PORT], and gives it back without the user.
absl::StatusOr<absl::string_view> ReadAuthority(absl::string_view authority, Address& address) {
  if (const size_t at = authority.rfind('@'); at != kNowhere) {
    address.user = std::string(authority.substr(0, at));
    if (absl::StrContains(address.user, ':')) return SecretInAddress();
    authority.remove_prefix(at + 1);
  }
  absl::string_view host = authority;
  if (const size_t colon = host.rfind(':'); colon != kNowhere && !absl::EndsWith(host, "]")) {
    if (!absl::SimpleAtoi(host.substr(colon + 1), &address.port) || address.port < 1 ||
        address.port > 65535) {
      return BadAddress("the URL's port is not a number from 1 to 65535");
    }
    host = host.substr(0, colon);
  }
  address.host = absl::AsciiStrToLower(absl::StripSuffix(absl::StripPrefix(host, "["), "]"));
  if (address.host.empty()) return BadAddress("the URL has no host");
  return authority;
}

absl::StatusOr<Address> ParseUrl(const std::string& scheme, absl::string_view rest) {
  if (scheme == "file") {
    if (!absl::StartsWith(rest, "/")) return BadAddress("a file:// URL needs an absolute path");
    return Address{.location = std::string(rest), .shown = std::string(rest)};
  }
  if (scheme != "ssh" && scheme != "https") {
    return BadAddress("only SSH and HTTPS prove who the server is and protect the credential");
  }
  Address address;
  address.kind = scheme == "ssh" ? Address::Kind::kSsh : Address::Kind::kHttps;
  address.port = scheme == "ssh" ? 22 : 443;
  const size_t slash = rest.find('/');
  ASSIGN_OR_RETURN(const absl::string_view server, ReadAuthority(rest.substr(0, slash), address));
  if (slash == kNowhere) return BadAddress("the URL has no path");
  // A password with a slash in it ends the host early.
  if (scheme == "https" && rest.find('@', slash) != kNowhere) return SecretInAddress();
  if (rest.find_first_of("?#") != kNowhere) return BadAddress("the URL has a query");
  address.shown = absl::StrCat(scheme, "://", server, rest.substr(slash));
  address.location = scheme == "ssh" ? absl::StrCat("ssh://", rest) : address.shown;
  return address;
}

}  // namespace

absl::StatusOr<Address> ParseAddress(const std::string& text) {
  if (text.empty()) return BadAddress("it is empty");
  const absl::string_view view = text;
  if (const size_t mark = view.find("://"); mark != kNowhere) {
    return ParseUrl(absl::AsciiStrToLower(view.substr(0, mark)), view.substr(mark + 3));
  }
  // As in git, a colon before the first slash means SSH.
  const size_t bracket = view.substr(0, view.find('/')).find("]:");
  const size_t colon = bracket == kNowhere ? view.find(':') : bracket + 1;
  if (colon == kNowhere || view.find('/') < colon) return Address{.location = text, .shown = text};
  if (absl::StrContains(view.substr(colon, view.find('/') - colon), '@')) return SecretInAddress();
  Address address{.kind = Address::Kind::kSsh, .location = text, .port = 22};
  ASSIGN_OR_RETURN(const absl::string_view server, ReadAuthority(view.substr(0, colon), address));
  address.shown = absl::StrCat(server, view.substr(colon));
  return address;
}

}  // namespace daybook::publish
