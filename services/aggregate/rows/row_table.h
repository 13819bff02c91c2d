// Rows, and the tables that they index. One thread at a time may use it.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/hash/hash.h>

#include "services/aggregate/rows/row.h"
#include "services/aggregate/rows/row_buffer.h"

namespace daybook::aggregate {

// Numbers distinct values in the order in which they come.
template <typename Value, typename Hash = absl::Hash<Value>>
class Interned {
 public:
  uint32_t Add(const Value& value) {
    uint32_t& recent = recent_[Hash()(value) % recent_.size()];
    if (recent < values_.size() && values_[recent] == value) return recent;
    const auto [place, is_new] = numbers_.try_emplace(value, values_.size());
    if (is_new) values_.push_back(value);
    return recent = place->second;
  }

  const Value& operator[](uint32_t number) const { return values_[number]; }
  uint32_t size() const { return values_.size(); }

 private:
  absl::flat_hash_map<Value, uint32_t, Hash> numbers_;
  std::vector<Value> values_;
  // The last number given for each hash, which spares most rows a search.
  std::array<uint32_t, 4096> recent_{};
};

struct Person {
  bool operator==(const Person&) const = default;

  uint64_t hash = 0;
  // The fingerprint of the secret that made the hash.
  uint64_t secret = 0;
};

// A person in an account.
struct Member {
  bool operator==(const Member&) const = default;

  uint32_t person = 0;
  uint32_t account = 0;
};

// These run for every row. They read a field at a time, as it has just been written: a wider read
// would stall until the writes had landed.
struct FieldHash {
  template <typename... Fields>
  static size_t Of(Fields... fields) {
    uint64_t hash = 0;
    ((hash = std::rotl(hash, 11) ^ static_cast<uint64_t>(fields)), ...);
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
  }

  size_t operator()(const Person& person) const { return Of(person.hash); }
  size_t operator()(const Member& member) const { return Of(member.account, 0, member.person); }
  size_t operator()(const Shape& s) const {
    return Of(s.partition, s.qos, s.cluster, s.gpu_mix, s.cpus, s.nodes, s.time_limit_seconds,
              s.requested_cpus, s.requested_nodes, s.requested_gpus, s.requested_memory_mib,
              s.gone_at);
  }
};

// A run's GPUs: models and counts, by the model's name. The counts are positive.
using Gpus = std::vector<std::pair<uint32_t, int32_t>>;

inline constexpr absl::string_view kUnspecifiedModel = "unspecified";

struct RowTable {
  const Shape& ShapeOf(const Row& row) const { return shapes[row.shape]; }
  const Person& PersonOf(const Row& row) const { return people[members[row.member].person]; }
  int64_t GpuCount(const Shape& shape) const {
    int64_t total = 0;
    for (const auto& part : gpu_mixes[shape.gpu_mix]) total += part.second;
    return total;
  }

  Details DetailsOf(const Row& row) const {
    if (row.has_details) return details[row.id_or_place];
    return {row.id_or_place, row.eligible_at_submit ? row.submit : 0,
            row.elapsed_is_span ? static_cast<int32_t>(row.span()) : kUnknown};
  }

  // `rows` must have room.
  void Append(Row row, const Details& more) {
    row.id_or_place = static_cast<uint32_t>(more.id);
    row.eligible_at_submit = more.eligible != 0;
    row.elapsed_is_span = more.elapsed_seconds >= 0;
    if (DetailsOf(row) != more) {
      row.has_details = true;
      row.id_or_place = details.size();
      details.push_back(more);
    }
    rows.Append(row);
  }

  RowBuffer rows;
  std::deque<Details> details;
  Interned<Member, FieldHash> members;
  Interned<Shape, FieldHash> shapes;
  Interned<Person, FieldHash> people;
  Interned<Gpus> gpu_mixes;
  Interned<std::string> accounts;
  Interned<std::string> partitions;
  Interned<std::string> qos;
  Interned<std::string> clusters;
  Interned<std::string> models;
};

}  // namespace daybook::aggregate
