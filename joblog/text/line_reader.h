// Streams the lines of a text file as people have it: packed or not, as FileBytes takes it, and
// with LF, CRLF or CR.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "common/base/encoding.h"
#include "joblog/text/byte_source.h"
#include "joblog/text/padded_text.h"

namespace daybook {

inline constexpr size_t kLongestLine = size_t{1} << 20;
inline constexpr size_t kHeadBytes = size_t{1} << 20;

// For one thread. A line longer than kLongestLine is an error, and so are 4 MiB of blank ones.
//
//   while (lines.Next(line)) ...;
//   RETURN_IF_ERROR(lines.status());
class LineReader {
 public:
  // "-" is standard input. A missing file is kNotFound.
  static absl::StatusOr<LineReader> Open(const std::string& path);
  // `name` stands for the file in messages.
  static absl::StatusOr<LineReader> OfText(std::string name, std::string text);
  static absl::StatusOr<LineReader> Of(std::string name, std::unique_ptr<ByteSource> source);

  // Gives the next line without its ending, good until the next call. False at the end, and after
  // an error.
  bool Next(absl::string_view& line);
  // For a caller that finds a line's '\n' itself: what is at hand of the rest, and then the length
  // of that line with its ending. After the text, kTextPadding bytes can be read.
  absl::string_view Buffered() const {
    return {buffer_.data() + begin_, line_end_ == '\n' ? end_ - begin_ : 0};
  }
  void Pass(size_t length) {
    begin_ += length;
    ++line_number_;
  }
  // Makes Next give `line`, its last, again.
  void Unread(absl::string_view line) {
    begin_ = line.data() - buffer_.data();
    --line_number_;
  }
  const absl::Status& status() const { return status_; }

  // The whole lines in the next kHeadBytes or so, for telling a file's format, without a first
  // byte-order mark. It consumes nothing, and ends the life of the last line.
  absl::string_view Head();
  bool head_is_all() const { return drained_; }
  // '\r' in a file that has no '\n'.
  char line_end() const { return line_end_; }

  const std::string& name() const { return name_; }
  // Of the last line given, from 1.
  int64_t line_number() const { return line_number_; }
  // Whether the file stopped without ending its last line.
  bool ended_in_mid_line() const { return ended_in_mid_line_; }
  // Progress through the file as it is stored. A pipe's size is zero.
  int64_t bytes_read() const { return source_->position(); }
  int64_t size() const { return size_; }

 private:
  LineReader() = default;
  // Reads more, after moving what is unread to the front. False if there is no more.
  bool Fill();
  // Where the next line ends, when that is beyond the buffered text; null if there is no line.
  const char* FindDistantEnd();

  std::string name_;
  std::unique_ptr<ByteSource> source_;
  std::vector<char> buffer_;
  size_t begin_ = 0;
  size_t end_ = 0;
  char line_end_ = '\n';
  bool drained_ = false;
  bool ended_in_mid_line_ = false;
  size_t blank_bytes_ = 0;
  int64_t line_number_ = 0;
  int64_t size_ = 0;
  absl::Status status_;
};

inline bool LineReader::Next(absl::string_view& line) {
  const char* stop =
      static_cast<const char*>(std::memchr(buffer_.data() + begin_, line_end_, end_ - begin_));
  if (stop == nullptr) stop = FindDistantEnd();
  if (stop == nullptr) return false;
  const char* first = buffer_.data() + begin_;
  begin_ = stop + 1 - buffer_.data();
  ++line_number_;
  while (stop > first && stop[-1] == '\r') --stop;
  // Joining files leaves a mark at the start of each.
  line = WithoutMark(absl::string_view(first, stop - first));
  return true;
}

}  // namespace daybook
