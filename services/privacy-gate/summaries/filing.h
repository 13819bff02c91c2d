// Job summaries leave through the gate, to their owners' folders and never to the outbox.
#pragma once

#include <functional>

#include <absl/status/status.h>

#include "common/base/files.h"
#include "common/base/reporter.h"
#include "common/config/config.h"
#include "daybook/v1/common.pb.h"
#include "daybook/v1/readings.pb.h"
#include "daybook/v1/summary.pb.h"

namespace daybook::gate {

using TakeSummaries = std::function<absl::Status(const v1::SummarizeJobsResponse&)>;
// Gives each message of the answer to the second argument.
using AskForSummaries =
    std::function<absl::Status(const v1::SummarizeJobsRequest&, const TakeSummaries&)>;

// Files the summaries of the window's days, and deletes those past their retention. A fault gives
// a warning and a state, since the release does not depend on them. A dry run checks the folder.
v1::SourceState FileJobSummaries(const Config& config, const Path& outbox, const v1::Window& window,
                                 const v1::CollectOptions& options, const AskForSummaries& ask,
                                 Reporter& reporter);

// For `daybook doctor`. It changes nothing.
v1::Finding CheckJobSummaries(const Config& config, const Path& outbox);

}  // namespace daybook::gate
