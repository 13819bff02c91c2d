#include "joblog/logs/events.h"

#include <algorithm>

#include "common/base/status.h"

namespace daybook {
namespace {

constexpr size_t kEndedRunsKept = 400'000;

// What is newly told replaces what was known.
void Update(Job& job, const Job& told) {
  for (const auto time : {&Job::submit, &Job::eligible, &Job::start}) {
    if (told.*time != kNoTime) job.*time = told.*time;
  }
  for (const auto count : {&Job::time_limit_seconds, &Job::cpus, &Job::nodes, &Job::requested_cpus,
                           &Job::requested_nodes, &Job::requested_gpus, &Job::requested_memory_mib,
                           &Job::listed_cpus, &Job::memory_mib}) {
    if (told.*count != kUnknown) job.*count = told.*count;
  }
  for (const auto name :
       {&Job::user, &Job::account, &Job::partition, &Job::qos, &Job::flag_set, &Job::gpu_mix}) {
    if (told.*name != 0) job.*name = told.*name;
  }
  job.id = told.id;
  job.cluster = told.cluster;
  // These are of one run, so an earlier record's do not carry over.
  job.end = told.end;
  job.elapsed_seconds = told.elapsed_seconds;
  job.used_memory_kib = told.used_memory_kib;
  job.used_cpu_seconds = told.used_cpu_seconds;
  job.energy_joules = told.energy_joules;
  job.state = told.state;
}

}  // namespace

const JobEvents::EndedRun* JobEvents::LastRun(const Key& key) const {
  for (const auto* runs : {&ended_, &ended_earlier_}) {
    if (const auto found = runs->find(key); found != runs->end()) return &found->second;
  }
  return nullptr;
}

absl::Status JobEvents::EmitRun(const OpenJob& open, Job job) {
  const Key key(job.id, job.cluster);
  const EndedRun* last = LastRun(key);
  if (last != nullptr && last->start != kNoTime) {
    if (job.start == last->start) {
      job.submit = last->submit;
    } else if (job.start == kNoTime || job.start >= last->end) {
      // Never the same twice, which would make it a repeated row.
      job.submit = std::max({job.submit, last->end, last->submit + 1});
    }
  }
  if (job.start != kNoTime) {
    if (job.cpus == kUnknown) job.cpus = job.requested_cpus;
    if (job.nodes == kUnknown) job.nodes = job.requested_nodes;
  } else {
    job.gpu_mix = 0;
    job.memory_mib = kUnknown;
  }
  if (job.end != kNoTime) {
    if (ended_.size() == kEndedRunsKept) ended_earlier_ = std::exchange(ended_, {});
    ended_[key] = {job.submit, job.start, job.end};
  }
  job.id_text = open.id;
  return reading_.Emit(job);
}

absl::Status JobEvents::Interrupt(OpenJob& open, int64_t when) {
  if (open.job.start == kNoTime) return absl::OkStatus();
  Job run = open.job;
  run.state = JobState::kRequeued;
  if (run.end < run.start) run.end = std::max(when, run.start);
  open.job.start = kNoTime;
  open.job.listed_cpus = kUnknown;
  open.interrupted = true;
  return EmitRun(open, run);
}

absl::Status JobEvents::EmitUnended(const OpenJob& open) {
  Job job = open.job;
  const EndedRun* last = LastRun({job.id, job.cluster});
  if (last != nullptr && (job.start == kNoTime || job.start == last->start)) {
    // This is a late or repeated record of a job that has ended, unless its id was used again.
    if (!open.interrupted && job.submit <= last->end) return absl::OkStatus();
    job.start = kNoTime;
  }
  if (job.submit == kNoTime && job.start == kNoTime) {
    // It was queued before the log begins. Daily figures count it on the day that it was deleted; a
    // study leaves it out, for want of its submit time.
    if (!reading_.for_days() || open.deleted == kNoTime) {
      strangers_ += !reading_.for_days();
      return absl::OkStatus();
    }
    job.submit = open.deleted;
  }
  job.end = open.deleted == kNoTime ? kNoTime : std::max({open.deleted, job.submit, job.start});
  job.state = job.start == kNoTime ? JobState::kPending : JobState::kRunning;
  if (open.deleted != kNoTime) job.state = JobState::kCancelled;
  if (job.state == JobState::kRunning && last_record_ >= job.start) {
    job.elapsed_seconds =
        static_cast<int32_t>(std::min<int64_t>(last_record_ - job.start, 1 << 30));
  }
  return EmitRun(open, job);
}

absl::Status JobEvents::Add(LogEvent event, int64_t when, const Job& told) {
  last_record_ = std::max(last_record_, when);
  const Key key(told.id, told.cluster);
  OpenJob& open = open_[key];
  if (event == LogEvent::kQueued && open.deleted != kNoTime) {
    // Ids come round again.
    RETURN_IF_ERROR(EmitUnended(std::exchange(open, {})));
  }
  if (open.id.empty()) open.id = std::string(told.id_text);
  open.line = reading_.lines().line_number();
  const int64_t earlier_start = open.job.start;
  Update(open.job, told);
  switch (event) {
    case LogEvent::kQueued:
      if (open.job.submit == kNoTime) open.job.submit = when;
      return absl::OkStatus();
    case LogEvent::kStarted:
      if (told.start == kNoTime) open.job.start = when;
      false_starts_ += earlier_start != kNoTime && earlier_start != open.job.start;
      return absl::OkStatus();
    case LogEvent::kInterrupted:
      return Interrupt(open, when);
    case LogEvent::kDeleted:
      open.deleted = when;
      return absl::OkStatus();
    case LogEvent::kEnded:
      break;
  }
  Job run = open.job;
  if (run.end == kNoTime) run.end = when;
  if (open.deleted != kNoTime && run.state == JobState::kFailed) run.state = JobState::kCancelled;
  absl::Status status = EmitRun(open, run);
  open_.erase(key);
  return status;
}

absl::Status JobEvents::Finish() {
  std::vector<const OpenJob*> unended;
  unended.reserve(open_.size());
  for (const auto& entry : open_) unended.push_back(&entry.second);
  std::ranges::sort(unended, {}, &OpenJob::line);
  for (const OpenJob* open : unended) {
    reading_.ReferTo(open->line);
    RETURN_IF_ERROR(EmitUnended(*open));
  }
  reading_.Warn(false_starts_, "start",
                "followed by another with no end or rerun between: taken as a failed launch");
  reading_.Warn(strangers_, "job", "queued before the log begins and never started: not counted");
  WarnIfCutOff(reading_.lines(), reading_.reporter());
  return absl::OkStatus();
}

}  // namespace daybook
