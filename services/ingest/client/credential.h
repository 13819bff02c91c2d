// A source's password or token.
#pragma once

#include <string>

#include <absl/status/statusor.h>

namespace daybook::ingest {

// The one line of the file that the configuration's `key` names, without its line ending or a byte
// order mark. No error holds any of the content.
absl::StatusOr<std::string> ReadCredential(const std::string& path, absl::string_view key);

}  // namespace daybook::ingest
