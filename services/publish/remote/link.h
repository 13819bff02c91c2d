// Conversations with a git server over SSH or HTTPS. Errors have the form "CAUSE; REMEDY", and
// never hold the credential.
#pragma once

#include <cstdint>
#include <string>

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

// Call it before the three functions below. It sets what libgit2 keeps for the whole process, so
// only one remote may be in use at a time. `scratch` is a folder of the caller's own.
absl::Status PrepareLink(const RemoteSettings& settings, const Path& scratch);

// Asks for the tip, and downloads what `mirror` lacks of it.
absl::StatusOr<Tip> FetchTip(const RemoteSettings& settings, git_repository* mirror,
                             const Reporter& reporter);

// Connects as for a push, and sends nothing.
absl::Status TryPush(const RemoteSettings& settings, git_repository* mirror,
                     const Reporter& reporter);

// Never forces. kAborted if the branch is not at `tip`, or the server refused the update.
absl::Status Push(const RemoteSettings& settings, git_repository* mirror, const Tip& tip,
                  const ObjectId& commit, const Reporter& reporter);

}  // namespace daybook::publish
