#include "prediction/training/baselines.h"

#include <algorithm>
#include <deque>
#include <utility>

#include <absl/container/flat_hash_map.h>

namespace daybook::prediction {
namespace {

constexpr size_t kRollingJobs = 500;

int32_t SecondsBetween(Instant from, Instant to) { return std::min<int64_t>(to - from, 1 << 30); }

// Calls `predict` for each job in turn, after `learn` for each run whose `event` came earlier.
template <typename Learn, typename Predict>
void InTimeOrder(const JobHistory& history, Instant HistoryJob::*event, Learn learn,
                 Predict predict) {
  std::vector<std::pair<Instant, uint32_t>> events;
  for (uint32_t index = 0; index < history.jobs.size(); ++index) {
    const HistoryJob& job = history.jobs[index];
    if (job.started() && job.*event != kNoTime) events.emplace_back(job.*event, index);
  }
  std::sort(events.begin(), events.end());
  auto next = events.begin();
  for (const HistoryJob& job : history.jobs) {
    for (; next != events.end() && next->first < job.submit; ++next)
      learn(history.jobs[next->second]);
    predict(job);
  }
}

class RollingWindow {
 public:
  void Add(int32_t value) {
    arrived_.push_back(value);
    sorted_.insert(std::upper_bound(sorted_.begin(), sorted_.end(), value), value);
    if (arrived_.size() <= kRollingJobs) return;
    sorted_.erase(std::lower_bound(sorted_.begin(), sorted_.end(), arrived_.front()));
    arrived_.pop_front();
  }
  int32_t Quantile(double level) const {
    return sorted_.empty() ? 0 : sorted_[static_cast<size_t>(level * sorted_.size())];
  }

 private:
  std::deque<int32_t> arrived_;
  std::vector<int32_t> sorted_;
};

struct LastTwo {
  void Add(int32_t runtime) {
    earlier = last < 0 ? runtime : last;
    last = runtime;
  }
  int32_t mean() const { return (int64_t{earlier} + last) / 2; }

  int32_t earlier = kUnknown;
  int32_t last = kUnknown;
};

}  // namespace

std::vector<Estimate> RollingWaits(const JobHistory& history, double confidence) {
  std::vector<RollingWindow> windows(history.partitions.size());
  std::vector<Estimate> estimates;
  InTimeOrder(
      history, &HistoryJob::start,
      [&](const HistoryJob& job) {
        windows[job.request.partition].Add(SecondsBetween(job.submit, job.start));
      },
      [&](const HistoryJob& job) {
        const RollingWindow& window = windows[job.request.partition];
        estimates.push_back(
            {window.Quantile(1 - confidence), window.Quantile(0.5), window.Quantile(confidence)});
      });
  return estimates;
}

std::vector<int32_t> LastTwoRuntimes(const JobHistory& history) {
  absl::flat_hash_map<uint32_t, LastTwo> people;
  LastTwo anybody;
  std::vector<int32_t> runtimes;
  InTimeOrder(
      history, &HistoryJob::end,
      [&](const HistoryJob& job) {
        people[job.user].Add(SecondsBetween(job.start, job.end));
        anybody.Add(SecondsBetween(job.start, job.end));
      },
      [&](const HistoryJob& job) {
        const int32_t limit = job.request.limit_seconds;
        const int32_t own = people[job.user].mean();
        if (limit > 0) {
          runtimes.push_back(own < 0 ? limit : std::min(own, limit));
        } else {
          runtimes.push_back(std::max(0, own < 0 ? anybody.mean() : own));
        }
      });
  return runtimes;
}

}  // namespace daybook::prediction
