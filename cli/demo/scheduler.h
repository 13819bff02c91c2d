// Plays the demo's jobs through a queue, so that their waits follow the load.
#pragma once

#include <vector>

#include "cli/demo/demand.h"
#include "cli/demo/scenario.h"

namespace daybook::cli::demo {

// Sets each job's start, end and state as they stand at the scenario's `now`.
void Schedule(const Scenario& scenario, std::vector<DemoJob>& jobs);

}  // namespace daybook::cli::demo
