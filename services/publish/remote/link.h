// Conversations with a git server over SSH or HTTPS. Errors have the form "CAUSE; REMEDY", and
// never hold the credential.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include <absl/status/statusor.h>

#include "common/base/files.h"
#include "common/base/reporter.h"
#include "services/publish/git/destination.h"
#include "services/publish/remote/address.h"
#include "services/publish/remote/credentials.h"

namespace daybook::publish {

struct RemoteSettings {
  Address address;
  Credentials credentials;
  std::string branch;
  int64_t timeout_seconds = 0;
};

// It sets what libgit2 keeps for the whole process, so only one may be in use at a time.
class Link {
 public:
  // `scratch` is a folder of the caller's own. `reporter` must outlive the link.
  static absl::StatusOr<Link> Make(RemoteSettings settings, const Path& scratch,
                                   const Reporter& reporter);

  // Asks for the tip, and downloads what `mirror` lacks of it.
  absl::StatusOr<Tip> Fetch(git_repository* mirror) const;
  // Asks for the tip as one who is about to push, and sends nothing.
  absl::StatusOr<Tip> Knock(git_repository* mirror) const;
  // Never forces. kAborted if the branch is not at `tip`, or the server refused the update.
  absl::Status Push(git_repository* mirror, const Tip& tip, const ObjectId& commit) const;

 private:
  class Conversation;
  Link(RemoteSettings settings, const Reporter& reporter)
      : settings_(std::move(settings)), reporter_(&reporter) {}

  RemoteSettings settings_;
  const Reporter* reporter_;
};

}  // namespace daybook::publish
