#include "cli/launch/keys.h"

#include "common/base/status.h"
#include "common/crypto/digest.h"
#include "common/crypto/signing.h"

namespace daybook::cli {

absl::Status MakeMissingKeys(const KeyFiles& keys) {
  if (!Exists(keys.user_secret)) {
    RETURN_IF_ERROR(ReplaceFile(keys.user_secret, RandomHex(32) + "\n", 0600));
  }
  if (!Exists(keys.signing_key)) {
    RETURN_IF_ERROR(ReplaceFile(keys.signing_key, SigningKey::Generate().Pem(), 0600));
  }
  ASSIGN_OR_RETURN(const SigningKey key, SigningKey::Read(keys.signing_key));
  const std::string pem = key.Public().Pem();
  if (ReadFile(keys.gate_key).value_or("") == pem) return absl::OkStatus();
  return ReplaceFile(keys.gate_key, pem);
}

absl::Status MakePrivateFolder(const Path& folder) {
  RETURN_IF_ERROR(MakeFolder(folder, 0700));
  const Path ignore = folder / ".gitignore";
  return Exists(ignore) ? absl::OkStatus() : ReplaceFile(ignore, "*\n");
}

}  // namespace daybook::cli
