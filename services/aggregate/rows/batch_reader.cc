#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <map>
#include <new>
#include <numeric>
#include <string>

#include <absl/strings/ascii.h>

#include "common/base/status.h"
#include "joblog/job/job.h"
#include "services/aggregate/rows/batches.h"

namespace daybook::aggregate {
namespace {

// A column that may be absent.
template <typename Value>
Value CellOr(const google::protobuf::RepeatedField<Value>& column, size_t at, Value missing) {
  return column.empty() ? missing : column.data()[at];
}

// The same, for a loop over rows: `filler` stands in for an absent column.
template <typename Value>
const Value* CellsOr(absl::Span<const Value> column, size_t count, Value missing,
                     std::vector<Value>& filler) {
  if (!column.empty()) return column.data();
  if (filler.empty()) filler.assign(count, missing);
  return filler.data();
}

bool HaveLength(size_t count, std::initializer_list<int> lengths) {
  return std::all_of(lengths.begin(), lengths.end(), [count](int length) {
    return length == 0 || static_cast<size_t>(length) == count;
  });
}

size_t RowsOf(const v1::JobBatch& batch) {
  return std::max(batch.id_size(), batch.short_id_size());
}

bool AllBelow(absl::Span<const uint32_t> column, size_t size) {
  return std::all_of(column.begin(), column.end(), [size](uint32_t at) { return at < size; });
}

// The table's number for an entry of a column of the stream's numbers.
uint32_t NumberOr(absl::Span<const uint32_t> column, size_t at,
                  const std::vector<uint32_t>& numbers, uint32_t missing) {
  return column.empty() ? missing : numbers[column[at]];
}

// The plain total wins: typed counts are cut to it, and what they leave has no model.
std::map<std::string, double> WholeCards(const v1::GpuMix& mix) {
  std::map<std::string, double> cards;
  for (const v1::GpuCount& part : mix.typed()) cards[part.model()] += std::max(part.count(), 0);
  cards.erase("");
  cards.erase(std::string(kUnspecifiedModel));
  double left = std::max(mix.total(), 0);
  for (auto& [model, count] : cards) {
    count = std::min(count, left);
    left -= count;
  }
  cards[std::string(kUnspecifiedModel)] = left;
  return cards;
}

Gpus ReadGpus(const v1::GpuMix& mix, Interned<std::string>& models) {
  constexpr double kMostCards = 1e6;
  std::map<std::string, double> cards;
  if (mix.cards().empty()) cards = WholeCards(mix);
  for (const v1::CardShare& share : mix.cards()) {
    cards[share.model().empty() ? std::string(kUnspecifiedModel) : share.model()] += share.cards();
  }
  Gpus gpus{.units = std::max(mix.total(), kUnknown)};
  for (const auto& [model, count] : cards) {
    const int64_t parts = count > 0 ? std::llround(std::min(count, kMostCards) * kPartsPerCard) : 0;
    if (parts > 0) gpus.parts_by_model.emplace_back(models.Add(model), parts);
    gpus.parts += parts;
  }
  return gpus;
}

void SettleEnd(Row& row, int32_t elapsed_seconds) {
  if (!row.ended() && IsFinal(row.state())) {
    // Where nothing implies an end, the row is charged nothing.
    const Instant end = std::max(WithImpliedEnd(row.times(), elapsed_seconds).end, row.anchor());
    row.end = std::min<int64_t>(end, std::numeric_limits<uint32_t>::max());
  }
  if (row.ended()) row.end = std::max(row.end, row.start);
}

}  // namespace

absl::Status BatchReader::AddFresh(const v1::JobBatch& batch, uint64_t secret) {
  for (const uint64_t hash : batch.new_people())
    people_.push_back(table_.people.Add({hash, secret}));
  nobody_ = table_.people.Add({0, secret});
  AddNames(batch);
  return Add(batch, {}, true);
}

absl::Status BatchReader::AddStored(const v1::StoredRows& stored) {
  const v1::JobBatch& batch = stored.batch();
  if (stored.secret_fingerprints_size() != batch.new_people_size() || batch.person().empty()) {
    return Failure("a batch of jobs has people without a secret");
  }
  for (int index = 0; index < batch.new_people_size(); ++index) {
    people_.push_back(
        table_.people.Add({batch.new_people(index), stored.secret_fingerprints(index)}));
  }
  AddNames(batch);
  return Add(batch, stored.gone_at(), false);
}

void BatchReader::AddNames(const v1::JobBatch& batch) {
  for (const std::string& name : batch.new_accounts())
    accounts_.push_back(table_.accounts.Add(name));
  for (const std::string& name : batch.new_partitions()) {
    partitions_.push_back(table_.partitions.Add(name));
  }
  for (const std::string& name : batch.new_qos()) qos_.push_back(table_.qos.Add(name));
  for (const std::string& written : batch.new_clusters()) {
    const std::string name = absl::AsciiStrToLower(written);
    if (!name.empty()) cluster_names_.insert(name);
    wanted_clusters_.push_back(name.empty() || cluster_.empty() || name == cluster_ ? 1 : 0);
  }
  for (const v1::GpuMix& mix : batch.new_gpu_mixes()) {
    gpu_mixes_.push_back(table_.gpu_mixes.Add(batch.gpus_unknown() ? Gpus{.units = kUnknown}
                                                                   : ReadGpus(mix, table_.models)));
  }
}

bool BatchReader::AddMembers(const v1::JobBatch& batch, size_t count) {
  if (!HaveLength(count, {batch.person_size(), batch.account_size()}) ||
      !AllBelow(batch.person(), people_.size()) || !AllBelow(batch.account(), accounts_.size())) {
    return false;
  }
  const uint32_t no_account = table_.accounts.Add("");
  for (size_t at = 0; at < count; ++at) {
    members_.push_back(table_.members.Add({NumberOr(batch.person(), at, people_, nobody_),
                                           NumberOr(batch.account(), at, accounts_, no_account)}));
  }
  return true;
}

bool BatchReader::AddShapes(const v1::JobBatch& batch, absl::Span<const uint32_t> gone_at,
                            size_t count) {
  if (!HaveLength(count, {batch.partition_size(), batch.qos_size(), batch.cluster_size(),
                          batch.gpu_mix_size(), batch.time_limit_seconds_size(), batch.cpus_size(),
                          batch.nodes_size(), batch.memory_mib_size(), batch.billing_size(),
                          batch.requested_cpus_size(), batch.requested_nodes_size(),
                          batch.requested_gpus_size(), batch.requested_memory_mib_size(),
                          static_cast<int>(gone_at.size())}) ||
      !AllBelow(batch.partition(), partitions_.size()) || !AllBelow(batch.qos(), qos_.size()) ||
      !AllBelow(batch.cluster(), wanted_clusters_.size()) ||
      !AllBelow(batch.gpu_mix(), gpu_mixes_.size())) {
    return false;
  }
  const uint32_t no_partition = table_.partitions.Add("");
  const uint32_t no_qos = table_.qos.Add("");
  const uint32_t no_mix = table_.gpu_mixes.Add({.units = batch.gpus_unknown() ? kUnknown : 0});
  for (size_t at = 0; at < count; ++at) {
    StreamShape& shape = shapes_.emplace_back();
    if (NumberOr(batch.cluster(), at, wanted_clusters_, 1) == 0) continue;
    const auto held = [at](const auto& column) { return CellOr(column, at, kUnknown); };
    const auto asked = [&](const auto& column) { return keep_requests_ ? held(column) : kUnknown; };
    const uint32_t gone = gone_at.empty() ? 0 : gone_at[at];
    shape = {.number = table_.shapes.Add(
                 {NumberOr(batch.partition(), at, partitions_, no_partition),
                  NumberOr(batch.qos(), at, qos_, no_qos),
                  NumberOr(batch.gpu_mix(), at, gpu_mixes_, no_mix), held(batch.cpus()),
                  held(batch.nodes()), held(batch.memory_mib()), held(batch.billing()),
                  held(batch.time_limit_seconds()), asked(batch.requested_cpus()),
                  asked(batch.requested_nodes()), asked(batch.requested_gpus()),
                  asked(batch.requested_memory_mib()), gone}),
             .gone = gone != 0,
             .wanted = true};
  }
  return true;
}

[[gnu::flatten]] bool BatchReader::AddRows(const v1::JobBatch& batch, bool fresh) {
  const size_t count = RowsOf(batch);
  if (!HaveLength(count,
                  {batch.id_size(), batch.short_id_size(), batch.member_size(), batch.shape_size(),
                   static_cast<int>(batch.state().size()), batch.submit_size(),
                   batch.eligible_size(), batch.start_size(), batch.end_size(),
                   batch.elapsed_seconds_size(), batch.used_cpu_seconds_size()})) {
    return false;
  }
  std::vector<uint32_t> own_members(batch.member().empty() ? count : 0);
  std::iota(own_members.begin(), own_members.end(), members_.size() - count);
  std::vector<uint32_t> own_shapes(batch.shape().empty() ? count : 0);
  std::iota(own_shapes.begin(), own_shapes.end(), shapes_.size() - count);
  const uint32_t* member = own_members.empty() ? batch.member().data() : own_members.data();
  const uint32_t* shape = own_shapes.empty() ? batch.shape().data() : own_shapes.data();

  std::vector<uint32_t> no_times;
  const auto times = [&](absl::Span<const uint32_t> column) {
    return CellsOr<uint32_t>(column, count, 0, no_times);
  };
  const uint32_t *submit = times(batch.submit()), *eligible = times(batch.eligible()),
                 *start = times(batch.start()), *end = times(batch.end());
  std::vector<char> no_states;
  const char* state = CellsOr<char>(batch.state(), count, 0, no_states);
  std::vector<int32_t> no_elapsed;
  const int32_t* elapsed = CellsOr<int32_t>(batch.elapsed_seconds(), count, kUnknown, no_elapsed);
  std::vector<int64_t> none_used;
  const int64_t* used = CellsOr<int64_t>(batch.used_cpu_seconds(), count, kUnknown, none_used);
  if (batch.elapsed_is_span()) {
    no_elapsed.resize(count);
    for (size_t at = 0; at < count; ++at)
      no_elapsed[at] = static_cast<int32_t>(start[at] != 0 ? end[at] - start[at] : 0);
  }
  const std::vector<uint64_t> short_ids(batch.short_id().begin(), batch.short_id().end());
  const uint64_t* id = short_ids.empty() ? batch.id().data() : short_ids.data();

  const size_t first = table_.rows.span().size();
  const absl::Span<const uint32_t> members = members_;
  const absl::Span<const StreamShape> shapes = shapes_;
  for (size_t at = 0; at < count; ++at) {
    if (member[at] >= members.size() || shape[at] >= shapes.size()) return false;
    const StreamShape of_row = shapes[shape[at]];
    if (!of_row.wanted || (submit[at] | start[at] | end[at]) == 0) continue;
    const auto state_number = static_cast<uint8_t>(state[at]);
    const Details more{id[at], eligible[at], std::max(elapsed[at], kUnknown), used[at]};
    // Built in its place, as copying it from one that was just filled would stall the processor.
    Row& row = *new (table_.rows.Append())
                   Row{.id_or_place = static_cast<uint32_t>(more.id),
                       .submit = submit[at],
                       .start = start[at],
                       .end = end[at],
                       .shape = of_row.number,
                       .state_number = state_number < kJobStateNames.size() ? state_number : 0U,
                       .eligible_at_submit = more.eligible != 0,
                       .elapsed_is_span = more.elapsed_seconds != kUnknown,
                       .member = members[member[at]],
                       .fresh = fresh,
                       .stored = !fresh,
                       .gone = of_row.gone};
    SettleEnd(row, more.elapsed_seconds);
    if (!RowTable::AreImplied(more, row.submit, row.span())) table_.SetDetails(row, more);
  }
  table_.NoteRowsFrom(first);
  return true;
}

absl::Status BatchReader::Add(const v1::JobBatch& batch, absl::Span<const uint32_t> gone_at,
                              bool fresh) {
  const size_t count = RowsOf(batch);
  // Half the indices are left for the shapes of rows that turn out to be gone.
  if (std::max(table_.shapes.size(), table_.members.size()) + count >= 1U << (kRowIndexBits - 1) ||
      table_.rows.span().size() + count > std::numeric_limits<uint32_t>::max() ||
      !table_.rows.MakeRoom(count)) {
    return Failure("the log has more rows than memory can hold; split it by dates");
  }
  const size_t members = batch.member().empty() ? count : batch.new_members();
  const size_t shapes = batch.shape().empty() ? count : batch.new_shapes();
  if (std::max(members, shapes) > count || !AddMembers(batch, members) ||
      !AddShapes(batch, gone_at, shapes) || !AddRows(batch, fresh)) {
    return Failure("a batch of jobs is malformed; are all of Daybook's programs of one version?");
  }
  return absl::OkStatus();
}

}  // namespace daybook::aggregate
