#include "services/ingest/summaries/runs.h"

#include <algorithm>
#include <map>
#include <utility>

#include <absl/strings/str_cat.h>

#include "joblog/job/job_label.h"
#include "joblog/rows/rules.h"
#include "joblog/slurm/host_list.h"

namespace daybook::ingest {
namespace {

// Slurm can start a job a moment before it records the end of the last one.
constexpr double kOverlapBorne = 0.005;

}  // namespace

double Run::weight() const {
  return cpus > 0 && !nodes.empty() ? cpus / static_cast<double>(nodes.size()) : 1;
}

absl::Status RunTable::Add(const Job& job, const JobNames& names) {
  if (job.start > now_) return absl::OkStatus();
  const RowTimes times = TimesOf(job);
  const Instant submit = times.submitted();
  const auto latest = static_cast<double>(std::max(times.anchor(), times.end));
  if (latest < span_.from - static_cast<double>(longest_job_seconds_) ||
      static_cast<double>(submit) >= span_.to)
    return absl::OkStatus();
  const auto place = static_cast<uint32_t>(rows_.size());
  rows_.push_back({KeyOf(job), job.user, place, times});

  if (!times.ran() || static_cast<double>(job.start) >= span_.to) return absl::OkStatus();
  const bool ended = times.ended();
  const Instant end = ended ? times.end : std::min(now_, job.start + longest_job_seconds_);
  if (end < job.start || static_cast<double>(end) < span_.from) return absl::OkStatus();
  Run& run = runs_by_place_[place];
  run = {.id = job.id,
         .label = IsJobLabel(job.id_text) ? std::string(job.id_text) : absl::StrCat(job.id),
         .uid = job.uid,
         .state = job.state,
         .submit = submit,
         .start = job.start,
         .end = end,
         .ended = ended,
         .cpus = std::max(0, job.cpus),
         .gpus = names.gpu_mixes[job.gpu_mix].total,
         .energy_joules = job.energy_joules,
         .nodes = NodesOf(job.node_list)};
  run.node_count = run.nodes.empty() ? std::max(0, job.nodes) : static_cast<int>(run.nodes.size());
  return absl::OkStatus();
}

void RunTable::Finish() {
  const RelatedRows related = FindRelatedRows(rows_, longest_job_seconds_);
  for (const uint32_t place : related.repeats) runs_by_place_.erase(place);
  for (const std::vector<uint32_t>& job : related.requeued) {
    for (size_t next = 1; next < job.size(); ++next) {
      const auto earlier = runs_by_place_.find(job[next - 1]);
      if (earlier == runs_by_place_.end() || earlier->second.ended) continue;
      Run& run = earlier->second;
      run.end = std::max(run.start, rows_[job[next]].times.submitted());
      run.ended = true;
      run.state = JobState::kRequeued;
    }
  }
  for (auto& [place, run] : std::exchange(runs_by_place_, {})) runs_.push_back(std::move(run));
  rows_ = std::vector<RowOutline>();
}

std::vector<uint32_t> RunTable::NodesOf(absl::string_view list) {
  std::vector<uint32_t> nodes;
  for (const std::string& name : ExpandHostList(list).value_or(std::vector<std::string>())) {
    const auto [place, is_new] = node_places_.try_emplace(name, node_names_.size());
    if (is_new) node_names_.push_back(name);
    nodes.push_back(place->second);
  }
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

RunIndex::RunIndex(const RunTable& table) : table_(table) {
  std::vector<std::vector<const Run*>> by_node(table.node_names().size());
  for (const Run& run : table.runs()) {
    for (const uint32_t node : run.nodes) by_node[node].push_back(&run);
    starts_[run.id].push_back(run.start);
  }
  for (const std::vector<const Run*>& runs : by_node) stretches_.push_back(StretchesOf(runs));
}

std::vector<RunIndex::Stretch> RunIndex::StretchesOf(const std::vector<const Run*>& runs) {
  std::map<Instant, Stretch> changes;
  for (const Run* run : runs) {
    for (const auto& [time, sign] : {std::pair(run->start, 1), std::pair(run->end, -1)}) {
      Stretch& change = changes[time];
      change.weight += sign * run->weight();
      change.runs += sign;
      change.gpu_runs += run->gpus > 0 ? sign : 0;
    }
  }
  std::vector<Stretch> stretches;
  Stretch open;
  for (const auto& [time, change] : changes) {
    open.period = {open.period.to, static_cast<double>(time)};
    if (open.runs > 0) stretches.push_back(open);
    open.runs += change.runs;
    open.gpu_runs += change.gpu_runs;
    open.weight = open.runs == 0 ? 0 : open.weight + change.weight;
  }
  return stretches;
}

Tenancy RunIndex::TenancyOf(const Run& run, uint32_t node) const {
  const TimeSpan period = run.period();
  const std::vector<Stretch>& stretches = stretches_[node];
  auto stretch = std::ranges::partition_point(
      stretches, [&](const Stretch& each) { return each.period.to <= period.from; });
  Tenancy tenancy;
  double shared = 0;
  double shared_with_gpu_run = 0;
  for (; stretch != stretches.end() && stretch->period.from < period.to; ++stretch) {
    const bool alone = stretch->runs == 1;
    tenancy.shares.push_back({stretch->period, alone ? 1 : run.weight() / stretch->weight});
    if (!alone) shared += stretch->period.length();
    if (stretch->gpu_runs > (run.gpus > 0 ? 1 : 0)) shared_with_gpu_run += stretch->period.length();
  }
  tenancy.shared = shared > kOverlapBorne * period.length();
  tenancy.shared_with_gpu_run = shared_with_gpu_run > kOverlapBorne * period.length();
  return tenancy;
}

bool RunIndex::HasEarlierRun(const Run& run) const {
  return std::ranges::min(starts_.at(run.id)) < run.start;
}

std::optional<Instant> RunIndex::StartOfNextRun(const Run& run) const {
  std::optional<Instant> next;
  for (const Instant start : starts_.at(run.id)) {
    if (start > run.start) next = std::min(start, next.value_or(start));
  }
  return next;
}

}  // namespace daybook::ingest
