// What `daybook doctor` finds out about Slurm.
#pragma once

#include <vector>

#include "common/base/calendar.h"
#include "common/base/reporter.h"
#include "common/config/config.h"
#include "daybook/v1/common.pb.h"

namespace daybook::ingest {

// Tries each command, and looks for the faults that none of them reports. It changes nothing.
// `reporter` is only asked whether to stop.
std::vector<v1::Finding> CheckSlurm(const Config& config, Instant now, const Reporter& reporter);

}  // namespace daybook::ingest
