#include "prediction/training/nightly.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <absl/container/flat_hash_set.h>

#include "common/base/status.h"
#include "common/base/text.h"
#include "prediction/model/model_file.h"
#include "prediction/training/baselines.h"
#include "prediction/training/calibration.h"
#include "prediction/training/people.h"
#include "prediction/training/replay.h"

namespace daybook::prediction {
namespace {

// Bounds a night's time and memory.
constexpr size_t kMostNightlyJobs = 250'000;
constexpr int64_t kFewestBoundsForRecord = 50;
// Offered beside the configured one.
constexpr double kUsualConfidences[] = {0.8, 0.9, 0.95};

// Leaves what was known at `until`, of the latest jobs.
void TrimHistory(Instant since, Instant until, JobHistory& history) {
  std::vector<HistoryJob>& jobs = history.jobs;
  std::erase_if(jobs, [&](const HistoryJob& job) {
    return job.submit >= until || (job.end != kNoTime && job.end < since);
  });
  if (jobs.size() > kMostNightlyJobs) jobs.erase(jobs.begin(), jobs.end() - kMostNightlyJobs);
  for (HistoryJob& job : jobs) {
    if (job.start >= until) job.start = kNoTime;
    if (job.end >= until) job.end = kNoTime;
  }
}

// With too few limits to learn from, it forgets them all, and gives false.
bool KeepLimits(JobHistory& history) {
  const auto limited = [](const HistoryJob& job) { return job.request.limit_seconds > 0; };
  const size_t count = std::count_if(history.jobs.begin(), history.jobs.end(), limited);
  if (count >= kFewestJobsToTrain) return true;
  for (HistoryJob& job : history.jobs) job.request.limit_seconds = kUnknown;
  return false;
}

// Counts only bounds that have run out: of the others, just the successes are known yet.
std::vector<Record> RecentRecords(const JobHistory& history, const Replay& replay,
                                  const Calibrated& waits, const Model& model) {
  std::map<std::string, std::pair<Record, PeopleCount>> tallies;
  const auto add = [&](const std::string& partition, const HistoryJob& job, bool held) {
    auto& [record, people] =
        tallies.try_emplace(partition, Record{partition}, PeopleCount(model.fewest_people))
            .first->second;
    ++record.bounds;
    record.held += held ? 1 : 0;
    people.Add(job.user);
  };
  for (size_t index = replay.first_predicted; index < history.jobs.size(); ++index) {
    const HistoryJob& job = history.jobs[index];
    const Instant deadline = job.submit + waits.estimates[index].upper;
    const std::optional<BoundVerdict> verdict = JudgeWaitBound(job, waits.estimates[index].upper);
    if (!verdict || deadline >= model.data_until ||
        deadline < model.data_until - kRecordDays * kSecondsPerDay) {
      continue;
    }
    add("", job, verdict->held);
    const std::string& partition = history.partitions[job.request.partition];
    if (FindFigures(model.figures.partitions, partition)) add(partition, job, verdict->held);
  }
  std::vector<Record> records;
  for (const auto& [partition, tally] : tallies) {
    if (tally.first.bounds >= kFewestBoundsForRecord && tally.second.enough()) {
      records.push_back(tally.first);
    }
  }
  return records;
}

// A job that outwaited its bound counts though it has not started, with its wait so far.
void AddTrackRecord(const JobHistory& history, const Replay& replay, const Calibrated& waits,
                    const Calendar& calendar, Instant until, v1::Prediction& prediction) {
  struct Tally {
    v1::PredictionMonth sums;
    absl::flat_hash_set<uint32_t> people;
  };
  const std::vector<Estimate> rolling = RollingWaits(history, prediction.confidence());
  std::map<absl::CivilMonth, Tally> months;
  for (size_t index = replay.first_predicted; index < history.jobs.size(); ++index) {
    const HistoryJob& job = history.jobs[index];
    const std::optional<BoundVerdict> verdict = JudgeWaitBound(job, waits.estimates[index].upper);
    if (!verdict || verdict->time >= until) continue;
    const double wait = (job.started()        ? job.start
                         : job.end != kNoTime ? job.end
                                              : until) -
                        job.submit;
    auto& [sums, people] = months[absl::CivilMonth(calendar.DateOf(job.submit))];
    if (job.user != 0) people.insert(job.user);
    sums.set_predictions(sums.predictions() + 1);
    sums.set_bounds_held(sums.bounds_held() + (verdict->held ? 1 : 0));
    sums.set_wait_error_seconds(sums.wait_error_seconds() +
                                std::abs(wait - waits.estimates[index].likely));
    sums.set_baseline_wait_error_seconds(sums.baseline_wait_error_seconds() +
                                         std::abs(wait - rolling[index].likely));
  }
  for (const auto& [month, tally] : months) {
    v1::PredictionMonth& out = *prediction.add_months() = tally.sums;
    out.set_month(DayNumber(Date(month)));
    out.set_people(tally.people.size());
    out.set_wait_error_seconds(out.wait_error_seconds() / out.predictions());
    out.set_baseline_wait_error_seconds(out.baseline_wait_error_seconds() / out.predictions());
  }
}

void NoteUnlistedPartitions(const JobHistory& history, const GroupsConfig& groups,
                            Reporter& reporter) {
  const int64_t unlisted =
      std::count_if(history.jobs.begin(), history.jobs.end(), [&](const auto& job) {
        return !groups.partitions.contains(history.partitions[job.request.partition]);
      });
  if (unlisted * 2 < static_cast<int64_t>(history.jobs.size())) return;
  reporter.Note(absl::StrCat(
      "`daybook predict` answers only for the partitions that groups.yaml "
      "lists, and ",
      Counted(unlisted, "job"), " of ", Grouped(history.jobs.size()), " ran in others"));
}

absl::StatusOr<v1::Prediction> Train(const Config& config, Instant until, JobHistory history,
                                     Reporter& reporter) {
  TrimHistory(until - config.prediction.history_days * kSecondsPerDay, until, history);
  const bool knows_limits = KeepLimits(history);
  const Disclosure disclosure{config.privacy.k, config.groups.partitions, config.groups.qos};
  ASSIGN_OR_RETURN(Replay replay,
                   ReplayHistory(history, config.calendar, disclosure, until, reporter));
  if (replay.fits == 0) {
    return Failure("too little history: it needs ", kFewestJobsToTrain, " finished jobs of ",
                   config.privacy.k, " people, and state holds ",
                   Counted(history.jobs.size(), "job"), "; backfill with --since, or wait");
  }
  NoteUnlistedPartitions(history, config.groups, reporter);
  if (!knows_limits) {
    reporter.Note(
        "the predictor learnt from jobs without time limits, and does better with them; give a "
        "dump the columns TimelimitRaw and ReqTRES");
  }

  const std::vector<bool> tandem_nights = TandemNights(history, replay);
  const bool tandem = tandem_nights.back();
  Model model{.data_until = until,
              .max_age_seconds = config.prediction.max_age_seconds,
              .timezone = config.calendar.name(),
              .jobs = static_cast<int64_t>(history.jobs.size()),
              .fewest_people = config.privacy.k,
              .knows_limits = knows_limits,
              .figures = std::move(replay.figures),
              .queued = tandem ? std::move(replay.forests.queued) : Forest(),
              .runtime = std::move(replay.forests.runtime),
              .wait = std::move(tandem ? replay.forests.tandem : replay.forests.wait)};
  v1::Prediction prediction;
  prediction.set_state(v1::SOURCE_STATE_OK);
  prediction.set_confidence(config.prediction.confidence);

  std::vector<double> confidences = {config.prediction.confidence};
  for (const double usual : kUsualConfidences) {
    if (usual != confidences.front()) confidences.push_back(usual);
  }
  for (const double confidence : confidences) {
    const Calibrated waits =
        ChooseWaits(replay, tandem_nights, Calibrate(history, replay, Target::kWait, confidence),
                    Calibrate(history, replay, Target::kTandemWait, confidence));
    if (model.calibrations.empty()) {
      AddTrackRecord(history, replay, waits, config.calendar, until, prediction);
    }
    model.calibrations.push_back({confidence, waits.shifts,
                                  Calibrate(history, replay, Target::kRuntime, confidence).shifts,
                                  RecentRecords(history, replay, waits, model)});
  }
  prediction.set_model(RenderModel(model));
  return prediction;
}

}  // namespace

v1::Prediction TrainNightly(const Config& config, Instant until,
                            absl::FunctionRef<absl::Status(JobSink&)> visit_jobs,
                            Reporter& reporter) {
  JobHistoryBuilder builder;
  const absl::Status read = visit_jobs(builder);
  absl::StatusOr<v1::Prediction> trained =
      read.ok() ? Train(config, until, std::move(builder).Finish(), reporter) : read;
  if (trained.ok()) return *std::move(trained);
  reporter.Warn(absl::StrCat("the predictor was not trained: ", trained.status().message()));
  v1::Prediction prediction;
  prediction.set_state(v1::SOURCE_STATE_UNAVAILABLE);
  return prediction;
}

}  // namespace daybook::prediction
