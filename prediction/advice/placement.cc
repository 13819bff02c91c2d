#include "prediction/advice/placement.h"

#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

#include "common/base/status.h"
#include "common/base/text.h"
#include "joblog/slurm/time_limit.h"

namespace daybook::prediction {
namespace {

struct RequestedAmounts {
  int64_t nodes = 0;
  int64_t cpus = 0;
  int64_t gpus = 0;
};

// What the job takes in all if it gets `nodes`.
RequestedAmounts NeedOn(const JobShape& shape, int64_t nodes) {
  const auto kept = [](int64_t count) { return std::min<int64_t>(count, 1 << 30); };
  const int64_t tasks =
      kept(shape.tasks > 0 ? shape.tasks : nodes * std::max<int64_t>(1, shape.tasks_per_node));
  const int64_t gpus =
      kept(std::max({shape.gpus, nodes * shape.gpus_per_node, tasks * shape.gpus_per_task}));
  const int64_t cpus = tasks * std::max<int64_t>(1, shape.cpus_per_task);
  return {nodes, kept(std::max({cpus, nodes, gpus * shape.cpus_per_gpu})), gpus};
}

// The least that each of the job's nodes must have.
RequestedAmounts NeedOfEachNode(const JobShape& shape) {
  const int64_t tasks = shape.tasks > 0 ? 1 : std::max<int64_t>(1, shape.tasks_per_node);
  const int64_t gpus =
      std::max<int64_t>({shape.gpus_per_node, tasks * shape.gpus_per_task, shape.gpus > 0});
  const int64_t cpus = tasks * std::max<int64_t>(1, shape.cpus_per_task);
  return {1, std::max({cpus, gpus * shape.cpus_per_gpu, shape.fewest_cpus_per_node}), gpus};
}

// What the nodes of `group` can each give this job.
RequestedAmounts Offer(const JobShape& shape, const NodeGroup& group) {
  RequestedAmounts offer{group.nodes, group.cpus, shape.gpu_type.empty() ? group.gpus.total : 0};
  for (const GpuMix::Typed& typed : group.gpus.typed) {
    if (typed.model == shape.gpu_type) offer.gpus += typed.count;
  }
  if (shape.mib_per_cpu > 0)
    offer.cpus = std::min(offer.cpus, group.memory_mib / shape.mib_per_cpu);
  if (shape.cpus_per_task > 0) offer.cpus -= offer.cpus % shape.cpus_per_task;
  const RequestedAmounts least = NeedOfEachNode(shape);
  const bool fits = offer.cpus >= least.cpus && offer.gpus >= least.gpus &&
                    group.memory_mib >= shape.mib_per_node;
  if (!fits) offer.nodes = 0;
  if (shape.gpus_per_node > 0) offer.gpus = least.gpus;
  if (shape.gpus_per_task > 0) {
    // A task has its CPUs and its GPUs on one node.
    const int64_t cpus_per_task = std::max<int64_t>(1, shape.cpus_per_task);
    const int64_t tasks = std::min(offer.cpus / cpus_per_task, offer.gpus / shape.gpus_per_task);
    offer.gpus = std::max(least.gpus, tasks * shape.gpus_per_task);
  }
  return offer;
}

std::string Described(const RequestedAmounts& amounts, const JobShape& shape) {
  std::string text = Counted(amounts.cpus, "CPU");
  if (amounts.gpus > 0) absl::StrAppend(&text, " and ", Counted(amounts.gpus, "GPU"));
  if (amounts.gpus > 0 && !shape.gpu_type.empty())
    absl::StrAppend(&text, " of type ", Quoted(shape.gpu_type));
  return text;
}

// Takes the largest nodes, and as few as will do.
absl::StatusOr<RequestedAmounts> FindRoom(const JobShape& shape, const Partition& partition,
                                          bool in_service_only) {
  std::vector<RequestedAmounts> offers;
  for (const NodeGroup& group : partition.groups) {
    const RequestedAmounts offer = Offer(shape, group);
    if (offer.nodes > 0 && (group.in_service || !in_service_only)) offers.push_back(offer);
  }
  const RequestedAmounts each = NeedOfEachNode(shape);
  if (offers.empty()) {
    const int64_t mib =
        std::max(shape.mib_per_node, shape.mib_per_cpu * std::min<int64_t>(each.cpus, 1 << 30));
    return Failure("no node has ", Described(each, shape),
                   mib > 0 ? absl::StrCat(" with ", Grouped(mib), " MiB") : "");
  }
  std::sort(offers.begin(), offers.end(),
            [&](const RequestedAmounts& a, const RequestedAmounts& b) {
              return std::tuple(each.gpus > 0 ? a.gpus : 0, a.cpus) >
                     std::tuple(each.gpus > 0 ? b.gpus : 0, b.cpus);
            });
  int64_t fewest = std::max<int64_t>({1, shape.fewest_nodes, partition.fewest_nodes});
  if (shape.tasks_per_node > 0) {
    fewest = std::max(fewest, (shape.tasks + shape.tasks_per_node - 1) / shape.tasks_per_node);
  }
  RequestedAmounts have;
  for (const RequestedAmounts& offer : offers) {
    for (int64_t i = 0; i < offer.nodes && (shape.most_nodes == 0 || have.nodes < shape.most_nodes);
         ++i) {
      have = {have.nodes + 1, have.cpus + offer.cpus, have.gpus + offer.gpus};
      const RequestedAmounts need = NeedOn(shape, have.nodes);
      const std::vector<int64_t>& counts = shape.node_counts;
      if (!counts.empty() && !std::binary_search(counts.begin(), counts.end(), have.nodes))
        continue;
      if (have.nodes >= fewest && have.cpus >= need.cpus && have.gpus >= need.gpus) return need;
    }
  }
  if (have.nodes < fewest) {
    return Failure("the job needs ", Counted(fewest, "node"), ", and can have at most ",
                   have.nodes);
  }
  if (!shape.node_counts.empty())
    return Failure("the job fits on none of its listed counts of nodes");
  if (each.gpus == 0) have.gpus = 0;
  return Failure("the job needs ", Described(NeedOn(shape, fewest), shape),
                 ", and can have at most ", Described(have, shape), " on ",
                 Counted(have.nodes, "node"));
}

}  // namespace

absl::StatusOr<Request> Place(const JobShape& shape, const Partition& partition) {
  const int32_t longest = partition.longest_seconds;
  int32_t limit = shape.limit_seconds;
  if (limit == 0) limit = partition.default_seconds > 0 ? partition.default_seconds : longest;
  if (longest > 0 && (limit > longest || limit == kUnknown)) {
    return Failure("its longest time limit is ", FormatTimeLimit(longest));
  }
  ASSIGN_OR_RETURN(const RequestedAmounts need, FindRoom(shape, partition, false));
  if (partition.most_nodes > 0 && need.nodes > partition.most_nodes) {
    return Failure("it gives a job at most ", Counted(partition.most_nodes, "node"));
  }
  if (!partition.up) return Failure("it is not starting jobs now");
  if (!FindRoom(shape, partition, true).ok()) {
    return Failure("the job needs nodes that are down or drained now");
  }
  return Request{static_cast<int32_t>(need.cpus), static_cast<int32_t>(need.nodes),
                 static_cast<int32_t>(need.gpus), limit};
}

}  // namespace daybook::prediction
