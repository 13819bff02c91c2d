// What `daybook report` shows: exact usage, with no privacy rule applied. The gate's program
// answers it from the ledger's file and never on its socket, so only the ledger's owner can ask.
#pragma once

#include <absl/status/statusor.h>

#include "common/base/files.h"
#include "common/config/config.h"
#include "daybook/v1/report.pb.h"

namespace daybook::gate {

// `state` is the ledger's folder. It changes nothing. A period without a known day is an error, and
// so is an account without usage in it.
absl::StatusOr<v1::UsageReport> AnswerReport(v1::UsageQuery query, const Config& config,
                                             const Path& state);

}  // namespace daybook::gate
