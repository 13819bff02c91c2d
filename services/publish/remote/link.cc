#include "services/publish/remote/link.h"

#include <algorithm>
#include <cstdlib>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>

#include "common/base/status.h"
#include "common/base/text.h"
#include "services/publish/git/folders.h"
#include "services/publish/remote/watchdog.h"

namespace daybook::publish {
namespace {

constexpr char kOutgoingReference[] = "refs/daybook/outgoing";
constexpr size_t kServerTextKept = 8192;
constexpr size_t kServerTextShown = 400;

// libgit2 asks the server for the types of key that ~/.ssh/known_hosts has, and no other file will
// do. Without this, a server with several keys may show one that we were not given.
absl::Status PreferKnownKeys(const RemoteSettings& settings, const Path& home) {
  std::string lines;
  for (const HostKey& key : settings.credentials.host_keys) {
    if (key.type != "ssh-ed25519" && !absl::StartsWith(key.type, "ecdsa-sha2-nistp")) continue;
    absl::StrAppend(&lines, KnownHostName(settings.address.host, settings.address.port), " ",
                    key.type, " ", absl::Base64Escape(key.bytes), "\n");
  }
  RETURN_IF_ERROR(MakeFolder(home / ".ssh"));
  RETURN_IF_ERROR(WriteFile(home / ".ssh/known_hosts", lines));
#if LIBGIT2_VER_MAJOR > 1 || LIBGIT2_VER_MINOR > 5
  git_libgit2_opts(GIT_OPT_SET_HOMEDIR, home.c_str());
#else
  setenv("HOME", home.c_str(), 1);
#endif
  return absl::OkStatus();
}

// One connection, with the callbacks that libgit2 makes during it.
class Conversation {
 public:
  Conversation(const RemoteSettings& settings, const Reporter& reporter)
      : settings_(settings), reporter_(reporter), watchdog_(settings.timeout_seconds, reporter) {
    callbacks_.payload = this;
    callbacks_.credentials = OnCredentials;
    callbacks_.certificate_check = OnCertificate;
    callbacks_.sideband_progress = OnServerText;
    callbacks_.pack_progress = OnPacking;
    callbacks_.push_update_reference = OnPushResult;
  }

  absl::StatusOr<Tip> Connect(git_repository* mirror, git_direction direction) {
    git_remote_create_options creation = GIT_REMOTE_CREATE_OPTIONS_INIT;
    creation.repository = mirror;
    creation.flags = GIT_REMOTE_CREATE_SKIP_INSTEADOF;
    RETURN_IF_ERROR(Check(
        git_remote_create_with_opts(remote_.out(), settings_.address.location.c_str(), &creation),
        "use the URL"));
    git_remote_connect_options options = GIT_REMOTE_CONNECT_OPTIONS_INIT;
    Fill(options);
    const char* action = direction == GIT_DIRECTION_PUSH ? "connect for a push" : "connect";
    RETURN_IF_ERROR(Check(git_remote_connect_ext(remote_.get(), direction, &options), action));

    const git_remote_head** heads = nullptr;
    size_t count = 0;
    RETURN_IF_ERROR(Check(git_remote_ls(&heads, &count, remote_.get()), "list the branches"));
    Tip tip;
    for (size_t i = 0; i < count; ++i) {
      const std::string name = heads[i]->name;
      if (name == BranchReference(settings_.branch)) return Tip{IdOf(&heads[i]->oid), true};
      if (name == "HEAD") tip.commit = IdOf(&heads[i]->oid);
    }
    return tip;
  }

  absl::Status Download(std::string reference) {
    git_fetch_options options = GIT_FETCH_OPTIONS_INIT;
    Fill(options);
    options.download_tags = GIT_REMOTE_DOWNLOAD_TAGS_NONE;
    char* name = reference.data();
    const git_strarray names = {&name, 1};
    return Check(git_remote_download(remote_.get(), &names, &options), "fetch");
  }

  absl::Status Upload(git_repository* mirror, const ObjectId& commit) {
    // libgit2 pushes references, not commits.
    RETURN_IF_ERROR(SetReference(mirror, kOutgoingReference, commit));
    git_push_options options = GIT_PUSH_OPTIONS_INIT;
    Fill(options);
    std::string refspec = absl::StrCat(kOutgoingReference, ":", BranchReference(settings_.branch));
    char* text = refspec.data();
    const git_strarray refspecs = {&text, 1};
    server_text_.clear();
    RETURN_IF_ERROR(Check(git_remote_push(remote_.get(), &refspecs, &options), "push"));
    // libgit2 reports success even when the server has refused the branch.
    if (accepted_) return absl::OkStatus();
    return absl::AbortedError(absl::StrCat(
        "the server refused the push: ", Shown(refusal_), ServerSaid(), "; let this credential ",
        "push to branch ", settings_.branch, ", and publish again"));
  }

 private:
  static Conversation& Self(void* payload) { return *static_cast<Conversation*>(payload); }
  bool ssh() const { return settings_.address.kind == Address::Kind::kSsh; }

  template <typename Options>
  void Fill(Options& options) const {
    options.callbacks = callbacks_;
    options.proxy_opts.type = ssh() ? GIT_PROXY_NONE : GIT_PROXY_AUTO;
    // Another host must never be offered the token.
    options.follow_redirects = GIT_REMOTE_REDIRECT_NONE;
  }

  template <typename... Parts>
  int Stop(const Parts&... parts) {
    fault_ = Failure(parts...);
    return GIT_EUSER;
  }

  int StopForCredential() {
    const Credentials& credentials = settings_.credentials;
    if (!ssh() && credentials.token.empty()) {
      return Stop("the server asks for a credential; put a token in the file that ",
                  "publish.token_file names, or in DAYBOOK_GIT_TOKEN");
    }
    if (!ssh()) {
      return Stop("the server refused the token; check that it has not expired, and may write to ",
                  "this repository");
    }
    if (credentials.ssh_key_is_rsa) {
      return Stop("the server refused the RSA key ", credentials.ssh_key_file, ", which libssh2 ",
                  "can use only with SHA-1; make an Ed25519 key with `ssh-keygen -t ed25519`");
    }
    return Stop("the server refused the key ", credentials.ssh_key_file,
                "; add its public half to the repository as a deploy key that may write");
  }

  static int OnCredentials(git_credential** out, const char*, const char*, unsigned int allowed,
                           void* payload) {
    Conversation& self = Self(payload);
    const Credentials& credentials = self.settings_.credentials;
    const char* user = credentials.user.c_str();
    if ((allowed & GIT_CREDENTIAL_USERNAME) != 0) return git_credential_username_new(out, user);
    // libgit2 asks again when the server has refused.
    if (std::exchange(self.offered_, true)) return self.StopForCredential();
    if (self.ssh() && (allowed & GIT_CREDENTIAL_SSH_KEY) != 0) {
      return git_credential_ssh_key_new(out, user, nullptr, credentials.ssh_key_file.c_str(), "");
    }
    if (!credentials.token.empty() && (allowed & GIT_CREDENTIAL_USERPASS_PLAINTEXT) != 0) {
      return git_credential_userpass_plaintext_new(out, user, credentials.token.c_str());
    }
    return self.StopForCredential();
  }

  static int OnCertificate(git_cert* certificate, int valid, const char*, void* payload) {
    Conversation& self = Self(payload);
    if (certificate->cert_type != GIT_CERT_HOSTKEY_LIBSSH2) {
      if (valid != 0) return 0;
      return self.Stop("the server's certificate is expired, for another name, or from an unknown ",
                       "authority; use the host name that it bears, and give a private ",
                       "authority's certificate in publish.ca_file");
    }
    const auto* shown = reinterpret_cast<const git_cert_hostkey*>(certificate);
    const bool whole = (shown->type & GIT_CERT_SSH_RAW) != 0;
    const std::string bytes = whole ? std::string(shown->hostkey, shown->hostkey_len) : "";
    const Credentials& credentials = self.settings_.credentials;
    for (const HostKey& key : credentials.host_keys) {
      if (whole && key.bytes == bytes) return 0;
    }
    return self.Stop("the server's host key, ", HostKeyFingerprint(bytes), ", is not one that ",
                     credentials.known_hosts_file, " has for it; someone may be posing as the ",
                     "server, so ask whoever runs it before you add that key");
  }

  static int OnServerText(const char* text, int size, void* payload) {
    std::string& kept = Self(payload).server_text_;
    if (kept.size() < kServerTextKept) kept.append(text, size);
    return 0;
  }

  // The first push of a large history is packed for minutes before a byte is sent.
  static int OnPacking(int, uint32_t, uint32_t, void* payload) {
    Self(payload).watchdog_.Excuse();
    return 0;
  }

  static int OnPushResult(const char*, const char* refusal, void* payload) {
    Self(payload).accepted_ = refusal == nullptr;
    if (refusal != nullptr) Self(payload).refusal_ = refusal;
    return 0;
  }

  // Someone else's words, on one short line and without the token.
  std::string Shown(const std::string& text) const {
    std::string line = settings_.credentials.Redact(text);
    std::ranges::replace_if(
        line, [](char c) { return !absl::ascii_isprint(c); }, ' ');
    std::ranges::replace(line, ';', ',');
    absl::RemoveExtraAsciiWhitespace(&line);
    return line.substr(0, kServerTextShown);
  }

  std::string ServerSaid() const {
    return server_text_.empty() ? "" : absl::StrCat(" (it said: ", Shown(server_text_), ")");
  }

  absl::Status Check(int code, absl::string_view action) {
    if (code >= 0) return absl::OkStatus();
    const std::string error = GitError();
    if (reporter_.Cancelled()) return absl::CancelledError("publishing was cancelled");
    if (watchdog_.fired()) {
      return Failure("cannot ", action, ": the server was silent for ",
                     Counted(settings_.timeout_seconds, "second"),
                     "; publish again later, or raise publish.timeout_seconds");
    }
    if (fault_.ok() && absl::StrContains(error, "authenticate SSH")) StopForCredential();
    if (!fault_.ok()) return fault_;
    return Failure("cannot ", action, ": ", Shown(error), "; ", RemedyFor(error, action));
  }

  absl::string_view RemedyFor(const std::string& error, absl::string_view action) const {
    const auto says = [&error](absl::string_view words) { return absl::StrContains(error, words); };
    const std::string& proxy = settings_.credentials.proxy;
    if (!proxy.empty() && (says(proxy) || says("proxy") || says("status code: 407"))) {
      return "check https_proxy, which is http://[USER:PASSWORD@]HOST:PORT with the password "
             "percent-encoded";
    }
    if (says("exchange encryption keys")) {
      return "the known-hosts file needs an Ed25519 or ECDSA host key that the server has";
    }
    if (says("known hosts file")) return "mend this server's lines in the known-hosts file";
    if (says("No space left")) return "free some space for the --work folder";
    if (says("status code: 404")) return "check the URL, and that the token may see the repository";
    // A current libgit2 says this of an IP address that the certificate does not bear.
    if (says("SSL error: received early EOF") && action == "connect") {
      return "check the URL, and use the host name that the server's certificate bears";
    }
    if (says("redirect")) return "give the URL that the server redirects to";
    if (says("failed to connect") || says("failed to resolve")) {
      return "check the URL, and that this machine may reach the server";
    }
    if (action == "connect for a push" || says("status code: 403")) {
      return "check that the credential is not read-only, and may write to this repository";
    }
    if (action == "connect") return "check the URL, and that the repository exists";
    return "the release stays in the outbox, so publish again when the server is back";
  }

  const RemoteSettings& settings_;
  const Reporter& reporter_;
  git_remote_callbacks callbacks_ = GIT_REMOTE_CALLBACKS_INIT;
  bool offered_ = false;
  bool accepted_ = false;
  std::string refusal_ = "it gave no answer";
  std::string server_text_;
  absl::Status fault_;
  // Before the remote, since closing a connection can wait on the server too.
  Watchdog watchdog_;
  RemoteHandle remote_;
};

}  // namespace

absl::Status PrepareLink(const RemoteSettings& settings, const Path& scratch) {
  StartGit();
  if (settings.address.kind == Address::Kind::kSsh) {
    RETURN_IF_ERROR(PreferKnownKeys(settings, std::filesystem::absolute(scratch / "home")));
  }
  const std::string& ca_file = settings.credentials.ca_file;
  if (!ca_file.empty() &&
      git_libgit2_opts(GIT_OPT_SET_SSL_CERT_LOCATIONS, ca_file.c_str(), nullptr) < 0) {
    return UsageError(ca_file, " holds no certificate; give publish.ca_file one in PEM form");
  }
  return absl::OkStatus();
}

absl::StatusOr<Tip> FetchTip(const RemoteSettings& settings, git_repository* mirror,
                             const Reporter& reporter) {
  Conversation conversation(settings, reporter);
  ASSIGN_OR_RETURN(Tip tip, conversation.Connect(mirror, GIT_DIRECTION_FETCH));
  if (tip.commit.empty() || Objects(mirror).HasCommit(tip.commit)) return tip;
  RETURN_IF_ERROR(
      conversation.Download(tip.branch_exists ? BranchReference(settings.branch) : "HEAD"));
  return tip;
}

absl::Status TryPush(const RemoteSettings& settings, git_repository* mirror,
                     const Reporter& reporter) {
  return Conversation(settings, reporter).Connect(mirror, GIT_DIRECTION_PUSH).status();
}

absl::Status Push(const RemoteSettings& settings, git_repository* mirror, const Tip& tip,
                  const ObjectId& commit, const Reporter& reporter) {
  Conversation conversation(settings, reporter);
  ASSIGN_OR_RETURN(const Tip found, conversation.Connect(mirror, GIT_DIRECTION_PUSH));
  // A fast-forward is not enough: it would bring back commits that someone has just taken off.
  if (found.branch_exists != tip.branch_exists || (tip.branch_exists && found != tip)) {
    return absl::AbortedError("the branch moved during the push; publish again");
  }
  return conversation.Upload(mirror, commit);
}

}  // namespace daybook::publish
