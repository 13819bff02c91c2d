#include "site/page/plain_text.h"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "common/base/shown.h"

namespace daybook::page {
namespace {

size_t Letters(absl::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

void AppendWrapped(absl::string_view sentence, absl::string_view indent, std::string& text) {
  constexpr size_t kWidth = 96;
  std::string line;
  for (const absl::string_view word : absl::StrSplit(sentence, ' ', absl::SkipEmpty())) {
    if (!line.empty() && line.size() + word.size() >= kWidth) {
      absl::StrAppend(&text, indent, Printable(std::exchange(line, "")), "\n");
    }
    absl::StrAppend(&line, line.empty() ? "" : " ", word);
  }
  if (!line.empty()) absl::StrAppend(&text, indent, Printable(line), "\n");
}

void AppendTable(Table table, std::string& text) {
  if (table.rows.empty()) return;
  table.rows.insert(table.rows.begin(), table.columns);
  std::vector<size_t> widths(table.columns.size());
  for (const std::vector<std::string>& row : table.rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], Letters(row[i]));
  }
  absl::StrAppend(&text, "\n", table.title, "\n");
  for (const std::vector<std::string>& row : table.rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - Letters(row[i]), ' ');
      const std::string cell = Printable(row[i]);
      absl::StrAppend(&text, "  ", i < table.text_columns ? cell + padding : padding + cell);
    }
    text += '\n';
  }
  AppendWrapped(table.note, "  ", text);
}

}  // namespace daybook::page
