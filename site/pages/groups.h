// Who was served: the tables of groups, departments and divisions that several pages share.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "site/data/names.h"
#include "site/pages/pages.h"
#include "site/pages/words.h"

namespace daybook::site {

inline constexpr size_t kAllRows = std::numeric_limits<size_t>::max();

struct TableShape {
  // Rows beyond it become one.
  size_t limit = kAllRows;
  // A column for a group's department, or a department's division.
  bool parents = false;
  bool people_and_jobs = false;
};

// The page of a name, or with the empty name, the page that lists all of a level.
using NameLinks = std::function<std::string(Level level, const std::string& name)>;

// A row for each name, with each of `processors` side by side, and then the rest of the total.
Table RankingTable(const NameRanking& ranking, Level level, const std::vector<Resource>& processors,
                   const TableShape& shape, const NameLinks& links);
// The same for one cluster, with the note on what is not named.
Table RankingTable(const Subject& subject, Level level, const TableShape& shape);

// So many rows of each table fit on a report's second sheet, of A4 or US Letter.
inline constexpr size_t ReportRows(Level level) {
  return level == Level::kGroup ? 8 : level == Level::kDepartment ? 6 : 5;
}
// Adds the tables, and then one note and the link `rules` for all of them. If all are empty, the
// section does not start a new sheet.
void AddReportRankings(std::vector<Table> tables, const std::string& note, const page::Link& rules,
                       Section& section);

// With "≥" where it is only part of the truth.
Cell AmountCell(const NamedAmount& amount);

// What the fallback row holds, and where the rules are.
std::string OtherSentence(const std::string& fallback);
inline page::Link RulesLink() { return {"The privacy rules", "methodology.html#privacy-rules"}; }
inline constexpr char kNoGroupSentences[] =
    "No group is named in this period. Usage is not named if it is not listed for publication, is "
    "too recent, or could single someone out.";
inline constexpr char kAtLeastSentence[] = "≥ means “at least”: more may be in the last row.";

}  // namespace daybook::site
