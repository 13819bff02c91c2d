// Reads the records of delimited text as people have it: with a title above the header, blank
// rows, a header repeated by joining files, and quoted fields that span lines.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "joblog/text/fields.h"
#include "joblog/text/line_reader.h"

namespace daybook {

// Those that are tried, in this order.
inline constexpr absl::string_view kSeparators = "|\t;,^~!#@\x1F";

// A column's name in lower case, with its letters and digits alone: "Job ID" gives "jobid".
std::string ColumnKey(absl::string_view name);

inline constexpr absl::string_view kCutOffCause =
    "the last line has no end, and its last field may be cut short; copy the file again, or end "
    "the line if it is whole";

// A line near the top of a file, and how to split it.
struct FirstRecord {
  char separator = '|';
  // Lines before it.
  int64_t lines_above = 0;
  // Without the empty ones at its end, which `width` counts.
  std::vector<std::string> fields;
  size_t width = 0;
  // As the file writes the separator, if that is not `separator` itself: "^|^", or "::".
  std::string long_separator;
};

// The first of the next 100 lines that `accept` takes, split at what a line "sep=X" names, at the
// marks that follow its first word, or at one of kSeparators. It consumes nothing.
std::optional<FirstRecord> FindRecord(LineReader& lines,
                                      absl::FunctionRef<bool(const Fields&)> accept);

//   while (table.Next()) ... table.fields() ...;
//   RETURN_IF_ERROR(lines.status());
class TextTable {
 public:
  // Starts after `first` if that is a header, and otherwise at it.
  TextTable(LineReader& lines, const FirstRecord& first, bool is_header);

  // Moves to the next record that is neither blank nor the header again.
  bool Next();
  const Fields& fields() const { return fields_; }
  // The line on which the record starts.
  int64_t line_number() const { return line_number_; }

  // Takes the next line into the record, as after a line break in a field. A line with a field for
  // each column is taken only by a record that lacks some, and not if it `stands_alone`, which
  // sees it as the record.
  bool JoinNextLine(absl::FunctionRef<bool(const Fields&)> stands_alone);
  // Whether the file stops in this record, with a field that is only the start of one further up.
  bool looks_cut_off() const { return lines_.ended_in_mid_line() && LastFieldBeginsAnother(); }

  // Whether the record has a field for each column. Empty fields past those do not count.
  bool fits() const { return fields_.size() == columns_ || FitsWithEmptyTail(); }
  // Why it does not.
  std::string Misfit() const;
  // For the records from here on, as when a joined file has other columns.
  void SetHeader(const Fields& header);
  const std::vector<std::string>& header() const { return header_; }
  void SetColumns(size_t count) { columns_ = count; }

 private:
  bool FitsWithEmptyTail() const;
  bool IsHeader() const;
  bool LastFieldBeginsAnother() const;
  bool NextLine(absl::string_view& line, absl::string_view& as_written);
  bool SplitNextLine();
  void SplitAwkward();
  bool Join(absl::FunctionRef<bool(absl::string_view)> wanted);

  LineReader& lines_;
  Fields fields_;
  std::vector<std::string> header_;
  size_t columns_ = 0;
  int64_t line_number_ = 0;
  std::string long_separator_;
  std::string first_lines_;
  absl::string_view record_;
  Fields::Outcome outcome_ = Fields::Outcome::kOk;
  // What `record_` may be a view of.
  std::string shortened_;
  std::string joined_;
};

}  // namespace daybook
