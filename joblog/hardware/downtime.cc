#include "joblog/hardware/downtime.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include <absl/strings/match.h>

#include "joblog/hardware/cards.h"

namespace daybook {
namespace {

using SpanList = std::vector<const NodeSpan*>;
using ResourceAmounts = ByResource<double>;

// sreport leaves an event with the maintenance flag to its reservation.
bool IsBookedEvent(const NodeSpan& event) {
  return !absl::StrContains(event.state, '$') && !absl::StrContains(event.state, "MAINT");
}

// "IDLE~" sleeps; "DOWN~" and "DRAIN~" would not take a job.
bool IsSleep(const NodeSpan& event) {
  return absl::StartsWith(event.state, "POW") ||
         (absl::StartsWith(event.state, "IDLE") &&
          event.state.find_first_of("~%#!") != std::string::npos);
}

ResourceAmounts AmountsIn(const Tres& tres, const ClusterConfig& cluster) {
  ResourceAmounts amounts{};
  amounts[Resource::kGpu] = TotalCards(CardsIn(tres.gpus, cluster));
  amounts[Resource::kCpu] = std::max(tres.cpus, 0);
  amounts[Resource::kMemory] = static_cast<double>(std::max<int64_t>(tres.memory_mib, 0));
  return amounts;
}

struct NodeHistory {
  // Those that sreport books as down time.
  SpanList events;
  SpanList maintenance;
  const NodeSpan* any_event = nullptr;
};

class DowntimeCorrector {
 public:
  DowntimeCorrector(const Nodes& nodes, const Config& config, Date since, Date until)
      : nodes_(nodes),
        config_(config),
        from_(config.calendar.Start(since)),
        to_(config.calendar.Start(until)) {}

  void AddNode(const std::string& name, const NodeHistory& history) {
    for (const NodeSpan* event : history.events) {
      if (!IsSleep(*event)) continue;
      const ResourceAmounts amounts = *HardwareOf(name, event);
      for (const Resource resource : kResources) {
        Add(*event, history.maintenance, resource, -amounts[resource]);
      }
    }
    if (history.maintenance.empty()) return;
    // sinfo has the resources that accounting does not track, too.
    const std::optional<ResourceAmounts> amounts =
        HardwareOf(name, nodes_.contains(name) ? nullptr : history.any_event);
    for (const Resource resource : kResources) {
      SpanList counted = history.events;
      SpanList missed;
      for (const NodeSpan* reservation : history.maintenance) {
        const bool booked = !absl::StrContains(reservation->state, "IGNORE_JOBS") &&
                            AmountsIn(reservation->tres, config_.cluster)[resource] > 0;
        (booked ? counted : missed).push_back(reservation);
      }
      for (const NodeSpan* reservation : missed) {
        Add(*reservation, counted, resource, amounts.value_or(ResourceAmounts{})[resource]);
        counted.push_back(reservation);
      }
    }
    change.unknown_nodes += !amounts;
  }

  DowntimeChange change;

 private:
  // What the node had at `event`, or without one what it has now.
  std::optional<ResourceAmounts> HardwareOf(const std::string& name, const NodeSpan* event) const {
    const auto node = nodes_.find(name);
    if (event == nullptr && node == nodes_.end()) return std::nullopt;
    Tres tres;
    if (event != nullptr) {
      tres = event->tres;
    } else {
      tres.cpus = node->second.cpus;
      tres.memory_mib = node->second.memory_mib;
    }
    // Where accounting tracks no types, only sinfo tells slices from cards.
    if (node != nodes_.end() && (event == nullptr || node->second.gpus.total == tres.gpus.total)) {
      tres.gpus = node->second.gpus;
    }
    return AmountsIn(tres, config_.cluster);
  }

  // Adds `amount` for each second of `span` that none of `others` covers.
  void Add(const NodeSpan& span, SpanList others, Resource resource, double amount) {
    std::ranges::sort(others, {}, &NodeSpan::start);
    Instant from = std::max(span.start, from_);
    const Instant to = std::min(span.end, to_);
    for (const NodeSpan* other : others) {
      AddBetween(from, std::min(to, other->start), resource, amount);
      from = std::max(from, other->end);
    }
    AddBetween(from, to, resource, amount);
  }

  void AddBetween(Instant from, Instant to, Resource resource, double amount) {
    while (from < to) {
      const Date date = config_.calendar.DateOf(from);
      const Instant stop = std::min(to, config_.calendar.Start(date + 1));
      change.days[date][resource] += amount * static_cast<double>(stop - from);
      from = stop;
    }
  }

  const Nodes& nodes_;
  const Config& config_;
  Instant from_;
  Instant to_;
};

}  // namespace

DowntimeChange CorrectDowntime(const Outages& outages, const Nodes& nodes, const Config& config,
                               Date since, Date until) {
  std::map<std::string, NodeHistory> histories;
  for (const NodeSpan& event : outages.events) {
    for (const std::string& name : event.nodes) {
      histories[name].any_event = &event;
      if (IsBookedEvent(event)) histories[name].events.push_back(&event);
    }
  }
  for (const NodeSpan& reservation : outages.reservations) {
    if (!absl::StrContains(reservation.state, "MAINT")) continue;
    for (const std::string& name : reservation.nodes) {
      histories[name].maintenance.push_back(&reservation);
    }
  }
  DowntimeCorrector corrector(nodes, config, since, until);
  for (const auto& [name, history] : histories) corrector.AddNode(name, history);
  return std::move(corrector.change);
}

}  // namespace daybook
