// The published figures as CSV: UTF-8 with a byte order mark, which Excel needs to read accents.
// A missing figure is an empty field.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "format/verify/repository.h"
#include "site/page/table.h"

namespace daybook::site {

struct CsvFile {
  // From the top of the site.
  std::string path;
  std::string summary;
  std::function<std::string(const Repository&)> make;
};

std::vector<CsvFile> CsvFiles();

// A table of a page. Figures have all their digits, and a heading names their unit where the page's
// cells do. A column with lower bounds is followed by one that says which they are.
std::string SheetCsv(const page::Sheet& sheet);

}  // namespace daybook::site
