// Numbers distinct values in the order in which they come.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>
#include <vector>

#include <absl/hash/hash.h>
#include <absl/types/span.h>

namespace daybook {

// One step of a quick hash of words, whose result is in its upper half.
inline uint64_t MixWord(uint64_t hash, uint64_t word) {
  return (std::rotl(hash, 29) ^ word) * 0x9E3779B97F4A7C15;
}

// For a struct of whole numbers.
struct BytesHash {
  template <typename Value>
  requires std::has_unique_object_representations_v<Value> size_t
  operator()(const Value& value) const {
    uint64_t hash = 0;
#pragma GCC unroll 8
    for (size_t at = 0; at < sizeof value; at += 8) {
      uint64_t word = 0;
      std::memcpy(&word, reinterpret_cast<const char*>(&value) + at,
                  std::min(sizeof word, sizeof value - at));
      hash = MixWord(hash, word);
    }
    return MixWord(hash, 0) >> 32;
  }
};

// It is asked for each row of a log. Its table is sparse, so the first place that it
// tries is nearly always the right one.
template <typename Value, typename Hash = absl::Hash<Value>>
class Interned {
 public:
  uint32_t Add(const Value& value) {
    const uint32_t number = NumberOf(value);
    return number != kFree ? number : AddNew(value);
  }

  // The same for each of `values`. Their look-ups wait for memory together, and not in turn.
  void AddAll(absl::Span<const Value> values, uint32_t* numbers) {
    for (size_t at = 0; at < values.size(); ++at) {
      numbers[at] = Hash()(values[at]) & mask_;
      __builtin_prefetch(&places_[numbers[at]]);
    }
    for (uint32_t& number : absl::MakeSpan(numbers, values.size())) {
      number = places_[number];
      if (number != kFree) __builtin_prefetch(&values_[number]);
    }
    for (const Value& value : values) {
      if (*numbers == kFree || values_[*numbers] != value) *numbers = Add(value);
      ++numbers;
    }
  }

  // Of a value that has been added.
  uint32_t NumberOf(const Value& value) const { return places_[PlaceOf(value)]; }
  const Value& operator[](uint32_t number) const { return values_[number]; }
  uint32_t size() const { return values_.size(); }

 private:
  static constexpr uint32_t kFree = ~uint32_t{0};

  size_t PlaceOf(const Value& value) const {
    size_t place = Hash()(value) & mask_;
    while (places_[place] != kFree && values_[places_[place]] != value) place = (place + 1) & mask_;
    return place;
  }

  [[gnu::noinline]] uint32_t AddNew(Value value) {
    if (values_.size() * 8 >= places_.size()) {
      places_.assign(places_.size() * 2, kFree);
      mask_ = places_.size() - 1;
      for (uint32_t number = 0; number < size(); ++number)
        places_[PlaceOf(values_[number])] = number;
    }
    places_[PlaceOf(value)] = size();
    values_.push_back(std::move(value));
    return size() - 1;
  }

  std::vector<Value> values_;
  std::vector<uint32_t> places_ = std::vector<uint32_t>(64, kFree);
  size_t mask_ = 63;
};

}  // namespace daybook
