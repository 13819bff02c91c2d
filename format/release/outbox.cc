#include "format/release/outbox.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <vector>

#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>

#include "common/base/status.h"
#include "common/crypto/digest.h"
#include "format/release/listing.h"

namespace daybook {
namespace {

constexpr char kAncestorsFile[] = "ancestors.txt";
// Holds drafts, and releases on their way out, so that a numbered folder is always whole.
constexpr char kUnfinishedFolder[] = ".unfinished";
constexpr char kSupersededFolder[] = "superseded";

std::string ReleaseName(int64_t sequence) { return absl::StrFormat("%012d", sequence); }

// Ascending.
absl::StatusOr<std::vector<int64_t>> ListReleases(const Path& outbox) {
  ASSIGN_OR_RETURN(const std::vector<std::string> names, ListFolder(outbox));
  std::vector<int64_t> sequences;
  for (const std::string& name : names) {
    int64_t sequence = 0;
    if (absl::SimpleAtoi(name, &sequence) && sequence > 0 && name == ReleaseName(sequence)) {
      sequences.push_back(sequence);
    }
  }
  std::ranges::sort(sequences);
  return sequences;
}

absl::StatusOr<std::string> ReadSignedFile(const Path& file, const std::string& digest) {
  absl::StatusOr<std::string> bytes = ReadPublishedFile(file);
  if (!bytes.ok()) {
    return absl::DataLossError(absl::StrCat(file.string(), " ", bytes.status().message()));
  }
  if (Sha256Hex(*bytes) != digest) {
    return absl::DataLossError(
        absl::StrCat(file.string(), " does not have the digest that the manifest lists"));
  }
  return bytes;
}

absl::Status Supersede(const Path& outbox, int64_t sequence) {
  const Path aside = outbox / kSupersededFolder / ReleaseName(sequence);
  RETURN_IF_ERROR(MakeFolder(aside.parent_path()));
  RemoveAll(aside).IgnoreError();
  return MovePath(outbox / ReleaseName(sequence), aside);
}

}  // namespace

absl::StatusOr<std::string> Release::Read(const std::string& path) const {
  if (path == kManifestPath) return manifest_bytes;
  const auto listed = manifest.files.find(path);
  if (listed == manifest.files.end()) {
    return absl::DataLossError(absl::StrCat((folder / path).string(), " is not in the manifest"));
  }
  return ReadSignedFile(folder / path, listed->second);
}

absl::StatusOr<Ancestors> Release::ReadAncestors() const {
  ASSIGN_OR_RETURN(const std::string bytes,
                   ReadSignedFile(folder / kAncestorsFile, manifest.ancestors_sha256));
  return ParseAncestors(bytes);
}

bool Release::Intact(const std::string& path) const {
  struct stat file {};
  struct stat seal {};
  if (!manifest.files.contains(path) || lstat((folder / path).c_str(), &file) != 0 ||
      !S_ISREG(file.st_mode) || lstat((folder / kManifestPath).c_str(), &seal) != 0) {
    return false;
  }
  return std::tie(file.st_mtim.tv_sec, file.st_mtim.tv_nsec) <
             std::tie(seal.st_mtim.tv_sec, seal.st_mtim.tv_nsec) ||
         Read(path).ok();
}

absl::StatusOr<std::optional<Release>> ReadNewestRelease(const Path& outbox) {
  ASSIGN_OR_RETURN(const std::vector<int64_t> sequences, ListReleases(outbox));
  if (sequences.empty()) return std::optional<Release>();
  Release release;
  release.folder = outbox / ReleaseName(sequences.back());
  absl::StatusOr<std::string> bytes = ReadPublishedFile(release.folder / kManifestPath);
  if (!bytes.ok()) {
    return Failure(release.folder.string(), ": the release is unsigned: its manifest ",
                   bytes.status().message());
  }
  ASSIGN_OR_RETURN(release.manifest, At(release.folder.string(), ParseManifest(*bytes)));
  release.digest = Sha256Hex(*bytes);
  release.manifest_bytes = *std::move(bytes);
  return std::optional<Release>(std::move(release));
}

absl::StatusOr<ReleaseDraft> ReleaseDraft::Begin(const Path& outbox) {
  RETURN_IF_ERROR(MakeFolder(outbox));
  RemoveAll(outbox / kUnfinishedFolder).IgnoreError();
  RETURN_IF_ERROR(MakeFolder(outbox / kUnfinishedFolder));
  ASSIGN_OR_RETURN(TemporaryFolder folder, TemporaryFolder::Make(outbox / kUnfinishedFolder));
  return ReleaseDraft(outbox, std::move(folder));
}

absl::StatusOr<Path> ReleaseDraft::Prepare(const std::string& path) {
  if (!IsReleasePath(path) || path == kManifestPath || files_.contains(path) || sequence_ != 0) {
    return absl::InternalError(absl::StrCat(path, " cannot be added to this release"));
  }
  Path file = Content() / path;
  RETURN_IF_ERROR(MakeFolder(file.parent_path()));
  return file;
}

absl::Status ReleaseDraft::Write(const std::string& path, absl::string_view bytes) {
  ASSIGN_OR_RETURN(const Path file, Prepare(path));
  RETURN_IF_ERROR(WriteFile(file, bytes));
  RETURN_IF_ERROR(Sync(file));
  files_[path] = Sha256Hex(bytes);
  return absl::OkStatus();
}

absl::Status ReleaseDraft::Keep(const Release& earlier, const std::string& path) {
  ASSIGN_OR_RETURN(const Path file, Prepare(path));
  if (earlier.Intact(path) && link((earlier.folder / path).c_str(), file.c_str()) == 0) {
    files_[path] = earlier.manifest.files.at(path);
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const std::string bytes, earlier.Read(path));
  return Write(path, bytes);
}

absl::StatusOr<std::string> ReleaseDraft::Seal(Manifest manifest, const Ancestors& ancestors,
                                               const SigningKey& key) {
  const std::string lineage = FormatAncestors(ancestors);
  manifest.ancestors_sha256 = Sha256Hex(lineage);
  manifest.files = files_;
  const std::string bytes = SignManifest(manifest, key);
  RETURN_IF_ERROR(ParseManifest(bytes).status());

  RETURN_IF_ERROR(MakeFolder(Content() / kDataFolder));
  RETURN_IF_ERROR(WriteFile(Content() / kAncestorsFile, lineage));
  RETURN_IF_ERROR(WriteFile(Content() / kManifestPath, bytes));
  std::set<Path> unsynced = {Content(), Content() / kDataFolder, Content() / kAncestorsFile,
                             Content() / kManifestPath};
  for (const auto& file : files_) unsynced.insert((Content() / file.first).parent_path());
  for (const Path& path : unsynced) RETURN_IF_ERROR(Sync(path));
  sequence_ = manifest.sequence;
  return Sha256Hex(bytes);
}

absl::Status ReleaseDraft::Place() {
  if (sequence_ == 0) return absl::InternalError("a release was placed before it was sealed");
  ASSIGN_OR_RETURN(std::vector<int64_t> earlier, ListReleases(outbox_));
  for (; !earlier.empty() && earlier.back() >= sequence_; earlier.pop_back()) {
    RETURN_IF_ERROR(Supersede(outbox_, earlier.back()));
  }
  RETURN_IF_ERROR(MovePath(Content(), outbox_ / ReleaseName(sequence_)));
  RETURN_IF_ERROR(Sync(outbox_));
  for (size_t i = 0; i + kReleasesKept <= earlier.size(); ++i) {
    const std::string name = ReleaseName(earlier[i]);
    MovePath(outbox_ / name, folder_.path() / name).IgnoreError();
  }
  RemoveAll(outbox_ / kUnfinishedFolder).IgnoreError();
  return absl::OkStatus();
}

}  // namespace daybook
