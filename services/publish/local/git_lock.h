// Git's locks, taken so that a kill leaves none that needs a hand.
#pragma once

#include <utility>

#include <absl/status/statusor.h>

#include "common/base/files.h"

namespace daybook::publish {

// Git locks FILE by making FILE.lock. Ours is a symbolic link with a target of our own, which git
// respects like any other, and which the next run can tell from the lock of a living git command.
// The caller must have shut out other runs of Daybook.
class GitLock {
 public:
  // Waits a moment for another program's lock, and never removes it.
  static absl::StatusOr<GitLock> Take(const Path& file);
  // Removes the lock on `file` if a killed run left it.
  static void ClearStale(const Path& file);

  GitLock(GitLock&& other) noexcept : file_(std::exchange(other.file_, {})) {}
  GitLock& operator=(GitLock&&) = delete;
  ~GitLock();

 private:
  explicit GitLock(Path file) : file_(std::move(file)) {}
  Path file_;
};

// Puts `staged` in place of `file`, whose folder it makes if need be.
absl::Status MoveIntoPlace(const Path& staged, const Path& file);

}  // namespace daybook::publish
