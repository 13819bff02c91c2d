// Rows to and from column batches, the form in which they are both sent and stored.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status.h>

#include "daybook/v1/stored.pb.h"
#include "joblog/job/job.h"
#include "services/aggregate/rows/row_table.h"

namespace daybook::aggregate {

// Adds one stream's batches to a table. A batch whose columns disagree in length, or index nothing,
// is an error.
class BatchReader {
 public:
  // Requested resources add to no figure, and are dropped unless `keep_requests`. With a
  // `cluster`, in lower case, rows that name another are passed over.
  BatchReader(RowTable& table, bool keep_requests, std::string cluster = "")
      : table_(table), keep_requests_(keep_requests), cluster_(std::move(cluster)) {}

  // `secret` is the fingerprint of the secret behind the batch's hashes.
  absl::Status AddFresh(const v1::JobBatch& batch, uint64_t secret);
  absl::Status AddStored(const v1::StoredRows& stored);

  // Those that the stream has named, in lower case.
  const std::set<std::string>& clusters() const { return cluster_names_; }

 private:
  struct StreamShape {
    uint32_t number : kRowIndexBits = 0;
    uint32_t gone : 1 = 0;
    uint32_t wanted : 1 = 0;
  };

  void AddNames(const v1::JobBatch& batch);
  // Each of these three gives false for a malformed batch.
  bool AddMembers(const v1::JobBatch& batch, size_t count);
  bool AddShapes(const v1::JobBatch& batch, absl::Span<const uint32_t> gone_at, size_t count);
  bool AddRows(const v1::JobBatch& batch, bool fresh);
  absl::Status Add(const v1::JobBatch& batch, absl::Span<const uint32_t> gone_at, bool fresh);

  RowTable& table_;
  bool keep_requests_;
  std::string cluster_;
  std::set<std::string> cluster_names_;
  // Stands in for the people of a log that names none.
  uint32_t nobody_ = 0;
  // The table's number for each of the stream's.
  std::vector<uint32_t> people_;
  std::vector<uint32_t> accounts_;
  std::vector<uint32_t> partitions_;
  std::vector<uint32_t> qos_;
  std::vector<uint32_t> gpu_mixes_;
  // For each of the stream's clusters, 1 if its rows are wanted.
  std::vector<uint32_t> wanted_clusters_;
  std::vector<uint32_t> members_;
  std::vector<StreamShape> shapes_;
};

// The table's rows at `indices`.
v1::StoredRows PackRows(const RowTable& table, absl::Span<const uint32_t> indices);

// Gives `sink` the rows that the log still shows, by submit time. A user is a hash in hex.
absl::Status VisitRows(const RowTable& table, JobSink& sink);

}  // namespace daybook::aggregate
