#include "joblog/hardware/cards.h"

#include <algorithm>
#include <cmath>

#include "joblog/job/job.h"

namespace daybook {

CardsByModel CardsIn(const GpuMix& mix, const ClusterConfig& cluster) {
  CardsByModel cards;
  int32_t untyped = mix.total;
  for (const GpuMix::Typed& typed : mix.typed) {
    const CardPart part = cluster.PartOf(typed.model);
    cards[part.card] += typed.count * part.share;
    untyped -= typed.count;
  }
  if (untyped > 0) cards[""] += untyped;
  return cards;
}

double TotalCards(const CardsByModel& cards) {
  double total = 0;
  for (const auto& [model, count] : cards) total += count;
  return total;
}

void CardPool::Add(const SlurmNode& node) {
  const GpuMix& offered = node.*unit_.offered;
  // Typed shards belong to the GPUs of their type. The units that remain belong to the other GPUs.
  GpuMix rest = node.gpus;
  int32_t units = offered.total;
  for (const GpuMix::Typed& entry : offered.typed) {
    const auto gpus = std::ranges::find(rest.typed, entry.model, &GpuMix::Typed::model);
    if (gpus == rest.typed.end()) continue;
    AddCards(CardsIn({gpus->count, {*gpus}}, cluster_), entry.count);
    units -= entry.count;
    rest.total -= gpus->count;
    rest.typed.erase(gpus);
  }
  if (units > 0 && rest.total > 0) AddCards(CardsIn(rest, cluster_), units);
}

void CardPool::AddCards(const CardsByModel& cards, int64_t units) {
  const double each = TotalCards(cards) / static_cast<double>(units);
  if (units_ > 0 && std::abs(each * static_cast<double>(units_) / TotalCards(cards_) - 1) > 1e-6) {
    differ_ = true;
  }
  for (const auto& [model, count] : cards) cards_[model] += count;
  units_ += units;
}

UnitWorth CardPool::Worth() const {
  UnitWorth worth;
  if (cards_.size() == 1) worth.model = cards_.begin()->first;
  const std::optional<int64_t> given =
      unit_.per_card == nullptr ? std::nullopt : cluster_.*unit_.per_card;
  if (given) {
    worth.cards = 1 / static_cast<double>(*given);
  } else if (units_ > 0) {
    worth.cards = TotalCards(cards_) / static_cast<double>(units_);
    worth.is_mean = differ_;
  }
  return worth;
}

int64_t Installed::gpus() const {
  int64_t total = 0;
  for (const auto& [model, count] : gpus_by_model) total += count;
  return total;
}

Installed InstalledIn(const Nodes& nodes, const ClusterConfig& cluster) {
  Installed sum;
  for (const auto& [name, node] : nodes) {
    sum.nodes_online += node.online;
    sum.cpus += node.cpus;
    sum.memory_mib += node.memory_mib;
    for (const auto& [model, shares] : CardsIn(node.gpus, cluster)) {
      sum.gpus_by_model[model.empty() ? kUnspecifiedModel : model] += WholeCards(shares);
      if (node.online) sum.gpus_online += WholeCards(shares);
    }
  }
  return sum;
}

}  // namespace daybook
