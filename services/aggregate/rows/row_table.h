// Rows, and the tables that they index. One thread at a time may use it.
#pragma once

#include <cstdint>
#include <cstring>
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
    const auto [place, is_new] = numbers_.try_emplace(value, values_.size());
    if (is_new) values_.push_back(value);
    return place->second;
  }

  const Value& operator[](uint32_t number) const { return values_[number]; }
  uint32_t size() const { return values_.size(); }

 private:
  absl::flat_hash_map<Value, uint32_t, Hash> numbers_;
  std::vector<Value> values_;
};

// Hashes a struct of integers that has no padding. It runs for every row, so it is kept short.
struct WordHash {
  template <typename Value>
  size_t operator()(const Value& value) const {
    static_assert(std::has_unique_object_representations_v<Value> && sizeof(Value) % 8 == 0);
    uint64_t hash = 0;
    for (size_t offset = 0; offset < sizeof(Value); offset += 8) {
      uint64_t word = 0;
      std::memcpy(&word, reinterpret_cast<const char*>(&value) + offset, 8);
      hash = (hash ^ word) * 0x9e3779b97f4a7c15;
      hash ^= hash >> 32;
    }
    return hash;
  }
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

  RowBuffer rows;
  Interned<Member, WordHash> members;
  Interned<Shape, WordHash> shapes;
  Interned<Person, WordHash> people;
  Interned<Gpus> gpu_mixes;
  Interned<std::string> accounts;
  Interned<std::string> partitions;
  Interned<std::string> qos;
  Interned<std::string> clusters;
  Interned<std::string> models;
};

}  // namespace daybook::aggregate
