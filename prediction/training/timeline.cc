#include "prediction/training/timeline.h"

#include <algorithm>

#include "prediction/model/grid.h"
#include "prediction/training/people.h"

namespace daybook::prediction {
namespace {

constexpr size_t kFewestJobsForFigures = 30;
constexpr size_t kJobsForFigures = 500;
constexpr size_t kPeakDays = 30;

// The spans of the last jobs of `indices`, ascending, going further back until they are of enough
// people. Empty if they never are.
template <typename Span>
std::vector<int64_t> LatestSpans(const std::vector<uint32_t>& indices, const JobHistory& history,
                                 int64_t fewest_people, Span span) {
  PeopleCount people(fewest_people);
  std::vector<int64_t> spans;
  for (auto index = indices.rbegin(); index != indices.rend(); ++index) {
    if (spans.size() >= kJobsForFigures && people.enough()) break;
    spans.push_back(span(history.jobs[*index]));
    people.Add(history.jobs[*index].user);
  }
  if (!people.enough() || spans.size() < kFewestJobsForFigures) return {};
  std::sort(spans.begin(), spans.end());
  return spans;
}

}  // namespace

Timeline::Timeline(const JobHistory& history, const Calendar& calendar,
                   const Disclosure& disclosure)
    : history_(history),
      calendar_(calendar),
      disclosure_(disclosure),
      places_(history.jobs.size()),
      partitions_(history.partitions.size()),
      qos_(history.qos.size()) {}

void Timeline::Put(Pool& pool, uint32_t index, const QueuedJob& job) {
  places_[index] = pool.indices.size();
  pool.queue.Put(job);
  pool.indices.push_back(index);
}

QueuedJob Timeline::Take(Pool& pool, uint32_t index) {
  const uint32_t place = places_[index];
  const QueuedJob job = pool.queue.Take(place);
  pool.indices[place] = pool.indices.back();
  places_[pool.indices[place]] = place;
  pool.indices.pop_back();
  return job;
}

void Timeline::Submit(uint32_t index, const QueuedJob& queued) {
  const HistoryJob& job = history_.jobs[index];
  Put(pending_, index, queued);
  if (job.started()) events_.emplace(job.start, Change::kStart, index);
  if (job.end == kNoTime) return;
  events_.emplace(job.end, job.end == job.start ? Change::kEndAtOnce : Change::kEnd, index);
}

void Timeline::Start(uint32_t index) {
  const HistoryJob& job = history_.jobs[index];
  QueuedJob queued = Take(pending_, index);
  queued.start = job.start;
  queued.request = job.held();
  Put(running_, index, queued);
  for (Label* label : {&cluster_, &partitions_[job.request.partition], &qos_[job.request.qos]}) {
    label->started.push_back(index);
    label->load.size += job.held().size();
    label->load.gpus += job.given_gpus;
    Load& peak = label->peaks.back();
    peak = {std::max(peak.size, label->load.size), std::max(peak.gpus, label->load.gpus)};
  }
}

void Timeline::End(uint32_t index) {
  const HistoryJob& job = history_.jobs[index];
  Take(job.started() ? running_ : pending_, index);
  if (!job.started()) return;
  for (Label* label : {&cluster_, &partitions_[job.request.partition], &qos_[job.request.qos]}) {
    label->finished.push_back(index);
    label->load.size -= job.held().size();
    label->load.gpus -= job.given_gpus;
  }
  if (job.user != 0) past_[job.user].push_back({job.request, job.submit, job.start, job.end});
}

void Timeline::AdvanceTo(Instant now) {
  while (!events_.empty() && std::get<Instant>(events_.top()) < now) {
    const auto [time, change, index] = events_.top();
    events_.pop();
    change == Change::kStart ? Start(index) : End(index);
  }
}

void Timeline::Refresh(Label& label, int32_t& numbered) const {
  Load peak;
  for (const Load& day : label.peaks) {
    peak = {std::max(peak.size, day.size), std::max(peak.gpus, day.gpus)};
  }
  label.peaks.push_back(label.load);
  if (label.peaks.size() > kPeakDays) label.peaks.pop_front();

  const std::vector<int64_t> runtimes =
      LatestSpans(label.finished, history_, disclosure_.fewest_people,
                  [](const HistoryJob& job) { return job.end - job.start; });
  if (runtimes.empty()) return;
  const std::vector<int64_t> waits =
      LatestSpans(label.started, history_, disclosure_.fewest_people,
                  [](const HistoryJob& job) { return job.start - job.submit; });
  Figures& figures = label.figures;
  if (figures.number == 0) figures.number = ++numbered;
  figures.wait_p50 = Coarse(waits[waits.size() / 2]);
  figures.wait_p90 = Coarse(waits[waits.size() * 9 / 10]);
  figures.runtime_p50 = Coarse(runtimes[runtimes.size() / 2]);
  figures.runtime_p90 = Coarse(runtimes[runtimes.size() * 9 / 10]);
  figures.peak_size = std::min<int64_t>(peak.size, 1 << 30);
  figures.peak_gpus = std::min<int64_t>(peak.gpus, 1 << 30);
}

// Numbers go by name among the labels that qualify on one night: the order of a log's tables can
// depend on what happens later.
void Timeline::RefreshAll(std::vector<Label>& labels, const std::vector<std::string>& names,
                          const std::optional<std::set<std::string>>& allowed) const {
  std::map<std::string, Label*> by_name;
  int32_t numbered = 0;
  for (size_t i = 0; i < labels.size(); ++i) {
    if (allowed && !allowed->contains(names[i])) continue;
    by_name[names[i]] = &labels[i];
    numbered = std::max(numbered, labels[i].figures.number);
  }
  for (const auto& [name, label] : by_name) {
    label->figures.name = name;
    if (!label->started.empty()) Refresh(*label, numbered);
  }
}

void Timeline::RunNight() {
  int32_t numbered = 0;
  Refresh(cluster_, numbered);
  RefreshAll(partitions_, history_.partitions, disclosure_.partitions);
  RefreshAll(qos_, history_.qos, disclosure_.qos);
}

Situation Timeline::SituationOf(uint32_t index) const {
  const HistoryJob& job = history_.jobs[index];
  const auto own = past_.find(job.user);
  return {.now = job.submit,
          .local_time = absl::ToCivilHour(absl::FromUnixSeconds(job.submit), calendar_.zone()),
          .request = job.request,
          .user = job.user,
          .pending = &pending_.queue,
          .running = &running_.queue,
          .own = own == past_.end() ? absl::Span<const PastJob>() : own->second,
          .cluster = cluster_.shown(),
          .partition = partitions_[job.request.partition].shown(),
          .qos = qos_[job.request.qos].shown()};
}

NightlyFigures Timeline::figures() const {
  const auto shown = [](const std::vector<Label>& labels) {
    std::vector<Figures> figures;
    for (const Label& label : labels) {
      if (label.shown() != nullptr) figures.push_back(label.figures);
    }
    std::sort(figures.begin(), figures.end(),
              [](const Figures& a, const Figures& b) { return a.number < b.number; });
    return figures;
  };
  return {cluster_.figures, shown(partitions_), shown(qos_)};
}

}  // namespace daybook::prediction
