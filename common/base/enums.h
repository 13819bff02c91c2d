// Loops and arrays over an enum whose values count up from zero.
#pragma once

#include <array>
#include <cstddef>
#include <iterator>

namespace daybook {

// The first `kCount` values. Unlike an array of them, it lets the compiler unroll a loop to
// constants.
template <typename Key, size_t kCount>
struct FirstValues {
  struct Iterator {
    using iterator_category = std::input_iterator_tag;
    using value_type = Key;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = Key;

    constexpr Key operator*() const { return static_cast<Key>(number); }
    constexpr Iterator& operator++() {
      ++number;
      return *this;
    }
    bool operator==(const Iterator&) const = default;

    size_t number = 0;
  };

  static constexpr Iterator begin() { return {0}; }
  static constexpr Iterator end() { return {kCount}; }
  static constexpr size_t size() { return kCount; }
};

// One value for each of them.
template <typename Key, size_t kCount, typename Value>
struct OneEach : std::array<Value, kCount> {
  constexpr Value& operator[](Key key) { return this->data()[static_cast<size_t>(key)]; }
  constexpr const Value& operator[](Key key) const {
    return this->data()[static_cast<size_t>(key)];
  }
};

}  // namespace daybook
