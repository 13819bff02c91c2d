#include "cli/launch/state.h"

#include <algorithm>

#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include "common/base/status.h"
#include "common/crypto/digest.h"
#include "common/crypto/signing.h"

namespace daybook::cli {
namespace {

bool HoldsDatabase(const Path& folder) {
  std::error_code ignored;
  const std::filesystem::directory_iterator entries(folder, ignored);
  return std::any_of(begin(entries), end(entries), [](const auto& entry) {
    return entry.path().extension() == ".db" || entry.path().extension() == ".sqlite";
  });
}

absl::Status LostKey(const Path& key) {
  return Failure(key.string(), ": missing, though this state has been used; restore it from a ",
                 "backup, or replace it as docs/keys.md says");
}

Path Resolved(const Path& path) {
  std::error_code ignored;
  // The empty part gives every path a closing slash, so that prefixes are whole folders.
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored) / "";
}

}  // namespace

absl::StatusOr<Descriptor> LockState(const StateLayout& state) {
  RETURN_IF_ERROR(MakeFolder(state.root, 0700));
  return LockFile(state.root / "lock");
}

absl::Status PrepareState(const StateLayout& state) {
  for (const Path& part : {state.user_secret().parent_path(), state.aggregate(), state.gate(),
                           state.outbox(), state.publish()}) {
    RETURN_IF_ERROR(MakeFolder(part, 0700));
  }
  // So that private state is not committed by someone who keeps it beside the configuration.
  if (const Path ignore = state.root / ".gitignore"; !Exists(ignore)) {
    RETURN_IF_ERROR(ReplaceFile(ignore, "*\n"));
  }
  if (!Exists(state.user_secret())) {
    if (HoldsDatabase(state.aggregate())) return LostKey(state.user_secret());
    RETURN_IF_ERROR(ReplaceFile(state.user_secret(), RandomHex(32) + "\n", 0600));
  }
  if (!Exists(state.signing_key())) {
    if (HoldsDatabase(state.gate())) return LostKey(state.signing_key());
    RETURN_IF_ERROR(ReplaceFile(state.signing_key(), SigningKey::Generate().Pem(), 0600));
  }
  ASSIGN_OR_RETURN(const SigningKey key, SigningKey::Read(state.signing_key()));
  const std::string pem = key.Public().Pem();
  if (ReadFile(state.gate_key()).value_or("") == pem) return absl::OkStatus();
  return ReplaceFile(state.gate_key(), pem);
}

absl::Status RefuseStateInRepository(const Path& state, const std::string& repository) {
  if (state.empty() || repository.empty()) return absl::OkStatus();
  const std::string folder(absl::StripPrefix(repository, "file://"));
  if (!absl::StartsWith(Resolved(state).string(), Resolved(folder).string())) {
    return absl::OkStatus();
  }
  return UsageError("--state ", state.string(), " is inside the repository, which is public; ",
                    "choose a folder outside it");
}

}  // namespace daybook::cli
