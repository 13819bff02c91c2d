#include "joblog/text/fields.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include <algorithm>
#include <bit>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

namespace daybook {
namespace {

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
  Split("");
  starts_[kEmptyField + 1] = 1;
}

Fields::Outcome Fields::Split(absl::string_view line, bool quotes) {
  copy_.assign(line.data(), line.size()).append(1, '\n').append(kTextPadding, '\0');
  const absl::string_view text(copy_.data(), line.size() + 1);
  return SplitPlainLine(text) == text.size() ? Outcome::kOk
                                             : Rewrite(text.substr(0, line.size()), quotes);
}

#if defined(__x86_64__)
size_t Fields::SplitPlainLine(absl::string_view text) {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") ? Scan(text) : 0;
}

[[gnu::target("avx2,bmi")]] size_t Fields::Scan(absl::string_view text) {
  constexpr size_t kBlockBytes = 2 * sizeof(__m256i);
  static_assert(kBlockBytes <= kTextPadding && kEmptyField > kMostFields + kBlockBytes);
  const __m256i separator = _mm256_set1_epi8(separator_);
  // Below it are control characters, spaces, '!', quotes, and all that is not ASCII.
  const __m256i first_plain = _mm256_set1_epi8('"' + 1);
  const char* const first = text.data();
  uint32_t* next = &starts_[1];
  for (size_t offset = 0; offset < text.size() && next <= &starts_[kMostFields];
       offset += kBlockBytes) {
    // A bit for each byte of the block.
    uint64_t separators = 0;
    uint64_t specials = 0;
    for (size_t half = 0; half < kBlockBytes; half += sizeof(__m256i)) {
      const __m256i bytes =
          _mm256_loadu_si256(reinterpret_cast<const __m256i*>(first + offset + half));
      const uint32_t equal = _mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, separator));
      const uint32_t below = _mm256_movemask_epi8(_mm256_cmpgt_epi8(first_plain, bytes));
      separators |= uint64_t{equal} << half;
      specials |= uint64_t{below} << half;
    }
    const char* end = nullptr;
    for (specials &= ~separators; specials != 0; specials &= specials - 1) {
      const char* special = first + offset + std::countr_zero(specials);
      if (special[*special == '\r' ? 1 : 0] == '\n') {
        end = special;
        separators &= specials ^ (specials - 1);
        break;
      }
      if (special == first || special[-1] == separator_ || special[1] == separator_ ||
          special[1] == '\n' || special[1] == '\r') {
        return 0;
      }
    }
    for (; separators != 0; separators &= separators - 1) {
      *next++ = static_cast<uint32_t>(offset + 1 + std::countr_zero(separators));
    }
    if (end == nullptr) continue;
    const size_t length = end - first + (*end == '\r' ? 2 : 1);
    if (length > text.size() || next > &starts_[kMostFields]) return 0;
    text_ = first;
    *next = static_cast<uint32_t>(end - first + 1);
    size_ = next - starts_.data();
    return length;
  }
  return 0;
}
#else
size_t Fields::SplitPlainLine(absl::string_view) { return 0; }
#endif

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
