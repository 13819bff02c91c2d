#include "format/release/listing.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include <absl/strings/str_replace.h>

#include "common/base/status.h"
#include "common/base/text.h"
#include "format/release/paths.h"

namespace daybook {
namespace {

namespace fs = std::filesystem;

// Lists `path` unless it is missing or a folder, and tells whether it is a folder.
bool ListUnlessFolder(const Path& root, const std::string& path, std::vector<ListedFile>& files) {
  std::error_code error;
  const fs::file_type type = fs::symlink_status(root / path, error).type();
  if (type == fs::file_type::directory) return true;
  if (type != fs::file_type::not_found) files.push_back({path, type == fs::file_type::symlink});
  return false;
}

absl::Status ListDataFolder(const Path& root, std::vector<ListedFile>& files) {
  const std::string data = root / kDataFolder;
  size_t entries = 0;
  std::error_code error;
  // It follows no link.
  for (fs::recursive_directory_iterator entry(data, error), end; !error && entry != end;
       entry.increment(error)) {
    if (++entries > kMostPublishedFiles) {
      return Failure("there are more than ", Grouped(kMostPublishedFiles),
                     " files and folders, which is the limit");
    }
    ListUnlessFolder(root, kDataFolder + entry->path().string().substr(data.size()), files);
  }
  return error ? Failure("a folder cannot be listed: ", error.message()) : absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<ListedFile>> ListPublishedFiles(const Path& root) {
  std::vector<ListedFile> files;
  if (ListUnlessFolder(root, kDataFolder, files)) RETURN_IF_ERROR(ListDataFolder(root, files));
  if (ListUnlessFolder(root, Path(kSummaryPath).parent_path(), files) &&
      ListUnlessFolder(root, kSummaryPath, files)) {
    files.push_back({kSummaryPath});
  }
  std::ranges::sort(files, {}, &ListedFile::path);
  return files;
}

absl::StatusOr<std::string> ReadPublishedFile(const Path& file) {
  const Descriptor input(open(file.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  struct stat status {};
  if (!input.valid() || fstat(input.get(), &status) != 0) {
    if (errno == ENOENT) return absl::NotFoundError("is missing");
    if (errno == ELOOP) return Failure("is a symbolic link");
    return Failure("cannot be read: ", std::strerror(errno));
  }
  if (!S_ISREG(status.st_mode)) return Failure("is not a regular file");
  if (static_cast<size_t>(status.st_size) > kLargestPublishedFile) {
    return Failure("is too large: the limit is ", kLargestPublishedFile >> 20, " MiB");
  }
  std::string bytes(status.st_size, '\0');
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = read(input.get(), bytes.data() + done, bytes.size() - done);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return Failure("cannot be read: ", std::strerror(errno));
    if (count == 0) return Failure("changed while it was read");
    done += count;
  }
  return WithPlainLineEnds(std::move(bytes));
}

std::string WithPlainLineEnds(std::string bytes) {
  if (bytes.find('\r') != std::string::npos) absl::StrReplaceAll({{"\r\n", "\n"}}, &bytes);
  return bytes;
}

}  // namespace daybook
