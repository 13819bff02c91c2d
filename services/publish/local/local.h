// A repository on this machine, bare or with a checked-out tree. Its hooks are not run.
#pragma once

#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "common/base/files.h"
#include "common/base/reporter.h"
#include "services/publish/git/destination.h"

namespace daybook::publish {

// Makes the repository if `folder` is missing or empty, and shuts out other runs while the result
// lives. With `read_only` it does neither, and Advance must not be called.
absl::StatusOr<std::unique_ptr<Destination>> OpenLocal(const Path& folder,
                                                       const std::string& branch, bool read_only,
                                                       Reporter& reporter);

}  // namespace daybook::publish
