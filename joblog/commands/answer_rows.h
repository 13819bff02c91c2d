// The answer of a command that prints the columns it is asked for. One table gives both the
// question and the fields of a row, so that the two cannot drift apart.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include <absl/status/status.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "common/base/status.h"
#include "common/base/text.h"

namespace daybook {

template <typename Row>
struct AnswerColumn {
  // As the command spells it.
  absl::string_view name;
  absl::string_view Row::*field;
};

template <typename Row, size_t kCount>
std::string ColumnNames(const AnswerColumn<Row> (&columns)[kCount], absl::string_view between) {
  std::string names;
  for (const auto& column : columns)
    absl::StrAppend(&names, names.empty() ? "" : between, column.name);
  return names;
}

// The trimmed cells of `line`, which may end in one more separator. None if there are not as many
// as columns.
template <typename Row, size_t kCount>
std::optional<Row> SplitRow(absl::string_view line, char separator,
                            const AnswerColumn<Row> (&columns)[kCount]) {
  Row row;
  size_t place = 0;
  for (absl::string_view cell : absl::StrSplit(line, separator)) {
    cell = absl::StripAsciiWhitespace(cell);
    if (place < kCount) {
      row.*columns[place].field = cell;
    } else if (place > kCount || !cell.empty()) {
      return std::nullopt;
    }
    ++place;
  }
  if (place < kCount) return std::nullopt;
  return row;
}

// Gives `read` each row of one of Slurm's answers, whose cells are parted by "|". `read` says
// whether it understood the row.
template <typename Row, size_t kCount, typename Read>
absl::Status ForEachRow(absl::string_view tool, absl::string_view answer,
                        const AnswerColumn<Row> (&columns)[kCount], Read read) {
  for (const absl::string_view line : absl::StrSplit(answer, '\n', absl::SkipWhitespace())) {
    const std::optional<Row> row = SplitRow(line, '|', columns);
    if (row && read(*row)) continue;
    return Failure(tool, " printed a line that cannot be read: ", Quoted(line),
                   "; is it Slurm's own, and not a wrapper?");
  }
  return absl::OkStatus();
}

}  // namespace daybook
