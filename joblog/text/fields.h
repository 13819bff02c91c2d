// Splits a line of delimited text.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include <absl/strings/string_view.h>

#include "joblog/text/padded_text.h"

namespace daybook {

inline constexpr size_t kMostFields = 1024;
// The index of a field that every line has, and that is empty.
inline constexpr uint16_t kEmptyField = kMostFields + 66;

// The fields of one line, without the spaces around them. They are views, good as long as the line
// is and until the next Split. A field is quoted, as in CSV, only if a quote opens it and another
// closes it; any other quote is text, as sacct prints it.
class Fields {
 public:
  enum class Outcome {
    kOk,
    // A quote opens a field and nothing closes it. The fields take that quote as text, but the
    // record may go on in the next line.
    kOpenQuote,
    // More than kMostFields. There are no fields.
    kTooMany,
  };

  explicit Fields(char separator);

  Outcome Split(absl::string_view line) { return SplitPadded(Copy(line)); }
  // For a line after whose end kTextPadding bytes can be read.
  Outcome SplitPadded(absl::string_view line) {
    return Scan(line) ? Outcome::kOk : Rewrite(line, true);
  }
  // Takes every quote as text.
  Outcome SplitUnquoted(absl::string_view line);

  char separator() const { return separator_; }
  size_t size() const { return size_; }
  // `index` is less than size(), or kEmptyField.
  absl::string_view operator[](size_t index) const { return Padded(index); }
  PaddedText Padded(size_t index) const {
    return {text_ + starts_[index], starts_[index + 1] - starts_[index] - 1};
  }
  // Whether every field is empty.
  bool blank() const { return starts_[size_] == size_; }

 private:
  absl::string_view Copy(absl::string_view line);
  // Splits at each separator. False if a quote, or a space beside a field, calls for Rewrite.
  bool Scan(absl::string_view line);
  bool HasSpecialAtEdge() const;
  // Splits the line without those quotes and spaces.
  Outcome Rewrite(absl::string_view line, bool quotes);

  char separator_;
  const char* text_ = nullptr;
  size_t size_ = 0;
  // Field N starts at entry N, and ends one byte before entry N + 1.
  std::array<uint32_t, kEmptyField + 2> starts_{};
  std::array<char, 64> short_line_{};
  std::string copy_;
  std::string rewritten_;
};

}  // namespace daybook
