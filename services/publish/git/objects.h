// Reads and writes the published files of commits. No branch or checkout is touched here.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include <absl/status/statusor.h>

#include "services/publish/git/handles.h"

namespace daybook::publish {

// From a path to its blob.
using FileIds = std::map<std::string, ObjectId>;

// Empty for a path that is not there.
ObjectId IdAt(const FileIds& files, const std::string& path);

// What data/ and the summary are to hold.
struct Content {
  FileIds files;
  // Asked only for files that change.
  std::function<absl::StatusOr<std::string>(const std::string& path)> read;
};

struct CommitText {
  std::string message;
  std::string author_name;
  std::string author_address;
  int64_t time = 0;
  int offset_minutes = 0;
};

// A view of a repository, which must outlive it. An object that cannot be read is kDataLoss.
class Objects {
 public:
  explicit Objects(git_repository* repository) : repository_(repository) {}

  // The files under data/, and the summary; none for no commit. A link or a submodule among them,
  // or in place of their folders, is an error.
  absl::StatusOr<FileIds> PublishedFiles(const ObjectId& commit) const;
  // Empty where the commit has no such path.
  absl::StatusOr<ObjectId> FileAt(const ObjectId& commit, const std::string& path) const;
  absl::StatusOr<std::string> ReadBlob(const ObjectId& blob) const;
  // Empty for a root commit, and at the edge of a shallow clone.
  absl::StatusOr<ObjectId> FirstParent(const ObjectId& commit) const;
  bool HasCommit(const ObjectId& commit) const;

  // A child of `parent`, which may be empty, that differs from it in the published files alone.
  absl::StatusOr<ObjectId> Commit(const ObjectId& parent, const Content& content,
                                  const CommitText& text) const;

 private:
  absl::StatusOr<CommitHandle> FindCommit(const ObjectId& id) const;
  absl::StatusOr<TreeHandle> TreeOf(const ObjectId& commit) const;
  absl::Status ListEntry(const git_tree_entry* entry, const std::string& path,
                         FileIds& files) const;
  absl::StatusOr<TreeHandle> WriteTree(const ObjectId& parent, const Content& content) const;

  git_repository* repository_;
};

}  // namespace daybook::publish
