// Verifies a data repository's checkout, or a release's folder. It needs no other program, follows
// no link and writes nothing.
#pragma once

#include <cstdint>
#include <optional>

#include <absl/status/statusor.h>

#include "common/base/calendar.h"
#include "common/base/files.h"
#include "common/config/config.h"
#include "common/crypto/signing.h"
#include "format/verify/verifier.h"

namespace daybook {

struct CheckoutOptions {
  // Gives k and the vocabulary in place of data/policy.json, and the level if it is stricter.
  const Config* config = nullptr;
  // With it, the manifest must be signed by this key, and list exactly the files that are there.
  const PublicKey* gate_key = nullptr;
  // Refuse figures that were made from a dump.
  bool require_live = false;
  // How long before `now` the last run may lie.
  std::optional<int64_t> max_age_seconds;
  Instant now = 0;
};

struct CheckoutVerdict : TreeVerdict {
  // What the files were held to; none if data/policy.json could not be read.
  std::optional<Policy> policy;
  // The release's number, when its signature was checked and holds.
  std::optional<int64_t> signed_sequence;
};

// An error only if `root` is no folder: all else is a problem in the verdict.
absl::StatusOr<CheckoutVerdict> VerifyCheckout(const Path& root, const CheckoutOptions& options);

}  // namespace daybook
