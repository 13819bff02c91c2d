#include "services/publish/local/checkout.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <set>

#include "common/base/status.h"
#include "common/base/text.h"
#include "format/release/listing.h"
#include "services/publish/local/git_lock.h"

namespace daybook::publish {
namespace {

absl::Status Uncommitted(const std::string& path) {
  return Failure(Quoted(path), " has uncommitted changes, which publishing would overwrite; keep ",
                 "them with `git stash --include-untracked`, or drop them, and publish again");
}

absl::Status RequirePlainFolders(const Path& root, const std::set<std::string>& paths) {
  std::set<Path> folders;
  for (const std::string& path : paths) {
    for (Path folder = Path(path).parent_path(); !folder.empty(); folder = folder.parent_path()) {
      if (!folders.insert(folder).second) break;
    }
  }
  for (const Path& folder : folders) {
    struct stat status {};
    if (lstat((root / folder).c_str(), &status) != 0) continue;
    if (!S_ISDIR(status.st_mode)) {
      return Failure(Quoted(folder.string()),
                     " is not a plain folder; move it away, and publish again");
    }
    if (access((root / folder).c_str(), W_OK) != 0) {
      return SystemError(folder.string(), "write", errno);
    }
  }
  return absl::OkStatus();
}

bool UntouchedSince(const git_index_entry* entry, const Path& file) {
  struct stat status {};
  return entry != nullptr && lstat(file.c_str(), &status) == 0 &&
         entry->file_size == status.st_size && entry->mtime.seconds == status.st_mtim.tv_sec &&
         entry->mtime.nanoseconds == status.st_mtim.tv_nsec;
}

// The blob that `git add` would make of the file, whatever its line ends. Empty for a missing one.
absl::StatusOr<ObjectId> IdOnDisk(git_repository* repository, const Path& root,
                                  const std::string& path) {
  const absl::Status plain = ReadPublishedFile(root / path).status();
  if (absl::IsNotFound(plain)) return ObjectId();
  if (!plain.ok()) {
    return Failure(Quoted(path), " ", plain.message(), "; move it away, and publish again");
  }
  git_oid id;
  RETURN_IF_ERROR(
      GitStatus(git_repository_hashfile(&id, repository, path.c_str(), GIT_OBJECT_BLOB, nullptr),
                absl::StrCat("read ", path)));
  return IdOf(&id);
}

absl::Status AddToIndex(git_index* index, const Path& root, const std::string& path,
                        const ObjectId& id) {
  struct stat status {};
  if (lstat((root / path).c_str(), &status) != 0) return SystemError(path, "read", errno);
  const auto time_of = [](const timespec& time) {
    return git_index_time{static_cast<int32_t>(time.tv_sec), static_cast<uint32_t>(time.tv_nsec)};
  };
  git_index_entry entry{};
  entry.ctime = time_of(status.st_ctim);
  entry.mtime = time_of(status.st_mtim);
  entry.dev = status.st_dev;
  entry.ino = status.st_ino;
  entry.mode = GIT_FILEMODE_BLOB;
  entry.uid = status.st_uid;
  entry.gid = status.st_gid;
  entry.file_size = status.st_size;
  entry.id = RawId(id);
  entry.path = path.c_str();
  return GitStatus(git_index_add(index, &entry), "update the index");
}

}  // namespace

absl::StatusOr<CheckoutUpdate> CheckoutUpdate::Plan(git_repository* repository,
                                                    const std::vector<FileIds>& committed,
                                                    const Content& content, Reporter& reporter) {
  CheckoutUpdate update(git_repository_workdir(repository),
                        Path(git_repository_path(repository)) / "index");
  IndexHandle index;
  RETURN_IF_ERROR(GitStatus(git_index_open(index.out(), update.index_.c_str()), "read the index"));
  std::set<std::string> paths;
  for (const auto& file : content.files) paths.insert(file.first);
  for (const FileIds& files : committed) {
    for (const auto& file : files) paths.insert(file.first);
  }
  RETURN_IF_ERROR(RequirePlainFolders(update.root_, paths));

  for (const std::string& path : paths) {
    const ObjectId wanted = IdAt(content.files, path);
    const git_index_entry* entry = git_index_get_bypath(index.get(), path.c_str(), 0);
    const ObjectId indexed = entry == nullptr ? "" : IdOf(&entry->id);
    if (indexed == wanted && UntouchedSince(entry, update.root_ / path)) continue;
    ASSIGN_OR_RETURN(const ObjectId on_disk, IdOnDisk(repository, update.root_, path));
    const auto recoverable = [&](const ObjectId& id) {
      return id.empty() || id == wanted ||
             std::ranges::any_of(committed,
                                 [&](const FileIds& files) { return IdAt(files, path) == id; });
    };
    if (recoverable(indexed) && recoverable(on_disk)) {
      update.steps_.push_back({path, wanted, on_disk != wanted});
    } else if (wanted == IdAt(committed.front(), path)) {
      reporter.Warn(absl::StrCat(Quoted(path), " has uncommitted changes in the checkout, which ",
                                 "are left there and not published"));
    } else {
      return Uncommitted(path);
    }
  }
  return update;
}

absl::Status CheckoutUpdate::Stage(const Content& content, const Path& staging) const {
  for (size_t i = 0; i < steps_.size(); ++i) {
    if (!steps_[i].touch_file || steps_[i].id.empty()) continue;
    ASSIGN_OR_RETURN(const std::string bytes, content.read(steps_[i].path));
    RETURN_IF_ERROR(WriteFile(staging / absl::StrCat(i), bytes));
    RETURN_IF_ERROR(Sync(staging / absl::StrCat(i)));
  }
  return absl::OkStatus();
}

absl::Status CheckoutUpdate::Apply(const Path& staging) const {
  if (steps_.empty()) return absl::OkStatus();
  std::set<Path> folders;
  for (size_t i = 0; i < steps_.size(); ++i) {
    if (!steps_[i].touch_file) continue;
    const Path file = root_ / steps_[i].path;
    if (!steps_[i].id.empty()) {
      RETURN_IF_ERROR(MoveIntoPlace(staging / absl::StrCat(i), file));
    } else if (unlink(file.c_str()) != 0) {
      return SystemError(file.string(), "remove", errno);
    }
    folders.insert(file.parent_path());
  }
  for (const Path& folder : folders) RETURN_IF_ERROR(Sync(folder));
  return WriteIndex(staging);
}

// libgit2 writes a copy, since on the index itself it would take a lock that a kill leaves behind.
absl::Status CheckoutUpdate::WriteIndex(const Path& staging) const {
  const Path copy = staging / "index";
  if (Exists(index_)) {
    ASSIGN_OR_RETURN(const std::string bytes, ReadFile(index_));
    RETURN_IF_ERROR(WriteFile(copy, bytes));
  }
  IndexHandle index;
  RETURN_IF_ERROR(GitStatus(git_index_open(index.out(), copy.c_str()), "read the index"));
  for (const Step& step : steps_) {
    if (step.id.empty()) {
      git_index_remove(index.get(), step.path.c_str(), 0);
    } else {
      RETURN_IF_ERROR(AddToIndex(index.get(), root_, step.path, step.id));
    }
  }
  RETURN_IF_ERROR(GitStatus(git_index_write(index.get()), "write the index"));
  RETURN_IF_ERROR(Sync(copy));
  return MoveIntoPlace(copy, index_);
}

}  // namespace daybook::publish
