#include "services/publish/remote/credentials.h"

#include <algorithm>
#include <cstdlib>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include "common/base/encoding.h"
#include "common/base/files.h"
#include "common/base/status.h"

namespace daybook::publish {
namespace {

constexpr char kKeyVariable[] = "DAYBOOK_GIT_SSH_KEY_FILE";
constexpr char kHostsVariable[] = "DAYBOOK_GIT_KNOWN_HOSTS_FILE";
constexpr char kTokenVariable[] = "DAYBOOK_GIT_TOKEN";
constexpr char kTokenFileVariable[] = "DAYBOOK_GIT_TOKEN_FILE";
constexpr char kCaVariable[] = "DAYBOOK_GIT_CA_FILE";
constexpr char kNewKeyRemedy[] = "make a deploy key with `ssh-keygen -t ed25519 -N '' -f FILE`";

std::string Setting(const Environment& environment, const std::string& variable,
                    const std::string& configured) {
  const auto found = environment.find(variable);
  return found == environment.end() || found->second.empty() ? configured : found->second;
}

// The path is not repeated, in case the secret itself was put in its place.
absl::StatusOr<std::string> ReadSetting(const std::string& path, absl::string_view key,
                                        absl::string_view variable) {
  absl::StatusOr<std::string> text = ReadTextFile(path, size_t{16} << 20);
  if (text.ok()) return text;
  return UsageError("the file of publish.", key, " ",
                    absl::IsNotFound(text.status()) ? "does not exist" : "cannot be read",
                    "; set that key, or ", variable, ", to a file that this user can read");
}

// What an OpenSSH private key holds under its base64; empty for the older PEM forms.
std::string OpenSshKeyBytes(absl::string_view text) {
  constexpr absl::string_view kBegin = "-----BEGIN OPENSSH PRIVATE KEY-----";
  const size_t begin = text.find(kBegin);
  std::string bytes;
  if (begin == absl::string_view::npos) return bytes;
  text.remove_prefix(begin + kBegin.size());
  absl::Base64Unescape(text.substr(0, text.find('-')), &bytes);
  return bytes;
}

absl::Status LoadSshKey(Credentials& credentials) {
  ASSIGN_OR_RETURN(const std::string text,
                   ReadSetting(credentials.ssh_key_file, "ssh_key_file", kKeyVariable));
  if (!absl::StrContains(text, "PRIVATE KEY-----")) {
    return UsageError(credentials.ssh_key_file, " is not a private SSH key; give the file without ",
                      ".pub, or ", kNewKeyRemedy);
  }
  // The cipher's name and the key's type are in the first bytes.
  const std::string head = OpenSshKeyBytes(text).substr(0, 96);
  if (absl::StrContains(text, "ENCRYPTED") || absl::StrContains(head, "bcrypt")) {
    return UsageError(credentials.ssh_key_file,
                      " has a passphrase, which nobody is there to type; ", kNewKeyRemedy);
  }
  credentials.ssh_key_is_rsa =
      absl::StrContains(text, "BEGIN RSA") || absl::StrContains(head, "ssh-rsa");
  return absl::OkStatus();
}

absl::StatusOr<Credentials> LoadSsh(const Address& address, const PublishConfig& config,
                                    const Environment& environment) {
  const auto file = [&](const char* variable, const std::string& configured, const char* usual) {
    const Path home = Setting(environment, "HOME", "/nonexistent");
    return Setting(environment, variable,
                   configured.empty() ? (home / usual).string() : configured);
  };
  Credentials credentials;
  credentials.user = address.user.empty() ? Setting(environment, "USER", "git") : address.user;
  credentials.ssh_key_file = file(kKeyVariable, config.ssh_key_file, ".ssh/id_ed25519");
  RETURN_IF_ERROR(LoadSshKey(credentials));

  credentials.known_hosts_file = file(kHostsVariable, config.known_hosts_file, ".ssh/known_hosts");
  ASSIGN_OR_RETURN(const std::string hosts,
                   ReadSetting(credentials.known_hosts_file, "known_hosts_file", kHostsVariable));
  const std::string name = KnownHostName(address.host, address.port);
  credentials.host_keys = KeysOfHost(hosts, name);
  if (credentials.host_keys.empty()) {
    return Failure(credentials.known_hosts_file, " has no host key for ", name, "; add the lines ",
                   "of `ssh-keyscan -p ", address.port, " ", address.host,
                   "`, after checking their fingerprints with whoever runs the server");
  }
  return credentials;
}

absl::StatusOr<Credentials> LoadHttps(const Address& address, const PublishConfig& config,
                                      const Environment& environment) {
  Credentials credentials;
  credentials.user = address.user.empty() ? config.token_user : address.user;
  std::string token = Setting(environment, kTokenVariable, "");
  const std::string token_file = Setting(environment, kTokenFileVariable, config.token_file);
  if (token.empty() && !token_file.empty()) {
    ASSIGN_OR_RETURN(token, ReadSetting(token_file, "token_file", kTokenFileVariable));
  }
  credentials.token = std::string(absl::StripAsciiWhitespace(token));
  if ((credentials.token.empty() && !token_file.empty()) ||
      !std::ranges::all_of(credentials.token, absl::ascii_isprint)) {
    return UsageError("the token is not one line of plain text; put the token, and nothing else, ",
                      "in the file of publish.token_file");
  }
  credentials.proxy = Setting(environment, "https_proxy", Setting(environment, "HTTPS_PROXY", ""));
  credentials.ca_file = Setting(environment, kCaVariable, config.ca_file);
  if (!credentials.ca_file.empty()) {
    RETURN_IF_ERROR(ReadSetting(credentials.ca_file, "ca_file", kCaVariable).status());
  }
  return credentials;
}

}  // namespace

Environment ReadEnvironment() {
  Environment environment;
  for (const char* name : {"HOME", "USER", "https_proxy", "HTTPS_PROXY", kKeyVariable,
                           kHostsVariable, kTokenVariable, kTokenFileVariable, kCaVariable}) {
    if (const char* value = std::getenv(name)) environment[name] = value;
  }
  return environment;
}

std::string Credentials::Redact(std::string text) const {
  if (!proxy.empty()) absl::StrReplaceAll({{proxy, "(proxy)"}}, &text);
  if (token.empty()) return text;
  const std::string basic = absl::Base64Escape(absl::StrCat(user, ":", token));
  absl::StrReplaceAll({{basic, "(token)"}, {token, "(token)"}}, &text);
  return text;
}

absl::StatusOr<Credentials> LoadCredentials(const Address& address, const PublishConfig& config,
                                            const Environment& environment) {
  return address.kind == Address::Kind::kSsh ? LoadSsh(address, config, environment)
                                             : LoadHttps(address, config, environment);
}

}  // namespace daybook::publish
