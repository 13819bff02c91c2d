// A map from short texts, for look-ups that happen on every row.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/string_view.h>

#include "common/base/interned.h"
#include "joblog/text/padded_text.h"

namespace daybook {

// A text of up to 16 bytes is its own key, held in two words, so that finding it takes no call and
// no loop over its bytes, as it would in absl::flat_hash_map.
template <typename Value>
class TextMap {
 public:
  // Null if there is none. Good until the next Insert.
  [[gnu::noinline]] const Value* Find(absl::string_view text) const {
    const Key key = KeyOf(text);
    for (size_t at = key.hash();; ++at) {
      const Entry& entry = entries_[at & mask_];
      if (entry.key == Key()) return nullptr;
      if (Has(entry, key, text)) return &entry.value;
    }
  }
  // The same, but a text in the first place that it could have takes a few instructions.
  [[gnu::always_inline]] const Value* Find(PaddedText text) const {
    const Key key = text.size() <= kShort ? ShortKey(text) : LongKey(text);
    const Entry& entry = entries_[key.hash() & mask_];
    if (Has(entry, key, text)) [[likely]] {
      return &entry.value;
    }
    return Find(absl::string_view(text));
  }

  // `text` is not in the map.
  const Value& Insert(absl::string_view text, Value value) {
    ++size_;
    if (size_ * (size_ < kMostSparse ? 8 : 2) > entries_.size()) {
      mask_ = 2 * entries_.size() - 1;
      for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(mask_ + 1))) {
        if (entry.key != Key()) Place(entry);
      }
    }
    const auto long_text = static_cast<uint32_t>(long_texts_.size());
    if (text.size() > kShort) long_texts_.append(text.data(), text.size());
    return Place({KeyOf(text), long_text, std::move(value)}).value;
  }

  // Roughly the memory in use.
  size_t bytes() const { return entries_.size() * sizeof(Entry) + long_texts_.size(); }

 private:
  static constexpr size_t kShort = 16;
  // Up to this many texts, the table is so sparse that the first place is nearly always right.
  static constexpr size_t kMostSparse = 2048;

  struct Key {
    bool operator==(const Key&) const = default;
    size_t hash() const { return MixWord(MixWord(0, first), last) >> 32; }

    uint64_t first = 0;
    uint64_t last = 0;
    uint32_t size = ~uint32_t{0};
  };
  struct alignas(32) Entry {
    [[no_unique_address]] Key key;
    uint32_t long_text = 0;
    Value value{};
  };

  static uint64_t Word(const char* bytes) { return LoadWord<uint64_t>(bytes); }

  static Key ShortKey(PaddedText text) {
    static constexpr std::array<uint64_t, 4> kOnesThenZeros = {~uint64_t{0}, ~uint64_t{0}};
    const char* mask = reinterpret_cast<const char*>(kOnesThenZeros.data()) + kShort - text.size();
    return {Word(text.data()) & Word(mask), Word(text.data() + 8) & Word(mask + 8),
            static_cast<uint32_t>(text.size())};
  }

  // It has a digest, and the last eight bytes.
  static Key LongKey(absl::string_view text) {
    const char* const tail = text.data() + text.size() - kShort;
    uint64_t digest = Word(tail);
    for (const char* at = text.data(); at < tail; at += kShort) {
      digest = MixWord(digest, Word(at)) + Word(at + 8);
    }
    return {digest, Word(tail + 8), static_cast<uint32_t>(text.size())};
  }

  static Key KeyOf(absl::string_view text) {
    if (text.size() > kShort) return LongKey(text);
    std::array<char, kShort> padded{};
    std::copy(text.begin(), text.end(), padded.data());
    return ShortKey({padded.data(), text.size()});
  }

  bool Has(const Entry& entry, const Key& key, absl::string_view text) const {
    return entry.key == key &&
           (text.size() <= kShort ||
            std::memcmp(&long_texts_[entry.long_text], text.data(), text.size()) == 0);
  }

  Entry& Place(const Entry& entry) {
    size_t at = entry.key.hash();
    while (entries_[at & mask_].key != Key()) ++at;
    return entries_[at & mask_] = entry;
  }

  std::vector<Entry> entries_ = std::vector<Entry>(256);
  size_t mask_ = 255;
  size_t size_ = 0;
  std::string long_texts_;
};

}  // namespace daybook
