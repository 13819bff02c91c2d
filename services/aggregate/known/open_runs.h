// The runs that go on past the end of a dump, which may have been made long ago.
#pragma once

#include "services/aggregate/known/known_days.h"

namespace daybook::aggregate {

// Tells from the rest of the dump for how long each such run has been going, so that a runaway is
// seen as one. Where later days are known without it, it ends where its part of the dump does.
void LimitOpenRuns(const KnownDays& known, const Settings& settings, const DayIndex& days,
                   RowTable& table);

// sacct adds up only the steps in the period asked for. So a run that may have ended after that
// period has no CPU time that can be trusted.
void ForgetPartialCpuTime(const KnownDays& known, const Settings& settings, RowTable& table);

}  // namespace daybook::aggregate
