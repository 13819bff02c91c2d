// Brings the published files of a working tree, and their entries in the index, to a new commit.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>

#include "common/base/files.h"
#include "common/base/reporter.h"
#include "services/publish/git/objects.h"

namespace daybook::publish {

// Unlike libgit2's checkout, it replaces each file by a rename, and can finish one that was killed
// half-way. Call Plan, then Stage, then move the branch, then Apply, all under the index's lock.
class CheckoutUpdate {
 public:
  // `committed` holds the files of the branch's head, then those of each commit that an unfinished
  // checkout was leaving. Fails if going on would overwrite anything else. It changes nothing.
  static absl::StatusOr<CheckoutUpdate> Plan(git_repository* repository,
                                             const std::vector<FileIds>& committed,
                                             const Content& content, Reporter& reporter);

  // Writes the new files into the empty folder `staging`, so that a full disk shows in time.
  absl::Status Stage(const Content& content, const Path& staging) const;
  absl::Status Apply(const Path& staging) const;

 private:
  struct Step {
    std::string path;
    // Empty to remove it.
    ObjectId id;
    // False when the index alone is behind.
    bool touch_file = false;
  };

  CheckoutUpdate(Path root, Path index) : root_(std::move(root)), index_(std::move(index)) {}
  absl::Status WriteIndex(const Path& staging) const;

  Path root_;
  Path index_;
  std::vector<Step> steps_;
};

}  // namespace daybook::publish
