#include "site/output/folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <set>
#include <system_error>
#include <utility>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "common/base/status.h"

namespace daybook::site {
namespace {

namespace fs = std::filesystem;
using Paths = std::set<std::string>;

constexpr char kListName[] = ".daybook-site";
constexpr char kDraftsName[] = ".daybook-drafts";
constexpr absl::string_view kListHeader = "daybook site 1";

bool StaysInside(absl::string_view path) {
  return !absl::StartsWith(path, "/") && !absl::StartsWith(path, ".") &&
         !absl::StrContains(path, "/.");
}

absl::StatusOr<Paths> ReadList(const Path& root, absl::string_view flag) {
  const auto refuse = [flag](const Path& place, absl::string_view cause) {
    return UsageError(place.string(), ": ", cause, "; give ", flag, " a new or empty folder");
  };
  if (!Exists(root)) return Paths{};
  std::error_code error;
  if (!fs::is_directory(root, error)) return refuse(root, "not a folder");
  if (fs::is_empty(root, error)) return Paths{};
  if (error) return SystemError(root.string(), "read it", error.value());
  if (!Exists(root / kListName)) return refuse(root, "it holds files that Daybook did not write");
  ASSIGN_OR_RETURN(const std::string list, ReadFile(root / kListName));
  const std::vector<std::string> lines =
      absl::StrSplit(list, absl::ByAnyChar("\r\n"), absl::SkipEmpty());
  if (lines.empty() || lines[0] != kListHeader || !std::ranges::all_of(lines, StaysInside)) {
    return refuse(root / kListName, "damaged, or from a newer Daybook");
  }
  return Paths(lines.begin() + 1, lines.end());
}

absl::Status WriteList(const Path& root, const Paths& paths) {
  return ReplaceFile(root / kListName,
                     absl::StrCat(kListHeader, "\n", absl::StrJoin(paths, "\n"), "\n"));
}

absl::StatusOr<Descriptor> LockOutput(const Path& root) {
  Descriptor folder(open(root.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder.valid() && flock(folder.get(), LOCK_EX | LOCK_NB) == 0) return folder;
  if (errno != EWOULDBLOCK) return SystemError(root.string(), "lock it", errno);
  return Failure(root.string(), ": another build is writing here; wait until it has ended");
}

// Through a link, a write or a removal would reach outside the folder.
absl::Status RefuseForeign(const Path& root, const Paths& paths, const Paths& earlier) {
  std::error_code error;
  for (const std::string& path : paths) {
    for (Path part = path; !part.empty(); part = part.parent_path()) {
      if (!fs::is_symlink(root / part, error)) continue;
      return UsageError((root / part).string(),
                        ": a link where the site has its own files; remove it");
    }
    if (!earlier.contains(path) && Exists(root / path)) {
      return UsageError((root / path).string(), ": the site needs this name, but did not write ",
                        "the file; move it away");
    }
  }
  return absl::OkStatus();
}

absl::Status RemoveWithEmptyFolders(const Path& root, const std::string& path) {
  std::error_code error;
  fs::remove(root / path, error);
  if (error) return SystemError((root / path).string(), "remove it", error.value());
  Path parent = Path(path).parent_path();
  while (!parent.empty() && fs::remove(root / parent, error)) parent = parent.parent_path();
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckSiteFolder(const Path& root, absl::string_view flag) {
  return ReadList(root, flag).status();
}

absl::StatusOr<std::unique_ptr<SiteFolder>> SiteFolder::Begin(const Path& root,
                                                              absl::string_view flag) {
  RETURN_IF_ERROR(MakeFolder(root));
  ASSIGN_OR_RETURN(Descriptor lock, LockOutput(root));
  ASSIGN_OR_RETURN(Paths earlier, ReadList(root, flag));
  // Without a list, the next build would take the drafts for someone else's.
  if (earlier.empty()) RETURN_IF_ERROR(WriteList(root, earlier));
  RemoveAll(root / kDraftsName).IgnoreError();
  RETURN_IF_ERROR(MakeFolder(root / kDraftsName, 0700));
  return std::unique_ptr<SiteFolder>(new SiteFolder(root, std::move(lock), std::move(earlier)));
}

SiteFolder::SiteFolder(Path root, Descriptor lock, Paths earlier)
    : root_(std::move(root)), lock_(std::move(lock)), earlier_(std::move(earlier)) {}

SiteFolder::~SiteFolder() { RemoveAll(root_ / kDraftsName).IgnoreError(); }

// A file that has not changed keeps its date, and so its place in caches.
void SiteFolder::Add(const std::string& path, const absl::StatusOr<std::string>& bytes) {
  status_.Update(At(path, bytes.status()));
  if (!status_.ok()) return;
  current_.insert(path);
  const bool replaces = earlier_.contains(path) && Exists(root_ / path);
  if (replaces && !drafts_.contains(path) && ReadFile(root_ / path, bytes->size() + 1) == bytes) {
    return;
  }
  const Draft draft{root_ / kDraftsName / std::to_string(drafts_.size()), replaces};
  status_ = WriteFile(drafts_.try_emplace(path, draft).first->second.file, *bytes);
}

absl::Status SiteFolder::Finish() {
  RETURN_IF_ERROR(status_);
  Paths all = earlier_;
  all.insert(current_.begin(), current_.end());
  RETURN_IF_ERROR(RefuseForeign(root_, all, earlier_));

  // Listed before they are placed, so that the next build knows them if this one is cut short.
  RETURN_IF_ERROR(WriteList(root_, all));
  RETURN_IF_ERROR(PlaceDrafts());
  for (const std::string& path : earlier_) {
    if (!current_.contains(path)) RETURN_IF_ERROR(RemoveWithEmptyFolders(root_, path));
  }
  return WriteList(root_, current_);
}

// New files go first, since a file that is replaced may link to them. Among the new ones, and among
// the replaced ones, the front page goes last.
absl::Status SiteFolder::PlaceDrafts() const {
  std::multimap<std::pair<bool, bool>, std::pair<Path, Path>> moves;
  for (const auto& [path, draft] : drafts_) {
    const Path parent = (root_ / path).parent_path();
    RETURN_IF_ERROR(MakeFolder(parent));
    if (access(parent.c_str(), W_OK) != 0) return SystemError(parent.string(), "write it", errno);
    moves.emplace(std::pair(draft.replaces, path == "index.html"),
                  std::pair(draft.file, root_ / path));
  }
  // Otherwise a power cut could leave empty files in place of good ones.
  if (!earlier_.empty() && !moves.empty() && syncfs(lock_.get()) != 0) {
    return SystemError(root_.string(), "write it to the disk", errno);
  }
  for (const auto& [rank, move] : moves) {
    std::error_code error;
    fs::rename(move.first, move.second, error);
    if (error) return SystemError(move.second.string(), "write it", error.value());
  }
  return absl::OkStatus();
}

}  // namespace daybook::site
