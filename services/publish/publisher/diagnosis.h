// Publish's part of `daybook doctor`.
#pragma once

#include <vector>

#include "common/base/reporter.h"
#include "daybook/v1/common.pb.h"
#include "services/publish/publisher/publisher.h"

namespace daybook::publish {

// Tries the credential, reading, the right to write, and whether the newest release would be
// accepted. It changes nothing, so it cannot see what only a hook of the server would refuse.
std::vector<v1::Finding> Diagnose(const PublishSettings& settings, Reporter& reporter);

}  // namespace daybook::publish
