#include "services/ingest/stream/job_batcher.h"

#include <algorithm>
#include <cstring>

#include "common/base/status.h"
#include "common/crypto/digest.h"

namespace daybook::ingest {
namespace {

using google::protobuf::RepeatedField;
using google::protobuf::RepeatedPtrField;

void AppendNew(const std::vector<std::string>& table, size_t& sent,
               RepeatedPtrField<std::string>& to) {
  while (sent < table.size()) *to.Add() = table[sent++];
}

void CopyNew(const std::vector<std::string>& table, std::vector<std::string>& copy) {
  while (copy.size() < table.size()) copy.push_back(table[copy.size()]);
}

template <typename Value, typename Cell>
void Fill(RepeatedField<Value>& column, const Cell* cells, size_t rows) {
  column.Reserve(static_cast<int>(rows));
  std::copy_n(cells, rows, column.AddNAlreadyReserved(static_cast<int>(rows)));
}

// Leaves out a column in which every cell is `absent`.
template <typename Value>
void FillIfKnown(RepeatedField<Value>& column, const Value* cells, size_t rows, Value absent) {
  // Comparing the cells with themselves, one along, is done with vectors.
  if (cells[0] != absent || std::memcmp(cells, cells + 1, (rows - 1) * sizeof(Value)) != 0) {
    Fill(column, cells, rows);
  }
}

// The low half of kNoTime is the wire's zero.
static_assert(static_cast<uint32_t>(kNoTime) == 0);

bool FitsTheWire(const Job& job) {
  constexpr uint64_t kBeyond = 0x7FFF'FFFF'0000'0000;
  return (static_cast<uint64_t>(job.submit | job.eligible | job.start | job.end) & kBeyond) == 0;
}

}  // namespace

JobBatcher::JobBatcher(std::string secret, NodeCards& cards, SendJobs send)
    : secret_(std::move(secret)),
      cards_(cards),
      send_(std::move(send)),
      columns_(std::make_unique<Columns>()) {}

inline bool JobBatcher::HasNewNames(const Job& job) const {
  return job.user >= people_ || job.account >= accounts_ || job.partition >= partitions_ ||
         job.qos >= qos_ || job.cluster >= clusters_ || job.gpu_mix >= log_mixes_.size();
}

absl::Status JobBatcher::AddNames(const JobNames& names) {
  v1::JobBatch& batch = *message_.mutable_jobs();
  while (people_ < names.users.size())
    batch.add_new_people(KeyedHash(secret_, names.users[people_++]));
  AppendNew(names.accounts, accounts_, *batch.mutable_new_accounts());
  AppendNew(names.partitions, partitions_, *batch.mutable_new_partitions());
  AppendNew(names.qos, qos_, *batch.mutable_new_qos());
  AppendNew(names.clusters, clusters_, *batch.mutable_new_clusters());
  CopyNew(names.users, names_.users);
  CopyNew(names.accounts, names_.accounts);
  CopyNew(names.clusters, names_.clusters);
  names_.gpus_unknown = names.gpus_unknown;
  while (log_mixes_.size() < names.gpu_mixes.size()) {
    const GpuMix& mix = names.gpu_mixes[log_mixes_.size()];
    uint32_t& number = log_mixes_.emplace_back(kByNodes);
    if (cards_.NeedsNodes(mix)) continue;
    ASSIGN_OR_RETURN(number, AddMix(mix, NodeCards::kAnyNodes));
  }
  return absl::OkStatus();
}

absl::StatusOr<uint32_t> JobBatcher::AddMix(const GpuMix& mix, uint32_t kind_of_nodes) {
  ASSIGN_OR_RETURN(*message_.mutable_jobs()->add_new_gpu_mixes(),
                   cards_.Resolve(mix, kind_of_nodes));
  return mixes_++;
}

absl::StatusOr<uint32_t> JobBatcher::MixOnNodes(const Job& job, const JobNames& names) {
  const uint32_t kind = cards_.KindOf(job.node_list, job.start);
  const auto [place, added] = node_mixes_.try_emplace({job.gpu_mix, kind});
  if (added) {
    ASSIGN_OR_RETURN(place->second, AddMix(names.gpu_mixes[job.gpu_mix], kind));
  }
  return place->second;
}

inline absl::Status JobBatcher::AddRow(const Job& job, uint32_t mix) {
  Columns& to = *columns_;
  const size_t row = rows_++;
  rows_without_user_ += job.user == 0;
  shapes_.waiting[waiting_] = {job.time_limit_seconds,
                               job.cpus,
                               job.nodes,
                               job.memory_mib,
                               job.billing,
                               job.requested_cpus,
                               job.requested_nodes,
                               job.requested_gpus,
                               job.requested_memory_mib,
                               job.partition,
                               job.qos,
                               job.cluster,
                               mix};
  members_.waiting[waiting_] = {job.user, job.user == 0 ? 0 : job.account};
  to.id[row] = job.id;
  to.state[row] = static_cast<char>(job.state);
  to.submit[row] = static_cast<uint32_t>(job.submit);
  to.eligible[row] = static_cast<uint32_t>(job.eligible);
  to.start[row] = static_cast<uint32_t>(job.start);
  to.end[row] = static_cast<uint32_t>(job.end);
  to.elapsed_seconds[row] = job.elapsed_seconds;
  to.used_cpu_seconds[row] = job.used_cpu_seconds;
  return ++waiting_ == kAtOnce ? EndStretch() : absl::OkStatus();
}

void JobBatcher::NumberMembersAndShapes() {
  const size_t count = std::exchange(waiting_, 0);
  members_.Number(count, columns_->member.data() + rows_ - count);
  shapes_.Number(count, columns_->shape.data() + rows_ - count);
}

absl::Status JobBatcher::EndStretch() {
  NumberMembersAndShapes();
  return rows_ == kRows ? Flush() : absl::OkStatus();
}

absl::Status JobBatcher::AddOddRow(const Job& job, const JobNames& names) {
  if (!FitsTheWire(job)) return Failure("a job has a time before 1970 or after 2105");
  if (HasNewNames(job)) RETURN_IF_ERROR(AddNames(names));
  uint32_t mix = log_mixes_[job.gpu_mix];
  if (mix == kByNodes) {
    ASSIGN_OR_RETURN(mix, MixOnNodes(job, names));
  }
  return AddRow(job, mix);
}

[[gnu::flatten]] absl::Status JobBatcher::Add(const Job& job, const JobNames& names) {
  const bool usual = FitsTheWire(job) && !HasNewNames(job) && log_mixes_[job.gpu_mix] != kByNodes;
  return usual ? AddRow(job, log_mixes_[job.gpu_mix]) : AddOddRow(job, names);
}

void JobBatcher::FillMembersAndShapes(v1::JobBatch& batch) {
  const std::vector<SentMember> members = members_.TakeNew();
  batch.set_new_members(members.size());
  for (const SentMember& member : members) {
    batch.add_person(member.person);
    batch.add_account(member.account);
  }
  const std::vector<SentShape> shapes = shapes_.TakeNew();
  batch.set_new_shapes(shapes.size());
  for (const SentShape& shape : shapes) {
    batch.add_time_limit_seconds(shape.time_limit_seconds);
    batch.add_cpus(shape.cpus);
    batch.add_nodes(shape.nodes);
    batch.add_memory_mib(shape.memory_mib);
    batch.add_billing(shape.billing);
    batch.add_requested_cpus(shape.requested_cpus);
    batch.add_requested_nodes(shape.requested_nodes);
    batch.add_requested_gpus(shape.requested_gpus);
    batch.add_requested_memory_mib(shape.requested_memory_mib);
    batch.add_partition(shape.partition);
    batch.add_qos(shape.qos);
    batch.add_cluster(shape.cluster);
    batch.add_gpu_mix(shape.gpu_mix);
  }
}

absl::Status JobBatcher::Flush() {
  NumberMembersAndShapes();
  const size_t rows = std::exchange(rows_, 0);
  if (rows == 0) return absl::OkStatus();
  const Columns& from = *columns_;
  v1::JobBatch& to = *message_.mutable_jobs();
  FillMembersAndShapes(to);
  uint64_t id_bits = 0;
  uint32_t surprises = 0;
  for (size_t row = 0; row < rows; ++row) {
    id_bits |= from.id[row];
    surprises |=
        from.elapsed_seconds[row] ^ (from.start[row] != 0 ? from.end[row] - from.start[row] : 0);
  }
  id_bits >> 32 == 0 ? Fill(*to.mutable_short_id(), from.id.data(), rows)
                     : Fill(*to.mutable_id(), from.id.data(), rows);
  Fill(*to.mutable_member(), from.member.data(), rows);
  Fill(*to.mutable_shape(), from.shape.data(), rows);
  Fill(*to.mutable_submit(), from.submit.data(), rows);
  Fill(*to.mutable_start(), from.start.data(), rows);
  Fill(*to.mutable_end(), from.end.data(), rows);
  to.mutable_state()->assign(from.state.data(), rows);
  FillIfKnown(*to.mutable_eligible(), from.eligible.data(), rows, uint32_t{0});
  if (surprises != 0)
    FillIfKnown(*to.mutable_elapsed_seconds(), from.elapsed_seconds.data(), rows, kUnknown);
  to.set_elapsed_is_span(surprises == 0);
  FillIfKnown(*to.mutable_used_cpu_seconds(), from.used_cpu_seconds.data(), rows,
              int64_t{kUnknown});
  to.set_gpus_unknown(names_.gpus_unknown);
  absl::Status sent = send_(message_);
  // This keeps the columns' memory for the next batch.
  to.Clear();
  return sent;
}

}  // namespace daybook::ingest
