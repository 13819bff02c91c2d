#include "services/publish/local/git_lock.h"

#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <string>
#include <system_error>
#include <thread>

#include "common/base/status.h"

namespace daybook::publish {
namespace {

constexpr char kLockTarget[] = "held-by-daybook-publish";
constexpr int kLockTries = 40;
constexpr std::chrono::milliseconds kLockPause(50);

std::string LockOf(const Path& file) { return file.string() + ".lock"; }

}  // namespace

absl::StatusOr<GitLock> GitLock::Take(const Path& file) {
  RETURN_IF_ERROR(MakeFolder(file.parent_path()));
  for (int tries = 0; tries < kLockTries; ++tries) {
    if (symlink(kLockTarget, LockOf(file).c_str()) == 0) return GitLock(file);
    if (errno != EEXIST) return SystemError(LockOf(file), "make", errno);
    std::this_thread::sleep_for(kLockPause);
  }
  return Failure(LockOf(file), " is held by another git command; let that end or, if none is ",
                 "running, remove the file");
}

void GitLock::ClearStale(const Path& file) {
  std::error_code error;
  if (std::filesystem::read_symlink(LockOf(file), error) == kLockTarget) {
    unlink(LockOf(file).c_str());
  }
}

GitLock::~GitLock() {
  if (!file_.empty()) ClearStale(file_);
}

absl::Status MoveIntoPlace(const Path& staged, const Path& file) {
  RETURN_IF_ERROR(MakeFolder(file.parent_path()));
  if (std::rename(staged.c_str(), file.c_str()) == 0) return absl::OkStatus();
  if (errno != EXDEV) return SystemError(file.string(), "replace", errno);
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(staged));
  return ReplaceFile(file, bytes);
}

}  // namespace daybook::publish
