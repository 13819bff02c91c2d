#include "joblog/text/line_reader.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include <absl/strings/match.h>

#include "common/base/status.h"

namespace daybook {
namespace {

// Small enough that what was read is still in the processor's cache when it is parsed.
constexpr size_t kReadBytes = size_t{64} << 10;
// A small packed file can hold gigabytes of them.
constexpr size_t kMostBlankBytes = size_t{4} << 20;

}  // namespace

absl::StatusOr<LineReader> LineReader::Open(const std::string& path) {
  const bool standard_input = path == "-";
  const std::string name = standard_input ? "standard input" : path;
  Descriptor file(standard_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                 : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat facts = {};
  if (!file.valid() || fstat(file.get(), &facts) != 0) return SystemError(name, "open", errno);
  if (S_ISDIR(facts.st_mode)) return Failure(name, ": it is a folder; name a file");
  absl::StatusOr<std::unique_ptr<ByteSource>> source = FileBytes(std::move(file));
  if (!source.ok()) return At(name, source.status());
  ASSIGN_OR_RETURN(LineReader reader, Of(name, *std::move(source)));
  if (S_ISREG(facts.st_mode)) reader.size_ = facts.st_size;
  return reader;
}

absl::StatusOr<LineReader> LineReader::OfText(std::string name, std::string text) {
  return Of(std::move(name), TextBytes(std::move(text)));
}

absl::StatusOr<LineReader> LineReader::Of(std::string name, std::unique_ptr<ByteSource> source) {
  LineReader reader;
  reader.name_ = std::move(name);
  reader.source_ = std::move(source);
  const absl::string_view head = reader.Head();
  if (absl::StrContains(head.substr(0, 1024), '\0')) {
    return Failure(reader.name_,
                   ": it is not text, or is UTF-16 without a byte-order mark; save it as UTF-8, "
                   "and a workbook or Parquet as CSV");
  }
  if (!absl::StrContains(head, '\n')) {
    if (absl::StrContains(head, '\r')) {
      reader.line_end_ = '\r';
    } else {
      // A first line past the limit is refused before anyone tries to tell the format from it.
      reader.FindDistantEnd();
    }
  }
  RETURN_IF_ERROR(reader.status_);
  return reader;
}

absl::string_view LineReader::Head() {
  while (end_ - begin_ < kHeadBytes && Fill()) {
  }
  absl::string_view head(buffer_.data() + begin_, end_ - begin_);
  const size_t last = head.rfind(line_end_);
  if (!drained_ && last != absl::string_view::npos) head = head.substr(0, last + 1);
  return WithoutMark(head);
}

bool LineReader::Fill() {
  if (drained_) return false;
  if (begin_ > 0) std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  buffer_.resize(std::max(buffer_.size(), end_ + kReadBytes + kTextPadding));
  // No line that lies whole in the buffer may pass the limit unseen.
  const size_t room = std::min(kReadBytes, kLongestLine + 1 - std::min(end_, kLongestLine));
  absl::StatusOr<size_t> count = source_->Read(buffer_.data() + end_, room);
  const absl::string_view piece(buffer_.data() + end_, count.value_or(0));
  const bool blank = piece.find_first_not_of("\n\r\t |,;\"") == absl::string_view::npos;
  blank_bytes_ = blank ? blank_bytes_ + piece.size() : 0;
  if (blank_bytes_ > kMostBlankBytes) {
    count = Failure("more blank lines in a row than the limit of 4 MiB; is this a job log?");
  }
  if (!count.ok()) {
    status_ = At(name_, count.status());
    end_ = 0;
  }
  drained_ = count.value_or(0) == 0;
  end_ += count.value_or(0);
  return !drained_;
}

const char* LineReader::FindDistantEnd() {
  while (status_.ok()) {
    const size_t searched = end_ - begin_;
    if (searched > kLongestLine) {
      status_ = Failure(name_, ":", line_number_ + 1,
                        ": the line is longer than the limit of 1 MiB; is this a job log?");
      begin_ = end_;
    } else if (Fill()) {
      const void* stop = std::memchr(&buffer_[searched], line_end_, end_ - searched);
      if (stop != nullptr) return static_cast<const char*>(stop);
    } else if (begin_ == end_) {
      break;
    } else {
      // The read that found nothing left room for this.
      ended_in_mid_line_ = true;
      buffer_[end_] = line_end_;
      return &buffer_[end_++];
    }
  }
  return nullptr;
}

}  // namespace daybook
