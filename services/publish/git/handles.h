// libgit2's handles, ids and errors as C++ values.
#pragma once

#include <string>
#include <utility>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>
#include <git2.h>

namespace daybook::publish {

template <typename Type, void (*Free)(Type*)>
class Handle {
 public:
  Handle() = default;
  Handle(Handle&& other) noexcept : pointer_(std::exchange(other.pointer_, nullptr)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(pointer_, other.pointer_);
    return *this;
  }
  ~Handle() {
    if (pointer_ != nullptr) Free(pointer_);
  }

  Type* get() const { return pointer_; }
  // For the call that fills an empty handle.
  Type** out() { return &pointer_; }

 private:
  Type* pointer_ = nullptr;
};

using BlobHandle = Handle<git_blob, git_blob_free>;
using CommitHandle = Handle<git_commit, git_commit_free>;
using EntryHandle = Handle<git_tree_entry, git_tree_entry_free>;
using IndexHandle = Handle<git_index, git_index_free>;
using ReferenceHandle = Handle<git_reference, git_reference_free>;
using RemoteHandle = Handle<git_remote, git_remote_free>;
using RepositoryHandle = Handle<git_repository, git_repository_free>;
using SignatureHandle = Handle<git_signature, git_signature_free>;
using TreeHandle = Handle<git_tree, git_tree_free>;

// 40 hex digits; empty for none.
using ObjectId = std::string;

ObjectId IdOf(const git_oid* id);
git_oid RawId(const ObjectId& id);

// The id that git gives a file with these bytes.
ObjectId BlobId(absl::string_view bytes);

// Call it before any other use of libgit2, which until then takes the thread-local storage of
// another library for its own. Further calls do nothing.
void StartGit();

// This thread's last error.
std::string GitError();

// OK unless `code` is negative. `action` completes "cannot ...".
absl::Status GitStatus(int code, absl::string_view action);

}  // namespace daybook::publish
