// The user-name secret and the gate's pair of keys.
#pragma once

#include "common/base/files.h"

namespace daybook::cli {

struct KeyFiles {
  static KeyFiles In(const Path& folder) {
    return {folder / "user-hash.secret", folder / "signing-key.pem", folder / "gate-key.pem"};
  }

  Path user_secret;
  Path signing_key;
  Path gate_key;
};

// Makes the secret and the signing key where they are missing, and keeps the public key in step.
absl::Status MakeMissingKeys(const KeyFiles& keys);

// A folder of mode 0700 that git ignores, since operators keep it beside their configuration.
absl::Status MakePrivateFolder(const Path& folder);

}  // namespace daybook::cli
