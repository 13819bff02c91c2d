// How many servers or cards reported, and how many should have. A sum over them does not show that
// one has fallen silent; this does.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include "common/base/calendar.h"
#include "services/ingest/prometheus/client.h"

namespace daybook::ingest {

// The highest of `counts`, which are `step` apart, that was reached for longer than `longest_gap`.
// A shorter peak is one series taking over from another.
double UsualCount(absl::Span<const Sample> counts, int64_t step, int64_t longest_gap);

// It compares numbers and not names, so that a server that is renamed or fails over is no loss.
class Turnout {
 public:
  // Gives the counts from `first` to `last`, at each `step`.
  using Count =
      std::function<absl::StatusOr<std::vector<Sample>>(Instant first, Instant last, int64_t step)>;

  Turnout(Calendar calendar, int64_t step, int64_t longest_gap, Count count)
      : calendar_(std::move(calendar)),
        step_(step),
        longest_gap_(longest_gap),
        count_(std::move(count)) {}

  // The usual count of the day, or of one of the seven before it if that is more.
  absl::StatusOr<double> Expected(Date date);
  // The share of those that reported, over the day. It is 1 where none is expected.
  absl::StatusOr<double> Share(Date date);

 private:
  Calendar calendar_;
  int64_t step_;
  int64_t longest_gap_;
  Count count_;
  std::map<Date, std::vector<Sample>> counts_;
};

// Of the servers that have series of `selector`. A series without `instance` counts as one server.
Turnout TurnoutOfServers(Prometheus& prometheus, const Calendar& calendar,
                         const std::string& selector);

}  // namespace daybook::ingest
