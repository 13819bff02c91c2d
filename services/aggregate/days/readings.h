// Keeps the best of what the sources beside Slurm have said about a day.
#pragma once

#include "daybook/v1/readings.pb.h"

namespace daybook::aggregate {

// Monitoring forgets, so a reading that is absent, or covers less of the day, replaces nothing.
void MergeReadings(const v1::DayReadings& fresh, v1::DayReadings& kept);

}  // namespace daybook::aggregate
