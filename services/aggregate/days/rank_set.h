// Sets of small numbers that are listed in order without sorting.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace daybook::aggregate {

// The numbers below `count` in the order that `less` gives, and the place of each in that order.
struct Ranking {
  template <typename Less>
  Ranking(uint32_t count, Less less) : numbers(count), ranks(count) {
    std::iota(numbers.begin(), numbers.end(), 0);
    std::sort(numbers.begin(), numbers.end(), less);
    for (uint32_t rank = 0; rank < count; ++rank) ranks[numbers[rank]] = rank;
  }

  std::vector<uint32_t> numbers;
  std::vector<uint32_t> ranks;
};

class RankSet {
 public:
  void Add(uint32_t rank) {
    if (rank / 64 >= words_.size()) words_.resize(rank / 64 + 1);
    words_[rank / 64] |= uint64_t{1} << rank % 64;
  }

  // Visits the ranks in ascending order, and leaves the set empty.
  template <typename Visit>
  void Drain(Visit visit) {
    for (size_t index = 0; index < words_.size(); ++index) {
      for (uint64_t word = std::exchange(words_[index], 0); word != 0; word &= word - 1) {
        visit(static_cast<uint32_t>(index * 64 + std::countr_zero(word)));
      }
    }
  }

 private:
  std::vector<uint64_t> words_;
};

}  // namespace daybook::aggregate
