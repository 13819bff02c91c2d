// What anyone could predict without a model, from what had happened strictly before each
// submission. Each gives one entry for each job.
#pragma once

#include <cstdint>
#include <vector>

#include "prediction/model/model.h"
#include "prediction/training/history.h"

namespace daybook::prediction {

// Quantiles of the waits of the partition's last 500 jobs to start; zeros before the first.
std::vector<Estimate> RollingWaits(const JobHistory& history, double confidence);

// The mean runtime of the person's last two jobs to end, but no more than the limit. For somebody
// new it is the limit, or without one the mean of anybody's last two.
std::vector<int32_t> LastTwoRuntimes(const JobHistory& history);

}  // namespace daybook::prediction
