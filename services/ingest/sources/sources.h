// The sources beside Slurm: storage, Prometheus, GPU telemetry and the directory.
#pragma once

#include <vector>

#include "common/base/calendar.h"
#include "common/base/reporter.h"
#include "common/config/config.h"
#include "daybook/v1/common.pb.h"
#include "daybook/v1/readings.pb.h"

namespace daybook::ingest {

// Asks each source that is on. One that fails gives a state and a warning, never an error. Days
// without any reading are left out, so ten years fit one message.
v1::Readings ReadOtherSources(const Config& config, const v1::Window& window, Instant now,
                              Reporter& reporter);

// Tries each source, and the metrics of job summaries. It changes nothing.
std::vector<v1::Finding> CheckOtherSources(const Config& config, Instant now);

}  // namespace daybook::ingest
