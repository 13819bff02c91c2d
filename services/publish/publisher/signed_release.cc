#include "services/publish/publisher/signed_release.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "common/base/status.h"
#include "format/release/listing.h"

namespace daybook::publish {
namespace {

absl::Status Untrusted(const absl::Status& cause) {
  return Failure(cause.message(),
                 ". Nothing was published. Only the gate may write to the outbox: ",
                 "find out what else did, empty the outbox, and run `daybook collect`");
}

absl::Status Altered(int64_t sequence, const absl::Status& cause) {
  return Untrusted(Failure("release ", sequence, " was altered after signing: ", cause.message()));
}

}  // namespace

absl::StatusOr<SignedRelease> SignedRelease::Open(const Path& outbox, const PublicKey& key,
                                                  KnownBlobs known) {
  absl::StatusOr<std::optional<Release>> newest = ReadNewestRelease(outbox);
  if (!newest.ok()) return Untrusted(newest.status());
  if (!newest->has_value()) {
    return absl::NotFoundError(
        absl::StrCat(outbox.string(), " holds no release; run `daybook collect` first"));
  }
  SignedRelease release(**std::move(newest));
  release.known_ = std::move(known);
  const Release& found = release.release_;
  if (const auto checked = ParseSignedManifest(found.manifest_bytes, key); !checked.ok()) {
    const absl::Status cause = At(found.folder.string(), checked.status());
    return found.manifest.key_sha256 == key.Fingerprint() ? Untrusted(cause) : cause;
  }
  if (const absl::Status checked = release.CheckFiles(); !checked.ok()) {
    return Altered(found.manifest.sequence, checked);
  }
  return release;
}

absl::Status SignedRelease::CheckFiles() {
  ASSIGN_OR_RETURN(ancestors_, release_.ReadAncestors());
  files_[kManifestPath] = BlobId(release_.manifest_bytes);
  for (const auto& [path, digest] : manifest().files) {
    if (known_.contains(digest) && release_.Intact(path)) {
      files_[path] = known_.at(digest);
      continue;
    }
    ASSIGN_OR_RETURN(const std::string bytes, release_.Read(path));
    files_[path] = BlobId(bytes);
  }
  ASSIGN_OR_RETURN(const std::vector<ListedFile> present, ListPublishedFiles(release_.folder));
  for (const ListedFile& file : present) {
    if (!files_.contains(file.path)) {
      return Failure(release_.folder.string(), " has a file that the manifest does not list");
    }
  }
  return absl::OkStatus();
}

KnownBlobs SignedRelease::Blobs() const {
  KnownBlobs blobs;
  for (const auto& [path, digest] : manifest().files) blobs[digest] = files_.at(path);
  return blobs;
}

bool SignedRelease::DescendsFrom(const std::string& digest) const {
  return std::ranges::count(ancestors_, digest) > 0;
}

absl::StatusOr<std::string> SignedRelease::Read(const std::string& path) const {
  absl::StatusOr<std::string> bytes = release_.Read(path);
  if (!bytes.ok()) return Altered(manifest().sequence, bytes.status());
  return bytes;
}

}  // namespace daybook::publish
