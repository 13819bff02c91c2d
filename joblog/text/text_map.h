// A map from short texts, for look-ups that happen on every row.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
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
      const uint32_t place = places_[at & mask_];
      if (place == kFree) return nullptr;
      const Entry& entry = entries_[place];
      if (entry.key == key && HasLongText(entry, text)) return &entry.value;
    }
  }
  // The same, but a short text in the first place that it could have takes a few instructions.
  [[gnu::always_inline]] const Value* Find(PaddedText text) const {
    if (text.size() <= kShort) {
      const Key key = ShortKey(text);
      const Entry& entry = entries_[places_[key.hash() & mask_]];
      if (entry.key == key) [[likely]] {
        return &entry.value;
      }
    }
    return Find(absl::string_view(text));
  }

  // `text` is not in the map.
  const Value& Insert(absl::string_view text, Value value) {
    entries_.push_back({KeyOf(text), static_cast<uint32_t>(long_texts_.size()), std::move(value)});
    if (text.size() > kShort) long_texts_.append(text.data(), text.size());
    if (entries_.size() * 8 > places_.size()) {
      places_.assign(places_.size() * 2, kFree);
      mask_ = places_.size() - 1;
      for (size_t i = 1; i + 1 < entries_.size(); ++i) Place(i);
    }
    Place(entries_.size() - 1);
    return entries_.back().value;
  }

  // Roughly the memory in use.
  size_t bytes() const {
    return places_.size() * sizeof(uint32_t) + entries_.size() * sizeof(Entry) + long_texts_.size();
  }

 private:
  static constexpr size_t kShort = 16;
  // The first entry, which is of no text.
  static constexpr uint32_t kFree = 0;

  struct Key {
    bool operator==(const Key&) const = default;
    size_t hash() const { return MixWord(MixWord(0, first), last) >> 32; }

    uint64_t first = 0;
    uint64_t last = 0;
    uint32_t size = ~uint32_t{0};
  };
  struct Entry {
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

  // That of a long text has a digest, and the last eight bytes.
  [[gnu::always_inline]] static Key KeyOf(absl::string_view text) {
    if (text.size() <= kShort) {
      std::array<char, kShort> padded{};
      std::copy(text.begin(), text.end(), padded.data());
      return ShortKey({padded.data(), text.size()});
    }
    const char* const tail = text.data() + text.size() - kShort;
    uint64_t digest = Word(tail);
    for (const char* at = text.data(); at < tail; at += kShort) {
      digest = MixWord(digest, Word(at)) + Word(at + 8);
    }
    return {digest, Word(tail + 8), static_cast<uint32_t>(text.size())};
  }

  // The keys are equal, and so are the sizes and the last eight bytes.
  bool HasLongText(const Entry& entry, absl::string_view text) const {
    if (text.size() <= kShort) return true;
    const char* kept = long_texts_.data() + entry.long_text;
    const size_t tail = text.size() - kShort;
    uint64_t difference = Word(kept + tail) ^ Word(text.data() + tail);
    for (size_t at = 0; at < tail; at += kShort) {
      difference |= (Word(kept + at) ^ Word(text.data() + at)) |
                    (Word(kept + at + 8) ^ Word(text.data() + at + 8));
    }
    return difference == 0;
  }

  void Place(size_t entry) {
    size_t at = entries_[entry].key.hash();
    while (places_[at & mask_] != kFree) ++at;
    places_[at & mask_] = static_cast<uint32_t>(entry);
  }

  // Only this table is sparse, so that the whole stays in the processor's cache while a file
  // streams through it.
  std::vector<uint32_t> places_ = std::vector<uint32_t>(256, kFree);
  size_t mask_ = 255;
  std::vector<Entry> entries_ = std::vector<Entry>(1);
  std::string long_texts_;
};

}  // namespace daybook
