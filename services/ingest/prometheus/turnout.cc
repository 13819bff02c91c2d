#include "services/ingest/prometheus/turnout.h"

#include <algorithm>

#include "common/base/status.h"
#include "services/ingest/prometheus/promql.h"

namespace daybook::ingest {
namespace {

// What has been silent for longer is taken to be retired. With the week that each night reads
// again, this stays within the 15 days that Prometheus keeps by default.
constexpr int kDaysRemembered = 7;
constexpr int64_t kSecondsBetweenCounts = 300;

}  // namespace

double UsualCount(absl::Span<const Sample> counts, int64_t step, int64_t longest_gap) {
  std::vector<double> values;
  values.reserve(counts.size());
  for (const Sample count : counts) values.push_back(count.value);
  const int64_t passing = longest_gap / step + 1;
  if (passing >= std::ssize(values)) return 0;
  std::nth_element(values.begin(), values.begin() + passing, values.end(), std::greater<>());
  return values[passing];
}

absl::StatusOr<double> Turnout::Expected(Date date) {
  double most = 0;
  for (Date day = date - kDaysRemembered; day <= date; ++day) {
    if (!counts_.contains(day)) {
      ASSIGN_OR_RETURN(counts_[day],
                       count_(calendar_.Start(day) + step_, calendar_.Start(day + 1), step_));
    }
    most = std::max(most, UsualCount(counts_.at(day), step_, longest_gap_));
  }
  return most;
}

absl::StatusOr<double> Turnout::Share(Date date) {
  ASSIGN_OR_RETURN(const double expected, Expected(date));
  if (expected == 0) return 1.0;
  double reported = 0;
  for (const Sample count : counts_.at(date)) reported += std::min(count.value, expected);
  const int64_t steps = calendar_.Length(date) / step_;
  return reported / (expected * static_cast<double>(steps));
}

Turnout TurnoutOfServers(Prometheus& prometheus, const Calendar& calendar,
                         const std::string& selector) {
  const int64_t gap = prometheus.config().longest_gap;
  const auto lately = [&](absl::string_view instances) {
    return absl::StrCat("last_over_time(", Narrowed(selector, "instance", instances), "[", gap,
                        "s])");
  };
  const std::string query =
      absl::StrCat("count(count by (instance) (", lately(".+"), ") or ", lately(""), ")");
  const auto count = [&prometheus, query](Instant first, Instant last,
                                          int64_t step) -> absl::StatusOr<std::vector<Sample>> {
    ASSIGN_OR_RETURN(std::vector<TimeSeries> all, prometheus.Evaluate(query, first, last, step));
    if (all.empty()) return std::vector<Sample>();
    return std::move(all.front().samples);
  };
  return {calendar, kSecondsBetweenCounts, gap, count};
}

}  // namespace daybook::ingest
