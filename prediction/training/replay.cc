#include "prediction/training/replay.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/base/status.h"
#include "prediction/training/boosting.h"
#include "prediction/training/people.h"

namespace daybook::prediction {
namespace {

constexpr size_t kMostLessons = 30'000;

// One fit's jobs, and the span of seconds that each stands for.
using Lessons = std::vector<std::pair<uint32_t, int64_t>>;

// From 0 to 1, fixed for each job.
double Lot(uint64_t index) { return ((index + 1) * 0x9E3779B97F4A7C15ULL >> 11) * 0x1p-53; }

// Refits come further apart as history grows, until a fit no longer takes all of it.
size_t NextFitAfter(size_t jobs) {
  return jobs +
         std::max<size_t>(std::min<size_t>(jobs / 2, 1500), std::min(jobs, kMostLessons) / 10);
}

// Two forests err differently, so their mean errs less than either.
Forest MeanOf(Forest forest, const Forest& other) {
  forest.insert(forest.end(), other.begin(), other.end());
  for (Tree& tree : forest) {
    for (TreeNode& node : tree) {
      for (int32_t& value : node.values) value /= 2;
    }
  }
  return forest;
}

class Replayer {
 public:
  Replayer(const JobHistory& history, const Calendar& calendar, const Disclosure& disclosure)
      : history_(history),
        fewest_people_(disclosure.fewest_people),
        people_(fewest_people_),
        disclosure_(disclosure),
        timeline_(history, calendar, disclosure_) {
    replay_.first_predicted = history.jobs.size();
    examples_.reserve(history.jobs.size());
  }

  absl::Status RunNight(Instant now, bool last) {
    const size_t seen = examples_.size();
    if (disclosure_.waived_at_first) {
      disclosure_.fewest_people = people_.enough() ? fewest_people_ : 0;
    }
    timeline_.AdvanceTo(now);
    timeline_.RunNight();
    replay_.nights.push_back({now, seen});
    submitted_today_.clear();
    if (seen < next_fit_ && !last) return absl::OkStatus();
    if (timeline_.finished().size() < kFewestJobsToTrain) return absl::OkStatus();
    RETURN_IF_ERROR(Fit(now));
    next_fit_ = NextFitAfter(seen);
    return absl::OkStatus();
  }

  void Submit(uint32_t index) {
    const HistoryJob& job = history_.jobs[index];
    people_.Add(job.user);
    timeline_.AdvanceTo(job.submit);
    const Situation situation = timeline_.SituationOf(index);
    if (situation.cluster == nullptr) first_with_figures_ = index + 1;
    const Example& example = examples_.emplace_back(Describe(situation));
    const Forests& forests = replay_.forests;
    replay_.predictions.push_back(
        {Evaluate(forests.runtime, kForRuntime, example), Evaluate(forests.wait, kForWait, example),
         Evaluate(forests.tandem, kForTandem, example), example.own_backlog});
    // The hundredth job of somebody's day teaches less than the first.
    const int rank = job.user == 0 ? 1 : ++submitted_today_[job.user];
    novelty_.push_back(std::min(1.0, std::pow(40.0 / rank, 0.7)));
    QueuedJob queued{.request = job.request, .submit = job.submit, .user = job.user};
    PredictQueued(forests.queued, situation, queued);
    timeline_.Submit(index, queued);
  }

  Replay Finish() && {
    replay_.figures = timeline_.figures();
    return std::move(replay_);
  }

 private:
  // The newest jobs that the lot keeps. Empty if they are of too few people.
  TrainingSet Choose(Lessons lessons) const {
    std::sort(lessons.begin(), lessons.end(), std::greater<>());
    TrainingSet set;
    PeopleCount people(disclosure_.fewest_people);
    for (const auto& [index, seconds] : lessons) {
      const size_t wanted = index < first_with_figures_ ? kFewestJobsToTrain / 2 : kMostLessons;
      if (set.users.size() >= wanted && people.enough()) break;
      if (lessons.size() > 10 * kFewestJobsToTrain && Lot(index) > novelty_[index]) continue;
      set.examples.push_back(examples_[index]);
      set.outcomes.push_back(std::log1p(seconds));
      set.users.push_back(history_.jobs[index].user);
      people.Add(history_.jobs[index].user);
    }
    return people.enough() ? set : TrainingSet();
  }

  absl::Status Fit(Instant now) {
    Lessons runtimes;
    Lessons waits;
    for (const uint32_t index : timeline_.finished()) {
      runtimes.emplace_back(index, history_.jobs[index].end - history_.jobs[index].start);
    }
    for (const uint32_t index : timeline_.started()) {
      waits.emplace_back(index, history_.jobs[index].start - history_.jobs[index].submit);
    }
    // Leaving out the long waits that have not ended would teach that waits are short.
    for (const uint32_t index : timeline_.waiting()) {
      const int64_t age = now - history_.jobs[index].submit;
      if (age > 6 * kSecondsPerHour) waits.emplace_back(index, age * 3 / 2);
    }
    const TrainingSet by_runtime = Choose(std::move(runtimes));
    const TrainingSet by_wait = Choose(std::move(waits));
    if (by_runtime.users.empty() || by_wait.users.empty()) return absl::OkStatus();

    const int64_t people = disclosure_.fewest_people;
    // Splits are renewed in proportion to the new jobs, so that a job costs the same in any log.
    const double fresh =
        static_cast<double>(examples_.size() - fitted_) / std::min(examples_.size(), kMostLessons);
    const Renewal renewal{turns_, turns_ + std::min(1.0, 2 * fresh)};
    fitted_ = examples_.size();
    turns_ = renewal.to;
    Forests& forests = replay_.forests;
    ASSIGN_OR_RETURN(forests.queued,
                     FitForest(by_runtime, kForQueued, people, forests.queued, renewal));
    ASSIGN_OR_RETURN(forests.runtime,
                     FitForest(by_runtime, kForRuntime, people, forests.runtime, renewal));
    ASSIGN_OR_RETURN(forests.wait, FitForest(by_wait, kForWait, people, forests.wait, renewal));
    ASSIGN_OR_RETURN(tandem_half_, FitForest(by_wait, kForTandem, people, tandem_half_, renewal));
    forests.tandem = MeanOf(forests.wait, tandem_half_);
    if (replay_.fits++ == 0) replay_.first_predicted = examples_.size();
    return absl::OkStatus();
  }

  const JobHistory& history_;
  const int64_t fewest_people_;
  PeopleCount people_;
  // As in force tonight.
  Disclosure disclosure_;
  Timeline timeline_;
  // For each job so far.
  std::vector<Example> examples_;
  std::vector<float> novelty_;
  absl::flat_hash_map<uint32_t, int> submitted_today_;
  // Earlier jobs met a cluster of unknown size, where everyone was new. From them, trees would
  // learn that newcomers do not wait; so they serve only while there is little else.
  size_t first_with_figures_ = 0;
  size_t next_fit_ = 0;
  // As of the last fit: the jobs so far, and the end of its renewal.
  size_t fitted_ = 0;
  double turns_ = 0;
  // What the tandem has beside the plain forest.
  Forest tandem_half_;
  Replay replay_;
};

}  // namespace

absl::StatusOr<Replay> ReplayHistory(const JobHistory& history, const Calendar& calendar,
                                     const Disclosure& disclosure, std::optional<Instant> until,
                                     Reporter& reporter) {
  Replayer replayer(history, calendar, disclosure);
  Instant next_night = kNoTime;
  for (uint32_t index = 0; index < history.jobs.size(); ++index) {
    if (const Instant submit = history.jobs[index].submit; submit >= next_night) {
      if (reporter.Cancelled()) return absl::CancelledError("training was cancelled");
      reporter.Progress("replaying jobs", index, history.jobs.size());
      const Date today = calendar.DateOf(submit);
      RETURN_IF_ERROR(replayer.RunNight(calendar.Start(today), false));
      next_night = calendar.Start(today + 1);
    }
    replayer.Submit(index);
  }
  if (until) RETURN_IF_ERROR(replayer.RunNight(*until, true));
  return std::move(replayer).Finish();
}

}  // namespace daybook::prediction
