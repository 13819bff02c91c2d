#include "prediction/training/calibration.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace daybook::prediction {
namespace {

// Without limits, a shift buys its coverage with bounds of years.
constexpr double kLeastShift = -1;
constexpr double kMostLastingShift = 1.25;
constexpr double kLargestMove = 1;
constexpr double kFewestJobsADay = 100;
constexpr size_t kUsualDayNights = 30;
// A night's evidence on the tandem counts half after about two months.
constexpr double kTandemMemory = 0.99;

// A wait or a run. `to` is kNoTime while it goes on; if not `whole`, it was cut short there.
struct Stretch {
  Instant from = kNoTime;
  Instant to = kNoTime;
  bool whole = true;
};

Stretch WaitOf(const HistoryJob& job) {
  return {job.submit, job.started() ? job.start : job.end, job.started()};
}

// A run that is stopped at its limit takes some seconds to end, which no bound should answer for.
Stretch RunOf(const HistoryJob& job) {
  if (!job.started() || job.request.limit_seconds <= 0) return {job.start, job.end};
  const Instant limit = job.start + job.request.limit_seconds;
  return {job.start, job.end == kNoTime ? limit : std::min(job.end, limit)};
}

// `held` says whether the stretch was no longer than `seconds`.
std::optional<BoundVerdict> AtMost(const Stretch& stretch, int32_t seconds) {
  if (stretch.from == kNoTime) return std::nullopt;
  const Instant deadline = stretch.from + seconds;
  if (stretch.to == kNoTime || stretch.to > deadline) return BoundVerdict{deadline, false};
  return stretch.whole ? std::optional(BoundVerdict{stretch.to, true}) : std::nullopt;
}

std::optional<BoundVerdict> AtLeast(const Stretch& stretch, int32_t seconds) {
  if (stretch.from != kNoTime && seconds == 0) return BoundVerdict{stretch.from, true};
  std::optional<BoundVerdict> verdict = AtMost(stretch, seconds - 1);
  if (verdict) verdict->held = !verdict->held;
  return verdict;
}

// The first night that knows of `time`; one past the last if none does.
size_t NightAfter(const Replay& replay, Instant time) {
  return std::partition_point(replay.nights.begin(), replay.nights.end(),
                              [time](const TrainingNight& night) { return night.time <= time; }) -
         replay.nights.begin();
}

// Calls `visit` with each predicted job that was submitted between a night and the next.
template <typename Visit>
void ForJobsOfDay(const Replay& replay, size_t night, Visit visit) {
  const bool last = night + 1 == replay.nights.size();
  const size_t end = last ? replay.predictions.size() : replay.nights[night + 1].first_job;
  for (size_t job = std::max(replay.first_predicted, replay.nights[night].first_job); job < end;
       ++job) {
    visit(job);
  }
}

// One bound's shift, which widens it when positive.
class Widening {
 public:
  Widening(const Replay& replay, double confidence)
      : replay_(replay), allowed_(1 - confidence), excess_(replay.nights.size() + 1) {}

  void Add(const std::optional<BoundVerdict>& verdict) {
    if (verdict) excess_[NightAfter(replay_, verdict->time)] += (verdict->held ? 0 : 1) - allowed_;
  }

  double Move(size_t night) {
    const size_t days = std::min(night, kUsualDayNights);
    const double jobs = replay_.nights[night].first_job - replay_.nights[night - days].first_job;
    const double usual_day = std::max(kFewestJobsADay, jobs / std::max<size_t>(days, 1));
    const double move =
        std::clamp(0.1 / allowed_ * excess_[night] / usual_day, -kLargestMove, kLargestMove);
    lasting_ = std::clamp(lasting_ + move, kLeastShift, kMostLastingShift);
    // Failures come in runs, so the latest day counts again, for one day only.
    return lasting_ + move;
  }

 private:
  const Replay& replay_;
  double allowed_;
  // For each night, the failures that it learns of, less those that the confidence allows.
  std::vector<double> excess_;
  double lasting_ = 0;
};

double RawLoss(const RawQuantiles& spread, Backlog own_backlog, double wait) {
  const Estimate estimate = WaitInSeconds(spread, kLevels.back(), {}, own_backlog);
  return PinballLoss(wait, estimate.likely, 0.5) +
         PinballLoss(wait, estimate.upper, kLevels.back());
}

// As a model's file holds it.
double InLeafUnits(double shift) { return std::round(shift / kLeafUnit) / (1 / kLeafUnit); }

}  // namespace

std::optional<BoundVerdict> JudgeWaitBound(const HistoryJob& job, int32_t upper) {
  return AtMost(WaitOf(job), upper);
}

Calibrated Calibrate(const JobHistory& history, const Replay& replay, Target target,
                     double confidence) {
  Calibrated result{std::vector<Estimate>(history.jobs.size())};
  Widening lower(replay, confidence);
  Widening upper(replay, confidence);
  for (size_t night = 0; night < replay.nights.size(); ++night) {
    result.shifts = {InLeafUnits(-lower.Move(night)), InLeafUnits(upper.Move(night))};
    ForJobsOfDay(replay, night, [&](size_t index) {
      const HistoryJob& job = history.jobs[index];
      const RawPrediction& raw = replay.predictions[index];
      const bool run = target == Target::kRuntime;
      const Estimate estimate =
          run ? ToSeconds(raw.runtime, confidence, result.shifts, job.request.limit_seconds)
              : WaitInSeconds(target == Target::kWait ? raw.wait : raw.tandem, confidence,
                              result.shifts, raw.own_backlog);
      const Stretch stretch = run ? RunOf(job) : WaitOf(job);
      lower.Add(AtLeast(stretch, estimate.lower));
      upper.Add(AtMost(stretch, estimate.upper));
      result.estimates[index] = estimate;
    });
  }
  return result;
}

std::vector<bool> TandemNights(const JobHistory& history, const Replay& replay) {
  std::vector<double> gains(replay.nights.size() + 1);
  for (size_t index = replay.first_predicted; index < history.jobs.size(); ++index) {
    const HistoryJob& job = history.jobs[index];
    if (!job.started()) continue;
    const RawPrediction& raw = replay.predictions[index];
    const double wait = job.start - job.submit;
    gains[NightAfter(replay, job.start)] +=
        RawLoss(raw.wait, raw.own_backlog, wait) - RawLoss(raw.tandem, raw.own_backlog, wait);
  }
  std::vector<bool> chosen;
  double gain = 0;
  for (size_t night = 0; night < replay.nights.size(); ++night) {
    gain = gain * kTandemMemory + gains[night];
    chosen.push_back(gain > 0);
  }
  return chosen;
}

Calibrated ChooseWaits(const Replay& replay, const std::vector<bool>& tandem_nights,
                       Calibrated plain, const Calibrated& tandem) {
  for (size_t night = 0; night < replay.nights.size(); ++night) {
    if (!tandem_nights[night]) continue;
    ForJobsOfDay(replay, night, [&](size_t job) { plain.estimates[job] = tandem.estimates[job]; });
    if (night + 1 == replay.nights.size()) plain.shifts = tandem.shifts;
  }
  return plain;
}

}  // namespace daybook::prediction
