#include "cli/launch/state.h"

#include <algorithm>
#include <vector>

#include <absl/strings/strip.h>

#include "cli/launch/keys.h"
#include "common/base/status.h"
#include "format/release/paths.h"

namespace daybook::cli {
namespace {

bool HoldsDatabase(const Path& folder) {
  const auto names = ListFolder(folder).value_or(std::vector<std::string>());
  return std::ranges::any_of(names, [](const std::string& name) { return name.ends_with(".db"); });
}

absl::Status LostKey(const Path& key) {
  return Failure(key.string(), ": missing, though this state has been used; restore it from a ",
                 "backup, or replace it as docs/keys.md says");
}

bool IsInRepository(const Path& path, const std::string& repository) {
  return IsWithin(path, std::string(absl::StripPrefix(repository, "file://")));
}

}  // namespace

absl::Status PrepareState(const StateLayout& state) {
  RETURN_IF_ERROR(MakePrivateFolder(state.root));
  for (const Path& part : {state.user_secret().parent_path(), state.aggregate(), state.gate(),
                           state.outbox(), state.publish()}) {
    RETURN_IF_ERROR(MakeFolder(part, 0700));
  }
  if (!Exists(state.user_secret()) && HoldsDatabase(state.aggregate())) {
    return LostKey(state.user_secret());
  }
  if (!Exists(state.signing_key()) && (HoldsDatabase(state.gate()) || Exists(state.gate_key()))) {
    return LostKey(state.signing_key());
  }
  return MakeMissingKeys({state.user_secret(), state.signing_key(), state.gate_key()});
}

absl::Status RefuseStateInRepository(const Path& state, const std::string& repository) {
  if (!IsInRepository(state, repository)) return absl::OkStatus();
  return UsageError("--state ", state.string(), " is inside the repository, which is public; ",
                    "choose a folder outside it");
}

absl::Status RefusePrivateOutput(absl::string_view flag, const Path& path,
                                 const std::string& repository) {
  bool inside = IsInRepository(path, repository);
  for (Path folder = Resolved(path); folder.has_relative_path(); folder = folder.parent_path()) {
    inside = inside || Exists(folder / kManifestPath);
  }
  if (!inside) return absl::OkStatus();
  return UsageError(flag, ": ", Resolved(path).string(), " is inside a data ",
                    "repository or a site, which is public; choose a place outside it");
}

}  // namespace daybook::cli
