// Text that can be read in whole words.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <absl/strings/string_view.h>

namespace daybook {

template <typename Word>
Word LoadWord(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

inline constexpr size_t kTextPadding = 64;

// At least kTextPadding bytes from its start can be read, however short it is.
class PaddedText : public absl::string_view {
 public:
  PaddedText(const char* bytes, size_t size) : absl::string_view(bytes, size) {}
};

// The number in a text of one to eight digits, which it reads at once. Negative for any other text.
inline int32_t ParseFewDigits(PaddedText text) {
  if (text.size() - 1 >= 8) return -1;
  uint64_t digits = (LoadWord<uint64_t>(text.data()) ^ LoadWord<uint64_t>("00000000"))
                    << (64 - 8 * text.size());
  if ((((digits + 0x7676767676767676) | digits) & 0x8080808080808080) != 0) return -1;
  // Each step joins neighbours, into numbers of two, four and eight digits.
  digits = digits * (10 << 8 | 1) >> 8 & 0x00FF00FF00FF00FF;
  digits = digits * (100 << 16 | 1) >> 16 & 0x0000FFFF0000FFFF;
  return static_cast<int32_t>(digits * (uint64_t{10000} << 32 | 1) >> 32);
}

}  // namespace daybook
