#include "prediction/training/history.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace daybook::prediction {
namespace {

int32_t FirstPositive(int32_t first, int32_t second) {
  if (first > 0) return first;
  return second > 0 ? second : kUnknown;
}

// Some 30,000 years either way; beyond, differences of times could overflow.
bool IsPlausible(Instant time) { return time > -(int64_t{1} << 40) && time < (int64_t{1} << 40); }

bool CanBeReplayed(const HistoryJob& job, JobState state) {
  if (!IsPlausible(job.submit)) return false;
  if (job.started() && job.start < job.submit) return false;
  if (job.end != kNoTime) return job.end >= std::max(job.submit, job.start) && IsPlausible(job.end);
  // A job that is over, at a time that the log does not give, would stay in the queue for ever.
  return !IsFinal(state) || state == JobState::kOther;
}

}  // namespace

Request RequestOf(const Job& job, const JobNames& names) {
  return {
      .cpus = FirstPositive(job.requested_cpus, job.cpus),
      .nodes = FirstPositive(job.requested_nodes, job.nodes),
      .gpus = std::max(0, FirstPositive(job.requested_gpus, names.gpu_mixes[job.gpu_mix].total)),
      .limit_seconds = FirstPositive(job.time_limit_seconds, kUnknown),
      .partition = job.partition,
      .qos = job.qos};
}

absl::Status JobHistoryBuilder::Add(const Job& job, const JobNames& names) {
  HistoryJob logged{
      RequestOf(job, names), job.submit, job.start, job.end, job.id, job.user, rows_++};
  logged.given_cpus = FirstPositive(job.cpus, logged.request.cpus);
  logged.given_nodes = FirstPositive(job.nodes, logged.request.nodes);
  logged.given_gpus = std::max(names.gpu_mixes[job.gpu_mix].total, logged.request.gpus);
  if (logged.started() && !IsPlausible(logged.start)) return absl::OkStatus();
  const RowTimes times = TimesOf(job);
  logged.end = times.end;
  if (!CanBeReplayed(logged, job.state)) return absl::OkStatus();
  outlines_.push_back({KeyOf(job), job.user, static_cast<uint32_t>(history_.jobs.size()), times});
  history_.jobs.push_back(logged);
  while (history_.partitions.size() < names.partitions.size()) {
    history_.partitions.push_back(names.partitions[history_.partitions.size()]);
  }
  while (history_.qos.size() < names.qos.size()) {
    history_.qos.push_back(names.qos[history_.qos.size()]);
  }
  return absl::OkStatus();
}

JobHistory JobHistoryBuilder::Finish() && {
  std::vector<HistoryJob>& jobs = history_.jobs;
  const RelatedRows related = FindRelatedRows(std::move(outlines_));
  for (const std::vector<uint32_t>& rows : related.requeued) {
    for (size_t next = 1; next < rows.size(); ++next) {
      HistoryJob& earlier = jobs[rows[next - 1]];
      HistoryJob& later = jobs[rows[next]];
      if (earlier.end == kNoTime) earlier.end = std::max(earlier.start, later.submit);
      later.ran_before = earlier.ran_before || earlier.started();
    }
  }
  for (const uint32_t place : related.repeats) jobs[place].submit = kNoTime;
  std::erase_if(jobs, [](const HistoryJob& job) { return job.submit == kNoTime; });
  std::sort(jobs.begin(), jobs.end(), [](const HistoryJob& a, const HistoryJob& b) {
    return std::tie(a.submit, a.id, a.row) < std::tie(b.submit, b.id, b.row);
  });
  history_.rows_left_out = rows_ - static_cast<int64_t>(jobs.size());
  return std::move(history_);
}

}  // namespace daybook::prediction
