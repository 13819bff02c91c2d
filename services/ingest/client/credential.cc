#include "services/ingest/client/credential.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "common/base/encoding.h"
#include "common/base/status.h"

namespace daybook::ingest {

absl::StatusOr<std::string> ReadCredential(const std::string& path, absl::string_view key) {
  const absl::StatusOr<std::string> file = ReadTextFile(path, size_t{64} << 10);
  if (!file.ok()) return Failure(file.status().message(), "; check ", key);
  absl::string_view line = *file;
  line = line.substr(0, line.find_last_not_of("\r\n") + 1);
  if (line.empty() || std::ranges::any_of(line, absl::ascii_iscntrl)) {
    return Failure(path, " is not one line of text; put only the credential in ", key);
  }
  return std::string(line);
}

}  // namespace daybook::ingest
