// Packs jobs into columns for the wire. This is where user names end.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include "common/base/interned.h"
#include "daybook/v1/ingest.pb.h"
#include "joblog/job/job.h"
#include "services/ingest/stream/node_cards.h"

namespace daybook::ingest {

using SendJobs = std::function<absl::Status(const v1::ReadJobsResponse&)>;

// One stream's batches. It hashes each person once. For one thread.
class JobBatcher : public JobSink {
 public:
  JobBatcher(std::string secret, NodeCards& cards, SendJobs send);

  absl::Status Add(const Job& job, const JobNames& names) override;
  // Sends the rows that are left.
  absl::Status Flush();

  // They are sent without their account: a nameless row must not count as one more person when
  // the gate decides whether a group is large enough to name.
  int64_t rows_without_user() const { return rows_without_user_; }
  // The log's users, accounts and clusters so far.
  const JobNames& names() const { return names_; }

 private:
  // For a mix of the log that means different cards on different nodes.
  static constexpr uint32_t kByNodes = std::numeric_limits<uint32_t>::max();
  // Not a power of two, which would make the columns compete for the same lines of the cache.
  static constexpr size_t kRows = 6000;
  static constexpr size_t kAtOnce = 100;
  static_assert(kRows % kAtOnce == 0);
  template <typename Value>
  using Cells = std::array<Value, kRows>;

  struct Columns {
    Cells<uint64_t> id;
    Cells<uint32_t> member, shape, submit, eligible, start, end;
    Cells<int32_t> elapsed_seconds;
    Cells<int64_t> used_cpu_seconds;
    Cells<char> state;
  };

  // As v1::JobBatch has them.
  struct SentMember {
    bool operator==(const SentMember&) const = default;

    uint32_t person, account;
  };
  struct SentShape {
    bool operator==(const SentShape& other) const {
      return std::memcmp(this, &other, sizeof other) == 0;
    }

    int32_t time_limit_seconds, cpus, nodes, memory_mib, billing;
    int32_t requested_cpus, requested_nodes, requested_gpus, requested_memory_mib;
    uint32_t partition, qos, cluster, gpu_mix;
  };

  // Numbers values for the stream. To bound its memory it may forget them, and so number one again.
  template <typename Value>
  class StreamTable {
   public:
    // They are numbered kAtOnce at a time.
    std::array<Value, kAtOnce> waiting;

    void Number(size_t count, uint32_t* numbers) {
      values_.AddAll({waiting.data(), count}, numbers);
      for (size_t at = 0; forgotten_ > 0 && at < count; ++at) numbers[at] += forgotten_;
    }
    // Those that were added since the last call.
    std::vector<Value> TakeNew() {
      std::vector<Value> added;
      while (sent_ < values_.size()) added.push_back(values_[sent_++]);
      if (sent_ > kMostRemembered) {
        forgotten_ += std::exchange(sent_, 0);
        values_ = {};
      }
      return added;
    }

   private:
    static constexpr uint32_t kMostRemembered = 50'000;

    Interned<Value, BytesHash> values_;
    uint32_t sent_ = 0;
    uint32_t forgotten_ = 0;
  };

  // Whether a table has grown since AddNames, which queues the new entries for the next batch.
  bool HasNewNames(const Job& job) const;
  absl::Status AddNames(const JobNames& names);
  // Gives the stream's number for it.
  absl::StatusOr<uint32_t> AddMix(const GpuMix& mix, uint32_t kind_of_nodes);
  absl::StatusOr<uint32_t> MixOnNodes(const Job& job, const JobNames& names);
  [[gnu::noinline]] absl::Status AddOddRow(const Job& job, const JobNames& names);
  absl::Status AddRow(const Job& job, uint32_t mix);
  // For the rows since the last call.
  void NumberMembersAndShapes();
  [[gnu::noinline]] absl::Status EndStretch();
  void FillMembersAndShapes(v1::JobBatch& batch);

  std::string secret_;
  NodeCards& cards_;
  SendJobs send_;
  v1::ReadJobsResponse message_;
  std::unique_ptr<Columns> columns_;
  size_t rows_ = 0;
  size_t waiting_ = 0;
  StreamTable<SentMember> members_;
  StreamTable<SentShape> shapes_;
  int64_t rows_without_user_ = 0;
  JobNames names_;

  // How much of each table the stream has.
  size_t people_ = 0;
  size_t accounts_ = 0;
  size_t partitions_ = 0;
  size_t qos_ = 0;
  size_t clusters_ = 0;
  uint32_t mixes_ = 0;
  // The stream's number for each of the log's mixes, and for one of them on a kind of nodes.
  std::vector<uint32_t> log_mixes_;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint32_t> node_mixes_;
};

}  // namespace daybook::ingest
