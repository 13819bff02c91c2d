// A made-up cluster whose waits come from a real queue: first come, first served on 32 CPUs.
#pragma once

#include <algorithm>
#include <random>
#include <utility>
#include <vector>

#include "common/config/config.h"
#include "joblog/job/job.h"
#include "prediction/model/model_file.h"
#include "prediction/training/history.h"
#include "prediction/training/nightly.h"

namespace daybook::prediction {

inline constexpr Instant kFirstDay = 1'735'689'600;  // 2025-01-01, UTC.

inline JobNames BusyNames() {
  return {.partitions = {"", "gpu", "doe-lab"}, .qos = {"", "normal", "doe-qos"}};
}

// About 100 jobs a day, of eight people. Each person's runtimes are alike.
inline std::vector<Job> BusyJobs(int count, int seed = 7) {
  std::mt19937 random(seed);
  std::vector<Instant> free_at(32, kFirstDay);
  std::vector<Job> jobs;
  Instant submit = kFirstDay;
  Instant last_start = 0;
  for (int i = 0; i < count; ++i) {
    Job& job = jobs.emplace_back();
    job.id = i + 1;
    job.user = 1 + random() % 8;
    job.partition = job.qos = random() % 5 == 0 ? 2 : 1;
    job.cpus = 1 << random() % 5;
    job.nodes = 1;
    job.time_limit_seconds = 4 * 3600;
    job.state = JobState::kCompleted;
    job.submit = submit += random() % 1700;
    std::sort(free_at.begin(), free_at.end());
    job.start = last_start = std::max({job.submit, last_start, free_at[job.cpus - 1]});
    job.end = job.start + 600 * job.user + random() % 300;
    std::fill_n(free_at.begin(), job.cpus, job.end);
  }
  return jobs;
}

inline JobHistory HistoryOf(const std::vector<Job>& jobs) {
  JobHistoryBuilder builder;
  const JobNames names = BusyNames();
  for (const Job& job : jobs) builder.Add(job, names).IgnoreError();
  return std::move(builder).Finish();
}

inline Config BusyConfig() {
  Config config;
  config.groups.partitions = {"gpu"};
  config.groups.qos = {"normal"};
  config.prediction.enabled = true;
  return config;
}

inline v1::Prediction TrainOn(const std::vector<Job>& jobs, Instant until, Reporter& reporter) {
  const auto visit = [&](JobSink& sink) {
    const JobNames names = BusyNames();
    for (const Job& job : jobs) sink.Add(job, names).IgnoreError();
    return absl::OkStatus();
  };
  return TrainNightly(BusyConfig(), until, visit, reporter);
}

inline constexpr Instant kTrainedUntil = kFirstDay + 15 * kSecondsPerDay;

inline const v1::Prediction& Trained() {
  static RecordingReporter reporter;
  static const v1::Prediction kTrained = TrainOn(BusyJobs(1800), kTrainedUntil, reporter);
  return kTrained;
}

}  // namespace daybook::prediction
