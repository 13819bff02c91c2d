#include "joblog/text/fields.h"

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include <algorithm>
#include <bit>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

namespace daybook {
namespace {

constexpr size_t kBlockBytes = 64;

static_assert(kEmptyField > kMostFields + kBlockBytes);

// Control characters, spaces, '!' and quotes.
bool IsSpecial(char letter) { return static_cast<unsigned char>(letter) <= '"'; }

// Looks at a text in blocks of kBlockBytes.
class BlockScanner {
 public:
#if defined(__SSE2__)
  explicit BlockScanner(char separator) : separator_(_mm_set1_epi8(separator)) {}

  // A bit for each separator.
  uint64_t Mark(const char* block) {
    uint64_t marks = 0;
#pragma GCC unroll 4
    for (size_t at = 0; at < kBlockBytes; at += sizeof(__m128i)) {
      const __m128i lane = _mm_loadu_si128(reinterpret_cast<const __m128i*>(block + at));
      least_ = _mm_min_epu8(least_, lane);
      marks |= uint64_t{static_cast<uint32_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(lane, separator_)))}
               << at;
    }
    return marks;
  }
  bool saw_special() const {
    return _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_min_epu8(least_, _mm_set1_epi8('"')), least_)) != 0;
  }

 private:
  __m128i separator_;
  __m128i least_ = _mm_set1_epi8(-1);
#else
  explicit BlockScanner(char separator) : separator_(separator) {}

  uint64_t Mark(const char* block) {
    uint64_t marks = 0;
    for (size_t at = 0; at < kBlockBytes; ++at) {
      marks |= uint64_t{block[at] == separator_} << at;
      saw_special_ |= IsSpecial(block[at]);
    }
    return marks;
  }
  bool saw_special() const { return saw_special_; }

 private:
  char separator_;
  bool saw_special_ = false;
#endif
};

// The place of the quote that closes the one at `open`, or npos.
size_t ClosingQuote(absl::string_view line, size_t open) {
  size_t at = line.find('"', open + 1);
  while (at != absl::string_view::npos && at + 1 < line.size() && line[at + 1] == '"') {
    at = line.find('"', at + 2);
  }
  return at;
}

absl::string_view Trimmed(absl::string_view text) {
  constexpr absl::string_view kNoBreakSpace = "\xC2\xA0";
  text = absl::StripAsciiWhitespace(text);
  while (text.substr(0, 2) == kNoBreakSpace) text.remove_prefix(2);
  while (text.size() >= 2 && text.substr(text.size() - 2) == kNoBreakSpace) text.remove_suffix(2);
  return text;
}

}  // namespace

Fields::Fields(char separator) : separator_(separator) {
  text_ = Copy("").data();
  starts_[kEmptyField + 1] = 1;
}

Fields::Outcome Fields::SplitUnquoted(absl::string_view line) {
  line = Copy(line);
  return Scan(line) ? Outcome::kOk : Rewrite(line, false);
}

absl::string_view Fields::Copy(absl::string_view line) {
  copy_.assign(line.data(), line.size()).append(kTextPadding, '\0');
  return {copy_.data(), line.size()};
}

bool Fields::Scan(absl::string_view line) {
  // A block that would pass the line's end is moved back, and its marks shifted. So a line
  // shorter than a block is copied to the end of one.
  const char* end = line.data() + line.size();
  if (line.size() < kBlockBytes) {
    short_line_.fill('x');
    end = std::copy(line.begin(), line.end(), short_line_.end() - line.size());
  }
  BlockScanner scanner(separator_);
  uint32_t* next = &starts_[1];
  for (size_t offset = 0; offset < line.size(); offset += kBlockBytes) {
    const size_t left = line.size() - offset;
    const size_t reach = std::max(left, kBlockBytes);
    for (uint64_t rest = scanner.Mark(end - reach) >> (reach - left); rest != 0; rest &= rest - 1) {
      *next++ = static_cast<uint32_t>(offset + 1 + std::countr_zero(rest));
    }
    if (next > &starts_[kMostFields]) return false;
  }
  text_ = line.data();
  *next = static_cast<uint32_t>(line.size() + 1);
  size_ = next - starts_.data();
  return !scanner.saw_special() || !HasSpecialAtEdge();
}

bool Fields::HasSpecialAtEdge() const {
  for (size_t index = 0; index < size_; ++index) {
    const absl::string_view field = (*this)[index];
    if (!field.empty() && (IsSpecial(field.front()) || IsSpecial(field.back()))) return true;
  }
  return false;
}

Fields::Outcome Fields::Rewrite(absl::string_view line, bool quotes) {
  Outcome outcome = Outcome::kOk;
  rewritten_.clear();
  size_ = 0;
  for (size_t at = 0; at <= line.size();) {
    if (size_ == kMostFields) {
      size_ = 0;
      outcome = Outcome::kTooMany;
      break;
    }
    size_t stop = std::min(line.find(separator_, at), line.size());
    absl::string_view field = Trimmed(line.substr(at, stop - at));
    std::string unescaped;
    if (quotes && !field.empty() && field.front() == '"') {
      const size_t open = field.data() - line.data();
      const size_t close = ClosingQuote(line, open);
      const size_t after = std::min(line.find(separator_, close), line.size());
      if (close == absl::string_view::npos) {
        outcome = Outcome::kOpenQuote;
      } else if (Trimmed(line.substr(close + 1, after - close - 1)).empty()) {
        field = Trimmed(line.substr(open + 1, close - open - 1));
        if (field.find('"') != absl::string_view::npos) {
          unescaped = absl::StrReplaceAll(field, {{"\"\"", "\""}});
          field = unescaped;
        }
        stop = after;
      }
    }
    rewritten_.append(field.data(), field.size()).push_back(separator_);
    starts_[++size_] = static_cast<uint32_t>(rewritten_.size());
    at = stop + 1;
  }
  text_ = rewritten_.append(kTextPadding, '\0').data();
  return outcome;
}

}  // namespace daybook
