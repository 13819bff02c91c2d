#include "prediction/model/model.h"

#include <algorithm>
#include <cmath>

namespace daybook::prediction {
namespace {

constexpr double kLongestEstimate = 1e9;

}  // namespace

Estimate ToSeconds(const RawQuantiles& spread, double confidence, Shifts shifts, int32_t cap) {
  const double most = cap > 0 ? cap : kLongestEstimate;
  const auto seconds = [most](double log) {
    return static_cast<int32_t>(std::lround(std::clamp(std::expm1(log), 0.0, most)));
  };
  const int32_t likely = seconds(spread.middle);
  return {std::min(likely, seconds(spread.At(1 - confidence) + shifts.lower)), likely,
          std::max(likely, seconds(spread.At(confidence) + shifts.upper))};
}

Estimate WaitInSeconds(const RawQuantiles& spread, double confidence, Shifts shifts,
                       Backlog own_backlog) {
  Estimate wait = ToSeconds(spread, confidence, shifts);
  const auto seconds = [](double span) -> int32_t { return std::min(span, kLongestEstimate); };
  wait.likely = std::max(wait.likely, seconds(own_backlog.likely));
  wait.upper = std::max({wait.upper, wait.likely, seconds(own_backlog.at_worst)});
  return wait;
}

const Figures* FindFigures(const std::vector<Figures>& figures, absl::string_view name) {
  const auto found = std::find_if(figures.begin(), figures.end(),
                                  [name](const Figures& each) { return each.name == name; });
  return found == figures.end() ? nullptr : &*found;
}

void PredictQueued(const Forest& queued, const Situation& situation, QueuedJob& job) {
  if (queued.empty()) return;
  const Estimate runtime = ToSeconds(Evaluate(queued, kForQueued, DescribeRequest(situation)),
                                     kLevels.back(), {}, job.request.limit_seconds);
  job.likely_runtime = runtime.likely;
  job.long_runtime = std::max(1, runtime.upper);
}

}  // namespace daybook::prediction
