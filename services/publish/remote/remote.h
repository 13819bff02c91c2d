// A repository on a server, worked on through a bare mirror that may be deleted at any time.
#pragma once

#include <memory>

#include <absl/status/statusor.h>

#include "common/base/files.h"
#include "common/base/reporter.h"
#include "services/publish/git/destination.h"
#include "services/publish/remote/link.h"

namespace daybook::publish {

// Keeps the mirror in `work`, and shuts out other runs while the result lives. With `read_only` it
// leaves `work` as it is, and Advance must not be called.
absl::StatusOr<std::unique_ptr<Destination>> OpenRemote(RemoteSettings settings, const Path& work,
                                                        bool read_only, Reporter& reporter);

}  // namespace daybook::publish
