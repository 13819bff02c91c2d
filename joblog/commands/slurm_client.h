// Asks Slurm, and reads its answers.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/status/statusor.h>

#include "common/base/calendar.h"
#include "common/base/reporter.h"
#include "common/config/config.h"
#include "joblog/commands/runner.h"
#include "joblog/slurm/sacctmgr.h"
#include "joblog/slurm/sinfo.h"
#include "joblog/slurm/sreport.h"

namespace daybook {

// What `sacctmgr show config` says. From 26.05 it says nothing true of slurmdbd's PrivateData or
// version, but repeats the client's.
struct SlurmSettings {
  // PrivateData has "jobs": in slurmdbd.conf, which limits sacct, and in slurm.conf, for squeue.
  std::optional<bool> accounting_is_private;
  bool queue_is_private = false;
  // MaxQueryTimeRange.
  std::optional<int64_t> longest_query_seconds;
  std::string client_version;
  // Empty if it is not told.
  std::string server_version;
};

// The cluster that the clients speak to. One slurmdbd may serve others too.
struct LocalCluster {
  // In lower case; empty if the database has no cluster.
  std::string name;
  // What its accounting records now, such as "gres/gpu", "gres/gpu:a100" and "gres/shard".
  std::set<std::string> tracked;
};

// An error names the command, the cause and the remedy. For one thread.
class SlurmClient {
 public:
  // `reporter` is asked whether to stop.
  SlurmClient(const Config& config, const Reporter& reporter)
      : config_(config), reporter_(reporter) {}

  // sacct's whole answer, with a header, for the jobs that waited or ran in a span. kOutOfRange if
  // the span is too long for Slurm or for us.
  absl::StatusOr<std::string> Jobs(Instant from, Instant to) const;
  absl::StatusOr<UsageRows> Usage(Instant from, Instant to) const;
  absl::StatusOr<Nodes> ListNodes() const;
  // The jobs that the controller knows.
  absl::StatusOr<absl::flat_hash_set<uint64_t>> QueuedIds() const;

  absl::StatusOr<std::vector<NodeSpan>> Events(Instant from, Instant to) const;
  absl::StatusOr<std::vector<NodeSpan>> Reservations(const std::string& cluster, Instant from,
                                                     Instant to) const;
  // The events in which the cluster registered its hardware, from the first that is kept.
  absl::StatusOr<std::vector<NodeSpan>> Registrations() const;
  // Empty if Slurm does not show us the whole tree.
  absl::StatusOr<AccountParents> Accounts(const std::string& cluster) const;
  // Deleted ones too. Empty if Slurm does not show us all.
  absl::StatusOr<std::vector<std::string>> Users() const;

  absl::StatusOr<SlurmSettings> Settings() const;
  absl::StatusOr<LocalCluster> Cluster() const;
  // Whether slurmdbd takes us for an operator or more, to whom nothing is private.
  absl::StatusOr<bool> IsOperator() const;
  // The lines of `sacctmgr -nP show WORDS`.
  absl::StatusOr<std::vector<std::string>> Show(std::vector<std::string> words) const;

 private:
  absl::StatusOr<std::string> Run(const SlurmCommand& command) const;
  template <typename Value>
  absl::StatusOr<Value> Ask(const SlurmCommand& command,
                            absl::StatusOr<Value> (*read)(LineReader&)) const;
  absl::StatusOr<std::vector<NodeSpan>> LocalEvents(const SlurmCommand& command) const;

  const Config& config_;
  const Reporter& reporter_;
};

}  // namespace daybook
