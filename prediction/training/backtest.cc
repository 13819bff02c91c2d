#include "prediction/training/backtest.h"

#include <algorithm>
#include <cmath>

#include <absl/types/span.h>

#include "common/base/status.h"
#include "common/base/text.h"
#include "prediction/training/baselines.h"
#include "prediction/training/calibration.h"
#include "prediction/training/replay.h"

namespace daybook::prediction {
namespace {

class ScoreSum {
 public:
  explicit ScoreSum(double confidence) : confidence_(confidence) {}

  void AddPoint(double actual, double predicted) {
    ++jobs_;
    error_ += std::abs(actual - predicted);
  }
  // `reachable` is as much of `actual` as a bound answers for.
  void Add(double actual, double reachable, const Estimate& estimate) {
    AddPoint(actual, estimate.likely);
    has_bounds_ = true;
    bound_loss_ += PinballLoss(actual, estimate.upper, confidence_);
    upper_held_ += reachable <= estimate.upper ? 1 : 0;
    lower_held_ += actual >= estimate.lower ? 1 : 0;
  }
  Score Mean() const {
    if (jobs_ == 0) return {};
    if (!has_bounds_) return {error_ / jobs_, error_ / jobs_ / 2};
    return {error_ / jobs_, error_ / jobs_ / 2, bound_loss_ / jobs_, upper_held_ / jobs_,
            lower_held_ / jobs_};
  }

 private:
  double confidence_;
  bool has_bounds_ = false;
  double jobs_ = 0;
  double error_ = 0;
  double bound_loss_ = 0;
  double upper_held_ = 0;
  double lower_held_ = 0;
};

// Every method's prediction for every job.
struct Contestants {
  double confidence = 0;
  Calibrated plain;
  Calibrated tandem;
  Calibrated wait;
  Calibrated runtime;
  std::vector<Estimate> rolling;
  std::vector<int32_t> last_two;
};

Slice ScoreSlice(const JobHistory& history, const Contestants& all,
                 absl::Span<const uint32_t> jobs) {
  const auto score_wait = [&](const std::vector<Estimate>& estimates) {
    ScoreSum sum(all.confidence);
    for (const uint32_t index : jobs) {
      const double wait = history.jobs[index].start - history.jobs[index].submit;
      sum.Add(wait, wait, estimates[index]);
    }
    return sum.Mean();
  };
  ScoreSum runtime(all.confidence);
  ScoreSum last_two(all.confidence);
  ScoreSum request(all.confidence);
  for (const uint32_t index : jobs) {
    const double ran = history.jobs[index].end - history.jobs[index].start;
    const double limit = history.jobs[index].request.limit_seconds;
    runtime.Add(ran, limit > 0 ? std::min(ran, limit) : ran, all.runtime.estimates[index]);
    last_two.AddPoint(ran, all.last_two[index]);
    if (limit > 0) request.AddPoint(ran, limit);
  }
  return {.jobs = static_cast<int64_t>(jobs.size()),
          .wait = score_wait(all.wait.estimates),
          .wait_plain = score_wait(all.plain.estimates),
          .wait_tandem = score_wait(all.tandem.estimates),
          .wait_rolling = score_wait(all.rolling),
          .runtime = runtime.Mean(),
          .runtime_last_two = last_two.Mean(),
          .runtime_request = request.Mean()};
}

int32_t LargeFrom(const JobHistory& history, absl::Span<const uint32_t> earlier) {
  std::vector<int32_t> sizes;
  for (const uint32_t index : earlier) sizes.push_back(history.jobs[index].request.size());
  std::sort(sizes.begin(), sizes.end());
  return sizes[sizes.size() * 9 / 10];
}

double TandemShare(const Replay& replay, const std::vector<bool>& tandem_nights,
                   absl::Span<const uint32_t> jobs) {
  double chosen = 0;
  size_t night = 0;
  for (const uint32_t index : jobs) {
    while (night + 1 < replay.nights.size() && replay.nights[night + 1].first_job <= index) ++night;
    chosen += tandem_nights[night] ? 1 : 0;
  }
  return chosen / jobs.size();
}

// The first runs that came to an end, less those that lack a size while others have one.
std::vector<uint32_t> ScorableJobs(const JobHistory& history) {
  const bool sized = std::any_of(history.jobs.begin(), history.jobs.end(),
                                 [](const HistoryJob& job) { return job.request.has_size(); });
  std::vector<uint32_t> scorable;
  for (uint32_t index = 0; index < history.jobs.size(); ++index) {
    const HistoryJob& job = history.jobs[index];
    if (job.finished() && !job.ran_before && job.request.has_size() == sized)
      scorable.push_back(index);
  }
  return scorable;
}

void ScoreSlices(const JobHistory& history, const Contestants& all,
                 absl::Span<const uint32_t> scored, Backtest& result) {
  result.overall = ScoreSlice(history, all, scored);
  for (size_t tenth = 0; tenth < 10; ++tenth) {
    const size_t from = scored.size() * tenth / 10;
    const size_t to = scored.size() * (tenth + 1) / 10;
    result.tenths.push_back(ScoreSlice(history, all, scored.subspan(from, to - from)));
  }
  std::vector<uint32_t> large;
  for (const uint32_t index : scored) {
    if (history.jobs[index].request.size() >= result.large_from) large.push_back(index);
  }
  result.large = ScoreSlice(history, all, large);
}

}  // namespace

absl::StatusOr<Backtest> RunBacktest(const JobHistory& history, const Calendar& calendar,
                                     double confidence, Reporter& reporter) {
  const std::vector<uint32_t> finished = ScorableJobs(history);
  ASSIGN_OR_RETURN(const Replay replay, ReplayHistory(history, calendar, {.waived_at_first = true},
                                                      std::nullopt, reporter));
  const size_t cut = finished.size() * 7 / 10;
  const auto first =
      std::lower_bound(finished.begin() + cut, finished.end(), replay.first_predicted);
  const std::vector<uint32_t> scored(first, finished.end());
  if (scored.empty()) {
    return Failure("too little history: ", Counted(finished.size(), "job"),
                   " with a wait and a runtime. The first model is fitted at the midnight "
                   "after ",
                   kFewestJobsToTrain,
                   " have ended, and predicts those that follow; give a "
                   "longer log");
  }

  const std::vector<bool> tandem_nights = TandemNights(history, replay);
  Contestants all{.confidence = confidence,
                  .plain = Calibrate(history, replay, Target::kWait, confidence),
                  .tandem = Calibrate(history, replay, Target::kTandemWait, confidence),
                  .runtime = Calibrate(history, replay, Target::kRuntime, confidence),
                  .rolling = RollingWaits(history, confidence),
                  .last_two = LastTwoRuntimes(history)};
  all.wait = ChooseWaits(replay, tandem_nights, all.plain, all.tandem);
  const Calibrated ninety =
      ChooseWaits(replay, tandem_nights, Calibrate(history, replay, Target::kWait, 0.9),
                  Calibrate(history, replay, Target::kTandemWait, 0.9));

  Backtest result{.confidence = confidence,
                  .fits = replay.fits,
                  .finished_jobs = static_cast<int64_t>(finished.size()),
                  .too_early = first - (finished.begin() + cut),
                  .tandem_share = TandemShare(replay, tandem_nights, scored),
                  .large_from = LargeFrom(history, absl::MakeSpan(finished).first(cut))};
  ScoreSlices(history, all, scored, result);
  for (const uint32_t index : scored) {
    result.jobs.push_back({index, all.wait.estimates[index], ninety.estimates[index].upper,
                           all.runtime.estimates[index]});
  }
  return result;
}

}  // namespace daybook::prediction
