// Steps through a history, and shows at each instant only what had happened strictly before it.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <queue>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "common/base/calendar.h"
#include "prediction/model/model.h"
#include "prediction/model/queue.h"
#include "prediction/training/history.h"

namespace daybook::prediction {

// What a model may name, and how many people each of its numbers must rest on.
struct Disclosure {
  int64_t fewest_people = 3;
  // No value allows every name.
  std::optional<std::set<std::string>> partitions;
  std::optional<std::set<std::string>> qos;
  // For a model that is only scored: `fewest_people` applies once the log has named that many.
  bool waived_at_first = false;
};

class Timeline {
 public:
  // The arguments must outlive it.
  Timeline(const JobHistory& history, const Calendar& calendar, const Disclosure& disclosure);

  // Applies the starts and ends before `now`, which never goes back.
  void AdvanceTo(Instant now);
  // Works out the figures that the next day's situations hold.
  void RunNight();
  // What the owner of job `index` sees. It is good until the timeline changes.
  Situation SituationOf(uint32_t index) const;
  // Puts job `index` in the queue as `queued`.
  void Submit(uint32_t index, const QueuedJob& queued);

  NightlyFigures figures() const;
  // The jobs that have started, that have run to an end, and that wait.
  const std::vector<uint32_t>& started() const { return cluster_.started; }
  const std::vector<uint32_t>& finished() const { return cluster_.finished; }
  const std::vector<uint32_t>& waiting() const { return pending_.indices; }

 private:
  struct Load {
    int64_t size = 0;
    int64_t gpus = 0;
  };
  // The cluster, a partition or a QOS.
  struct Label {
    const Figures* shown() const { return figures.number > 0 ? &figures : nullptr; }

    std::vector<uint32_t> started;
    std::vector<uint32_t> finished;
    Load load;
    // One for each recent day; the last is today's.
    std::deque<Load> peaks{Load{}};
    Figures figures;
  };
  struct Pool {
    Queue queue;
    // Of each job of `queue`, in the history.
    std::vector<uint32_t> indices;
  };
  // Within a second, earlier runs end before jobs start, lest a peak count both.
  enum class Change { kEnd, kStart, kEndAtOnce };
  using Event = std::tuple<Instant, Change, uint32_t>;

  void Put(Pool& pool, uint32_t index, const QueuedJob& job);
  QueuedJob Take(Pool& pool, uint32_t index);
  void Start(uint32_t index);
  void End(uint32_t index);
  void Refresh(Label& label, int32_t& numbered) const;
  void RefreshAll(std::vector<Label>& labels, const std::vector<std::string>& names,
                  const std::optional<std::set<std::string>>& allowed) const;

  const JobHistory& history_;
  const Calendar& calendar_;
  const Disclosure& disclosure_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
  Pool pending_;
  Pool running_;
  // Each job's place in the pool that it is in.
  std::vector<uint32_t> places_;
  absl::flat_hash_map<uint32_t, std::vector<PastJob>> past_;
  Label cluster_;
  std::vector<Label> partitions_;
  std::vector<Label> qos_;
};

}  // namespace daybook::prediction
