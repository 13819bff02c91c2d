// A table as HTML, and the parts of a figure that charts share with it.
#pragma once

#include <string>
#include <vector>

#include "site/page/document.h"
#include "site/page/html.h"

namespace daybook::page {

// The values of a table or a chart, for a spreadsheet.
struct Sheet {
  std::string title;
  std::vector<std::string> columns;
  std::vector<Cells> rows;
};

bool IsBlank(const Table& table);
Sheet SheetOf(const Table& table);

// `heading` is the tag of its title. `csv` is the path of its values, or empty.
void RenderTable(const Table& table, const char* heading, const std::string& csv, Html& html);

// The box in which a table that is wider than the page scrolls, by keyboard too.
void OpenScrollingBox(const std::string& title, Html& html);

// Each writes nothing where there is nothing to say.
void RenderText(const std::string& text, const Link& link, const char* style, Html& html);
void RenderCsvLink(const std::string& title, const std::string& csv, Html& html);

}  // namespace daybook::page
