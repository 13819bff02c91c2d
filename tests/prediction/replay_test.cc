#include "prediction/training/replay.h"

#include <cmath>
#include <map>
#include <random>
#include <set>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "prediction/model/own_summary.h"
#include "prediction/model/queue_summary.h"
#include "prediction/training/backtest.h"
#include "prediction/training/baselines.h"
#include "prediction/training/boosting.h"
#include "prediction/training/calibration.h"
#include "prediction/training/leaves.h"
#include "tests/prediction/busy_cluster.h"

namespace daybook::prediction {
namespace {

// Every figure that is given for each job submitted up to `instant`, by its id.
std::map<uint64_t, std::vector<Estimate>> PredictionsUpTo(const std::vector<Job>& jobs,
                                                          Instant instant) {
  const JobHistory history = HistoryOf(jobs);
  RecordingReporter reporter;
  const Replay replay =
      *ReplayHistory(history, Calendar(), {.waived_at_first = true}, std::nullopt, reporter);
  const Calibrated plain = Calibrate(history, replay, Target::kWait, 0.9);
  const Calibrated tandem = Calibrate(history, replay, Target::kTandemWait, 0.9);
  const Calibrated chosen = ChooseWaits(replay, TandemNights(history, replay), plain, tandem);
  const Calibrated runtime = Calibrate(history, replay, Target::kRuntime, 0.9);
  const std::vector<Estimate> rolling = RollingWaits(history, 0.9);
  const std::vector<int32_t> last_two = LastTwoRuntimes(history);
  std::map<uint64_t, std::vector<Estimate>> found;
  for (size_t i = replay.first_predicted; i < history.jobs.size(); ++i) {
    if (history.jobs[i].submit > instant) break;
    found[history.jobs[i].id] = {plain.estimates[i],   tandem.estimates[i], chosen.estimates[i],
                                 runtime.estimates[i], rolling[i],          {last_two[i]}};
  }
  return found;
}

class LookAhead : public testing::Test {
 protected:
  // Every 20th job waits for five days, so that fits and calibration meet waits that have not
  // ended.
  static std::vector<Job> Jobs() {
    std::vector<Job> jobs = BusyJobs(1200);
    for (size_t i = 0; i < jobs.size(); i += 20) {
      jobs[i].start += 5 * kSecondsPerDay;
      jobs[i].end += 5 * kSecondsPerDay;
    }
    return jobs;
  }

  void ExpectSamePredictions(const std::vector<Job>& changed) const {
    static const auto kBefore = PredictionsUpTo(Jobs(), instant);
    ASSERT_GT(kBefore.size(), 500);
    EXPECT_TRUE(PredictionsUpTo(changed, instant) == kBefore);
  }

  std::vector<Job> jobs = Jobs();
  const Instant instant = jobs[950].submit;
};

TEST_F(LookAhead, LaterStartsEndsAndRequestsChangeNothing) {
  std::mt19937 random(1);
  for (Job& job : jobs) {
    if (job.start >= instant) job.start = std::max(instant, job.submit) + random() % 900'000;
    if (job.end >= instant) job.end = std::max(instant, job.start) + random() % 90'000;
    if (job.submit > instant) job.cpus = job.user = 1 + random() % 30;
  }
  std::shuffle(jobs.begin(), jobs.end(), random);
  ExpectSamePredictions(jobs);
}

TEST_F(LookAhead, LogCutOffWithJobsStillWaitingChangesNothing) {
  std::erase_if(jobs, [&](const Job& job) { return job.submit > instant; });
  for (Job& job : jobs) {
    if (job.end < instant) continue;
    job.state = job.start < instant ? JobState::kRunning : JobState::kPending;
    job.end = kNoTime;
    if (job.start >= instant) job.start = kNoTime;
  }
  ExpectSamePredictions(jobs);
}

TEST_F(LookAhead, OutcomesThatTheLogDoesNotStateChangeNothing) {
  for (Job& job : jobs) {
    if (job.end < instant) continue;
    job.state = JobState::kOther;
    job.end = kNoTime;
    if (job.start >= instant) job.start = kNoTime;
  }
  ExpectSamePredictions(jobs);
}

TEST_F(LookAhead, PeopleWhoComeLaterChangeNothing) {
  for (Job& job : jobs) job.user = 1 + job.user % 2;
  const auto before = PredictionsUpTo(jobs, instant);
  ASSERT_GT(before.size(), 500);
  jobs.back().user = 3;
  EXPECT_TRUE(PredictionsUpTo(jobs, instant) == before);
}

TEST_F(LookAhead, LaterCancellationsChangeNothing) {
  for (Job& job : jobs) {
    if (job.start < instant) continue;
    job.end = std::exchange(job.start, kNoTime);
    job.state = JobState::kCancelled;
  }
  ExpectSamePredictions(jobs);
}

TEST_F(LookAhead, WhoIsWhoChangesNothing) {
  for (Job& job : jobs) job.user = 100 - job.user;
  ExpectSamePredictions(jobs);
}

TEST_F(LookAhead, AnEarlierChangeIsNoticed) {
  jobs[100].end += 80'000;
  EXPECT_FALSE(PredictionsUpTo(jobs, instant) == PredictionsUpTo(Jobs(), instant));
}

TEST(BacktestTest, BeatsTheBaselinesWithBoundsThatHold) {
  RecordingReporter reporter;
  // Waits come in runs, so one log's share of bounds that hold is a few points off by chance.
  constexpr int kLogs = 4;
  double wait_held = 0;
  for (int seed = 7; seed < 7 + kLogs; ++seed) {
    const Slice all =
        RunBacktest(HistoryOf(BusyJobs(4000, seed)), Calendar(), 0.8, reporter)->overall;
    EXPECT_EQ(all.jobs, 1200);
    EXPECT_LT(*all.wait.error, 0.6 * *all.wait_rolling.error);
    EXPECT_LT(*all.wait.bound_loss, 0.6 * *all.wait_rolling.bound_loss);
    EXPECT_LT(*all.runtime.error, *all.runtime_last_two.error);
    EXPECT_NEAR(*all.runtime.upper_held, 0.8, 0.04);
    EXPECT_NEAR(*all.runtime.lower_held, 0.8, 0.04);
    EXPECT_GT(*all.wait.lower_held, 0.76);
    wait_held += *all.wait.upper_held / kLogs;
  }
  EXPECT_NEAR(wait_held, 0.8, 0.04);
}

TEST(BacktestTest, LogWithoutUsersOrLimitsIsStillScored) {
  std::vector<Job> jobs = BusyJobs(900);
  for (Job& job : jobs) {
    job.user = 0;
    job.time_limit_seconds = kUnknown;
  }
  RecordingReporter reporter;
  const Slice all = RunBacktest(HistoryOf(jobs), Calendar(), 0.9, reporter)->overall;
  EXPECT_LT(*all.wait.error, *all.wait_rolling.error);
  EXPECT_EQ(all.runtime_request.error, std::nullopt);
}

TEST(BacktestTest, JobsWithoutASizeAreScoredOnlyIfNoneHasOne) {
  std::vector<Job> jobs = BusyJobs(900);
  RecordingReporter reporter;
  for (const int unsized : {100, 900}) {
    for (int i = 0; i < unsized; ++i) jobs[i].cpus = jobs[i].nodes = kUnknown;
    EXPECT_EQ(RunBacktest(HistoryOf(jobs), Calendar(), 0.9, reporter)->finished_jobs,
              unsized == 900 ? 900 : 800);
  }
}

TEST(TimelineTest, RunningJobHoldsWhatItWasGivenAsInSqueue) {
  std::vector<Job> jobs = BusyJobs(2);
  jobs[0].requested_cpus = 1;
  jobs[0].cpus = 32;
  jobs[0].end = jobs[1].submit + 1;
  const JobHistory history = HistoryOf(jobs);
  const Calendar calendar;
  const Disclosure disclosure;
  Timeline timeline(history, calendar, disclosure);
  timeline.Submit(0, {history.jobs[0].request, jobs[0].submit});
  EXPECT_EQ(timeline.SituationOf(1).pending->jobs().at(0).request.cpus, 1);
  timeline.AdvanceTo(jobs[1].submit);
  EXPECT_EQ(timeline.SituationOf(1).running->jobs().at(0).request.cpus, 32);
}

TEST(QueueSummaryTest, LongQueueIsSampledWithoutLosingTheFewThatMatter) {
  std::vector<QueuedJob> pending(50'000, {.request = {.cpus = 4, .partition = 2}, .user = 7});
  pending[123] = {.request = {.cpus = 2, .partition = 1}, .user = 8};
  pending[456] = {.request = {.cpus = 2, .partition = 2}, .user = 9};
  const Queue waiting(pending);
  const QueueSummary queue =
      SummariseQueue({.request = {.cpus = 1, .partition = 1}, .user = 9, .pending = &waiting});
  EXPECT_NEAR(queue.all.pending_size, 200'000, 400);
  EXPECT_EQ(queue.partition.pending_jobs, 1);
  EXPECT_EQ(queue.own.pending_jobs, 1);
}

TEST(FeaturesTest, BoundCoversTheCallersOwnBacklog) {
  const Instant now = 10'000;
  const Queue running(std::vector<QueuedJob>(2, {.submit = 0, .start = now - 3600, .user = 1}));
  std::vector<QueuedJob> pending(400, {.submit = now - 60, .user = 1});
  const auto bound = [&] {
    const Queue waiting(pending);
    const Example example =
        Describe({.now = now, .user = 1, .pending = &waiting, .running = &running});
    return WaitInSeconds({}, 0.9, {}, example.own_backlog).upper;
  };
  EXPECT_NEAR(bound(), 200 * 3600, 1000);
  pending.resize(3);
  EXPECT_EQ(bound(), 0);
}

TEST(FeaturesTest, LikelyWaitFollowsTheCallersPaceOnlyOnceEnoughOfTheirJobsRun) {
  const Instant now = 10'000;
  const Queue waiting(std::vector<QueuedJob>(399, {.submit = now - 60, .user = 1}));
  const auto likely = [&](size_t jobs) {
    const Queue running(std::vector<QueuedJob>(jobs, {.start = now - 3600, .user = 1}));
    const Example example =
        Describe({.now = now, .user = 1, .pending = &waiting, .running = &running});
    return WaitInSeconds({}, 0.9, {}, example.own_backlog).likely;
  };
  // Twenty an hour leave twenty hours.
  EXPECT_NEAR(likely(20), 0.7 * 20 * 3600, 200);
  EXPECT_EQ(likely(2), 0);
}

TEST(FeaturesTest, PaceIsNotCappedByTheJobsThatAreVisible) {
  const Instant now = 10'000;
  const auto hourly = [&](int seconds_apart) {
    std::vector<PastJob> past;
    for (Instant start = now - 7200; start < now; start += seconds_apart) {
      past.push_back({.submit = 0, .start = start, .end = start + 1});
    }
    return SummariseOwnJobs({.now = now, .user = 1, .own = past}).started_last_hour;
  };
  EXPECT_EQ(hourly(36), 100);
  EXPECT_EQ(hourly(18), 200);
  EXPECT_EQ(hourly(3), 1200);
}

TEST(BacktestTest, ShortLogGetsNoFigure) {
  RecordingReporter reporter;
  for (const int jobs : {0, 1, 150}) {
    const absl::Status status =
        RunBacktest(HistoryOf(BusyJobs(jobs)), Calendar(), 0.9, reporter).status();
    EXPECT_THAT(std::string(status.message()), testing::HasSubstr("too little history"));
  }
}

TEST(HistoryTest, RepeatedRowCountsOnceAndUndatedCancellationLeavesTheQueue) {
  std::vector<Job> jobs = BusyJobs(3);
  jobs.push_back(jobs[0]);
  jobs.back().end += 5;
  jobs[1].start = jobs[1].end = kNoTime;
  jobs[1].state = JobState::kCancelled;
  jobs[2].start = jobs[2].submit - 1;
  const JobHistory history = HistoryOf(jobs);
  ASSERT_EQ(history.jobs.size(), 1);
  EXPECT_EQ(history.jobs[0].end, jobs[0].end + 5);
  EXPECT_EQ(history.rows_left_out, 3);
}

TEST(CalibrationTest, JobsThatNeverStartWidenTheBoundButNotWithoutEnd) {
  JobHistory history;
  Replay replay;
  for (int day = 0; day < 20; ++day) {
    replay.nights.push_back({day * kSecondsPerDay, history.jobs.size()});
    history.jobs.resize(history.jobs.size() + 100, {.submit = day * kSecondsPerDay});
  }
  const float minute = std::log1p(60);
  replay.predictions.resize(history.jobs.size(), {.wait = {minute, minute, minute}});
  const std::vector<Estimate> bounds = Calibrate(history, replay, Target::kWait, 0.9).estimates;
  EXPECT_EQ(bounds[99].upper, 60);
  EXPECT_GT(bounds[100].upper, 300);
  EXPECT_LT(bounds.back().upper, 600);
}

TEST(BoostingTest, NoLeafSetsApartFewerThanKPeople) {
  // One person alone asks for size 9, and waits far longer.
  TrainingSet set;
  for (uint32_t i = 0; i < 2000; ++i) {
    const bool lone = i % 5 == 0;
    const Step size = lone ? 9 : 1 + i % 2;
    set.examples.push_back({{size}});
    set.outcomes.push_back(size);
    set.users.push_back(lone ? 99 : 1 + i % 7);
  }
  EXPECT_NEAR(Evaluate(*FitForest(set, kForWait, 1), kForWait, {{9}}).middle, 9, 0.1);
  const Forest forest = *FitForest(set, kForWait, 3);
  EXPECT_NEAR(Evaluate(forest, kForWait, {{1}}).middle, 1, 0.1);
  EXPECT_EQ(Evaluate(forest, kForWait, {{9}}).middle, Evaluate(forest, kForWait, {{2}}).middle);
  for (const Tree& tree : forest) {
    std::map<size_t, std::set<uint32_t>> people;
    for (size_t i = 0; i < set.users.size(); ++i)
      people[LeafOf(tree, set.examples[i])].insert(set.users[i]);
    EXPECT_EQ(people.size(), (tree.size() + 1) / 2);
    for (const auto& [leaf, users] : people) EXPECT_GE(users.size(), 3);
  }
}

TEST(BoostingTest, KeptSplitGoesOnceItSetsApartOnePerson) {
  TrainingSet set;
  for (uint32_t i = 0; i < 2000; ++i) {
    const Step size = i % 5 == 0 ? 9 : 1;
    set.examples.push_back({{size}});
    set.outcomes.push_back(size);
    set.users.push_back(1 + i % 7);
  }
  const Forest earlier = *FitForest(set, kForWait, 3);
  for (float& outcome : set.outcomes) outcome = 10 - outcome;
  EXPECT_NEAR(Evaluate(*FitForest(set, kForWait, 3, earlier), kForWait, {{9}}).middle, 1, 0.1);
  for (size_t i = 0; i < set.users.size(); i += 5) set.users[i] = 99;
  for (const Tree& tree : FitForest(set, kForWait, 3, earlier).value_or(earlier)) {
    EXPECT_EQ(tree.size(), 1);
  }
}

TEST(BoostingTest, RenewalsThatMakeOneTurnGrowEachTreeOnce) {
  TrainingSet set;
  for (uint32_t i = 0; i < 1200; ++i) {
    set.examples.push_back({{static_cast<Step>(1 + i % 4)}});
    set.outcomes.push_back(i % 4);
    set.users.push_back(1 + i % 7);
  }
  const Forest stumps(21, Tree(1));
  std::vector<int> grown(stumps.size());
  for (const Renewal renewal : {Renewal{2.3, 2.5}, Renewal{2.5, 3.0}, Renewal{3.0, 3.3}}) {
    const Forest forest = *FitForest(set, kForWait, 3, stumps, renewal);
    for (size_t i = 0; i < forest.size(); ++i) grown.at(i) += forest[i].size() > 1 ? 1 : 0;
  }
  EXPECT_THAT(std::vector(grown.begin() + 1, grown.end()), testing::Each(1));
}

TEST(LeavesTest, EveryExampleLandsWhereAPredictionWould) {
  std::mt19937 random(1);
  std::vector<Example> examples(1000);
  for (Example& example : examples) {
    for (Step& step : example.steps) step = random();
  }
  Tree tree(63);
  for (size_t at = 0; at < 31; ++at) {
    tree[at] = {.left = static_cast<uint16_t>(2 * at + 1),
                .feature = static_cast<uint8_t>(random() % Features().size()),
                .threshold = static_cast<Step>(random())};
  }
  std::vector<std::vector<uint32_t>> expected(tree.size());
  for (uint32_t row = 0; row < examples.size(); ++row) {
    expected[LeafOf(tree, examples[row])].push_back(row);
  }
  Leaves leaves(examples);
  leaves.Sort(tree);
  for (size_t at = 0; at < tree.size(); ++at) {
    EXPECT_THAT(leaves.rows(at), testing::ElementsAreArray(expected[at]));
  }
}

TEST(FeaturesTest, NamesAreDistinct) {
  std::set<std::string> names;
  for (const Feature& feature : Features())
    EXPECT_TRUE(names.insert(feature.name).second) << feature.name;
}

TEST(FeaturesTest, QueuedJobsAreDescribedAsInTraining) {
  const Figures figures{"gpu", 1, 5, 50, 500, 5000, 32, 4};
  const Situation situation{.request = {8, 1, 2, 3600}, .partition = &figures, .qos = &figures};
  for (size_t i = 0; i < Features().size(); ++i) {
    if ((Features()[i].uses & kForQueued) == 0) continue;
    EXPECT_EQ(DescribeRequest(situation).steps[i], Describe(situation).steps[i])
        << Features()[i].name;
  }
}

}  // namespace
}  // namespace daybook::prediction
