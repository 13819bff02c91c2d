// A column of whole numbers, each in as many bits as the largest needs. It is read in place, so a
// message that holds one as `bytes` is parsed and written at the speed of a copy.
//
// The form is stored: the count in four bytes; the bits of each number in one; in another, the low
// bits that are left out because they are zero in all; the numbers, from the lowest bit up; and
// eight bytes of zeros. All is little-endian.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include <absl/strings/string_view.h>

namespace daybook {

static_assert(std::endian::native == std::endian::little);

class PackedColumn {
 public:
  // The column of `number_at(0)` to `number_at(count - 1)`.
  template <typename NumberAt>
  static std::string Of(size_t count, NumberAt number_at) {
    uint64_t all = 0;
    for (size_t index = 0; index < count; ++index) all |= static_cast<uint64_t>(number_at(index));
    const int zeros = all != 0 ? std::countr_zero(all) : 0;
    all >>= zeros;
    const size_t bits = all >> kMostShiftedBits == 0 ? std::bit_width(all) : 64;
    std::string bytes(Length(count, bits), '\0');
    const auto stored_count = static_cast<uint32_t>(count);
    std::memcpy(bytes.data(), &stored_count, sizeof stored_count);
    bytes[sizeof stored_count] = static_cast<char>(bits);
    bytes[sizeof stored_count + 1] = static_cast<char>(zeros);

    char* next = bytes.data() + kHeaderBytes;
    const auto at = [&](size_t index) { return static_cast<uint64_t>(number_at(index)) >> zeros; };
    size_t index = 0;
    // Eight small numbers fill whole bytes of one word.
    for (; bits <= 8 && index + 8 <= count; index += 8, next += bits) {
      uint64_t word = 0;
#pragma GCC unroll 8
      for (size_t back = 1; back <= 8; ++back) word = word << bits | at(index + 8 - back);
      std::memcpy(next, &word, sizeof word);
    }
    uint64_t word = 0;
    for (size_t filled = 0; index < count; ++index) {
      word |= at(index) << filled;
      std::memcpy(next, &word, sizeof word);
      filled += bits;
      next += filled / 8;
      word = bits == 64 ? 0 : word >> filled / 8 * 8;
      filled %= 8;
    }
    return bytes;
  }

  // `bytes` must outlive it. Any that are not a whole column give an empty one.
  explicit PackedColumn(absl::string_view bytes) {
    uint32_t count = 0;
    if (bytes.size() < kHeaderBytes) return;
    std::memcpy(&count, bytes.data(), sizeof count);
    const size_t bits = static_cast<uint8_t>(bytes[sizeof count]);
    if ((bits > kMostShiftedBits && bits != 64) || bytes.size() != Length(count, bits)) return;
    numbers_ = bytes.data() + kHeaderBytes;
    size_ = count;
    bits_ = bits;
    zeros_ = bytes[sizeof count + 1] & 63;
    mask_ = bits == 64 ? ~uint64_t{0} : (uint64_t{1} << bits) - 1;
  }

  size_t size() const { return size_; }
  // An empty column reads as zeros. In any other, `index` is less than size().
  int64_t operator[](size_t index) const {
    uint64_t word = 0;
    std::memcpy(&word, numbers_ + index * bits_ / 8, sizeof word);
    return static_cast<int64_t>((word >> index * bits_ % 8 & mask_) << zeros_);
  }

 private:
  static constexpr size_t kHeaderBytes = 6;
  // A longer number that began within a byte would not fit in one word.
  static constexpr size_t kMostShiftedBits = 56;

  static size_t Length(size_t count, size_t bits) {
    return kHeaderBytes + (count * bits + 7) / 8 + sizeof(uint64_t);
  }

  const char* numbers_ = "\0\0\0\0\0\0\0";
  size_t size_ = 0;
  size_t bits_ = 0;
  int zeros_ = 0;
  uint64_t mask_ = 0;
};

}  // namespace daybook
