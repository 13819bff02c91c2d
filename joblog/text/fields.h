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

  Outcome Split(absl::string_view line) { return Split(line, /*quotes=*/true); }
  // Takes every quote as text.
  Outcome SplitUnquoted(absl::string_view line) { return Split(line, /*quotes=*/false); }
  // Splits the first line of `text` in place, and gives its length with its ending. It gives zero,
  // and leaves the work to Split, if the line does not end, or has a quote or a space beside a
  // field. After the end of `text`, kTextPadding bytes can be read.
  size_t SplitPlainLine(absl::string_view text);

  char separator() const { return separator_; }
  size_t size() const { return size_; }
  // `index` is less than size(), or kEmptyField.
  absl::string_view operator[](size_t index) const { return Padded(index); }
  PaddedText Padded(size_t index) const {
    return {text_ + starts_[index], starts_[index + 1] - starts_[index] - 1};
  }
  // Whether every field is empty.
  bool blank() const { return starts_[size_] == size_; }
  // Of the fields and the separators between them.
  size_t length() const { return starts_[size_] - 1; }

 private:
  Outcome Split(absl::string_view line, bool quotes);
  // SplitPlainLine, on a processor with AVX2.
  size_t Scan(absl::string_view text);
  // Splits the line without the quotes and spaces around its fields.
  Outcome Rewrite(absl::string_view line, bool quotes);

  char separator_;
  const char* text_ = nullptr;
  size_t size_ = 0;
  // Field N starts at entry N, and ends one byte before entry N + 1.
  std::array<uint32_t, kEmptyField + 2> starts_{};
  std::string copy_;
  std::string rewritten_;
};

}  // namespace daybook
