// data/manifest.json: the gate's signed statement of what a release holds and what it follows.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "common/base/files.h"
#include "common/crypto/signing.h"
#include "format/release/date_range.h"
#include "format/release/paths.h"

namespace daybook {

// From a path to the SHA-256 of its bytes.
using FileDigests = std::map<std::string, std::string>;

// The SHA-256 of each earlier manifest of a ledger, oldest first.
using Ancestors = std::vector<std::string>;

struct Manifest {
  std::string generated;
  // 32 hex digits.
  std::string ledger_id;
  // From 1.
  int64_t sequence = 0;
  std::string ancestors_sha256;
  // Every file but the manifest itself.
  FileDigests files;
  // The fingerprint of the key that signed it. SignManifest fills it in.
  std::string key_sha256;
  // Days that earlier releases had, and that the operator has taken back.
  std::vector<DateRange> retracted;
};

// The error for files of a later format than this program's.
absl::Status NewerFormat(int64_t version);

// The file's bytes. Their SHA-256 is the release's digest, which its descendants list.
std::string SignManifest(const Manifest& manifest, const SigningKey& key);

// The digest of the release that these bytes state, even if a formatter has laid them out anew.
std::string DigestOfManifest(absl::string_view bytes);

// Reads a manifest without asking who signed it. A newer format's error says to upgrade. No error
// repeats the file's text.
absl::StatusOr<Manifest> ParseManifest(absl::string_view bytes);

// As ParseManifest, and refuses one that is unsigned, signed by another key, or altered.
absl::StatusOr<Manifest> ParseSignedManifest(absl::string_view bytes, const PublicKey& key);

// One digest a line. Its SHA-256 is the manifest's `ancestors_sha256`.
std::string FormatAncestors(const Ancestors& ancestors);
absl::StatusOr<Ancestors> ParseAncestors(absl::string_view bytes);

// For a repository without a manifest, this digest stands in for one. `files` is every file under
// data/, and the summary; the placeholder is passed over.
std::string DigestOfFiles(const FileDigests& files);

}  // namespace daybook
