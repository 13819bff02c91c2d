// A day's waits: exact percentiles, and a histogram that months and years can merge.
#pragma once

#include <cstdint>
#include <vector>

#include "daybook/v1/day.pb.h"

namespace daybook::aggregate {

v1::Waits SummariseWaits(const std::vector<uint32_t>& seconds);

}  // namespace daybook::aggregate
