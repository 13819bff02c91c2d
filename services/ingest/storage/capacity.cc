#include "services/ingest/storage/capacity.h"

#include <algorithm>
#include <future>
#include <map>
#include <utility>

#include "common/base/status.h"
#include "services/ingest/storage/mount.h"
#include "services/ingest/storage/zfs.h"

namespace daybook::ingest {
namespace {

struct HostAnswer {
  absl::StatusOr<Datasets> datasets;
  std::set<std::string> chosen;
};

std::map<std::string, HostAnswer> AskHosts(const StorageConfig& config,
                                           const std::vector<Filesystem>& filesystems,
                                           const std::function<bool()>& cancelled) {
  std::map<std::string, int> depths;
  for (const Filesystem& filesystem : filesystems) {
    const auto depth = std::ranges::count(filesystem.dataset, '/');
    depths[filesystem.host] = std::max(depths[filesystem.host], static_cast<int>(depth));
  }
  std::map<std::string, std::future<absl::StatusOr<Datasets>>> pending;
  for (const auto& [host, depth] : depths) {
    pending[host] = std::async(std::launch::async, ListDatasets, config, host, depth, cancelled);
  }
  std::map<std::string, HostAnswer> answers;
  for (auto& [host, answer] : pending) answers[host].datasets = answer.get();
  return answers;
}

absl::StatusOr<std::set<std::string>> DatasetsOf(const Filesystem& filesystem,
                                                 const Datasets& datasets) {
  if (filesystem.dataset.empty()) {
    std::set<std::string> pools = Pools(datasets);
    if (pools.empty()) return Failure("zfs lists no pool; check `host` in cluster.yaml");
    return pools;
  }
  if (!datasets.contains(filesystem.dataset)) {
    return Failure("zfs does not list its dataset; set `dataset` in cluster.yaml to POOL/NAME");
  }
  return std::set<std::string>{filesystem.dataset};
}

void AddRow(const Filesystem& filesystem, Space space, CapacityReading& reading) {
  v1::Filesystem& row = *reading.capacity.add_filesystems();
  row.set_name(filesystem.name);
  row.set_used_bytes(space.used);
  row.set_total_bytes(space.used + space.available);
}

// Each of these two adds its rows and faults to `reading`, and gives the space of all its rows.
Space ReadZfs(const StorageConfig& config, const std::vector<Filesystem>& filesystems,
              const std::function<bool()>& cancelled, CapacityReading& reading) {
  std::map<std::string, HostAnswer> answers = AskHosts(config, filesystems, cancelled);
  for (const Filesystem& filesystem : filesystems) {
    HostAnswer& answer = answers.at(filesystem.host);
    if (!answer.datasets.ok()) continue;
    const absl::StatusOr<std::set<std::string>> names = DatasetsOf(filesystem, *answer.datasets);
    if (!names.ok()) {
      reading.faults.push_back(At(filesystem.name, names.status()));
      continue;
    }
    answer.chosen.insert(names->begin(), names->end());
    AddRow(filesystem, SpaceOf(*answer.datasets, *names), reading);
  }
  Space total;
  for (const auto& [host, answer] : answers) {
    if (answer.datasets.ok()) {
      total.Add(SpaceOf(*answer.datasets, answer.chosen));
    } else {
      reading.faults.push_back(At(host.empty() ? "this machine" : host, answer.datasets.status()));
    }
  }
  return total;
}

Space ReadMounts(const StorageConfig& config, const std::vector<Filesystem>& filesystems,
                 const std::function<bool()>& cancelled, CapacityReading& reading) {
  std::vector<std::future<absl::StatusOr<Mount>>> pending;
  pending.reserve(filesystems.size());
  for (const Filesystem& filesystem : filesystems) {
    pending.push_back(std::async(std::launch::async, ReadMount, config, filesystem, cancelled));
  }
  std::vector<Mount> mounts;
  for (size_t place = 0; place < filesystems.size(); ++place) {
    absl::StatusOr<Mount> mount = pending[place].get();
    if (mount.ok()) {
      AddRow(filesystems[place], mount->space, reading);
      mounts.push_back(*std::move(mount));
    } else {
      reading.faults.push_back(At(filesystems[place].name, mount.status()));
    }
  }
  return SpaceOf(std::move(mounts));
}

}  // namespace

CapacityReading ReadCapacity(const StorageConfig& config,
                             const std::vector<Filesystem>& filesystems,
                             const std::function<bool()>& cancelled) {
  CapacityReading reading;
  if (filesystems.empty()) {
    reading.faults.push_back(Failure("no file system is named; add `filesystems` to cluster.yaml"));
  }
  std::vector<Filesystem> zfs;
  std::vector<Filesystem> mounted;
  for (const Filesystem& each : filesystems) (each.path.empty() ? zfs : mounted).push_back(each);
  Space total = ReadZfs(config, zfs, cancelled, reading);
  total.Add(ReadMounts(config, mounted, cancelled, reading));
  if (reading.faults.empty()) {
    reading.capacity.set_used_bytes(total.used);
    reading.capacity.set_total_bytes(total.used + total.available);
  }
  return reading;
}

}  // namespace daybook::ingest
