// What the daily figures need from Slurm, for ingest to run and for people to type. No command
// changes anything, or asks for a job's name or for the reason of an outage.
#pragma once

#include <string>

#include <absl/strings/string_view.h>

#include "common/base/calendar.h"
#include "joblog/commands/runner.h"

namespace daybook {

// A span of time, with its edges spelled as Slurm's commands take them.
struct SlurmSpan {
  // Unlike local times, these mean one instant each.
  static SlurmSpan Between(Instant from, Instant to);

  std::string from;
  std::string to;
};

// The jobs that waited or ran, under a header. `more_columns` starts with a comma.
SlurmCommand JobsCommand(const SlurmSpan& span, bool cpu_time, absl::string_view more_columns);
SlurmCommand UsageCommand(const SlurmSpan& span);
SlurmCommand NodesCommand();
// The local cluster's.
SlurmCommand EventsCommand(const SlurmSpan& span);
// These two answer for every cluster of the database.
SlurmCommand ReservationsCommand(const SlurmSpan& span);
SlurmCommand AccountsCommand();

// Lines for a shell that fill the folder `dump` with the days from `since` up to `until`.
std::string DumpCommands(absl::string_view zone, Date since, Date until);

}  // namespace daybook
