// The published files of a checkout or a release, which nobody has vouched for yet.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "common/base/files.h"

namespace daybook {

// GitHub refuses a file above 100 MiB.
inline constexpr size_t kLargestPublishedFile = size_t{96} << 20;
inline constexpr size_t kMostPublishedFiles = 5000;

struct ListedFile {
  // From the top of the tree.
  std::string path;
  bool is_link = false;
};

// The summary, and all that is under data/ but folders, in order of their paths. No link is
// followed: `data` and `_data` are listed themselves if they are not folders. An error never names
// a file.
absl::StatusOr<std::vector<ListedFile>> ListPublishedFiles(const Path& root);

// Refuses a link, a pipe and a file above the limit, without reading it. Errors do not name the
// file; a missing one is kNotFound. Lines end as WithPlainLineEnds leaves them.
absl::StatusOr<std::string> ReadPublishedFile(const Path& file);

// Undoes what git's `eol=crlf` does to a checkout. No published file has a carriage return.
std::string WithPlainLineEnds(std::string bytes);

}  // namespace daybook
