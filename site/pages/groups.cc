#include "site/pages/groups.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>

namespace daybook::site {
namespace {

constexpr char kOrderText[] = "In order of their two shares together";

// The rows from `first` on, as one.
NamedRow Remainder(const std::vector<NamedRow>& rows, size_t first) {
  NamedRow sum{.name = absl::StrCat(rows.size() - first, " more")};
  for (const Resource resource : kResources) {
    sum.hours[resource].whole = true;
    for (size_t i = first; i < rows.size(); ++i) {
      const NamedAmount& hours = rows[i].hours[resource];
      sum.hours[resource] = {Plus(sum.hours[resource].value, hours.value),
                             sum.hours[resource].whole && hours.whole};
    }
  }
  return sum;
}

bool HasLowerBound(const Table& table) {
  return std::ranges::any_of(
      table.cells, [](const Cells& cells) { return std::ranges::any_of(cells, &Cell::at_least); });
}

}  // namespace

Cell AmountCell(const NamedAmount& amount) {
  if (!amount.whole && !(amount.value > 0)) return {"not named"};
  Cell cell = Cell::Of(amount.value);
  cell.at_least = !amount.whole;
  return cell;
}

std::string OtherSentence(const std::string& fallback) {
  return absl::StrCat("“", fallback,
                      "” is all usage that is not listed for publication, is too recent, or could "
                      "single someone out.");
}

Table RankingTable(const NameRanking& ranking, Level level, const std::vector<Resource>& processors,
                   const TableShape& shape, const NameLinks& links) {
  Table table{.title = absl::StrCat("Which ", TermsOf(level).plural, " did it serve?"),
              .columns = {TermsOf(level).heading},
              .text_columns = shape.parents ? size_t{2} : size_t{1}};
  if (shape.parents) table.columns.emplace_back(TermsOf(Above(level)).heading);
  for (const Resource resource : processors) {
    table.columns.insert(table.columns.end(), {Hours(resource), Kind(resource) + " share"});
  }
  if (shape.people_and_jobs) table.columns.insert(table.columns.end(), {"People", "Jobs"});

  const auto add = [&](const NamedRow& row, std::string href, bool named) {
    Cells& cells = table.cells.emplace_back();
    cells.push_back({row.name, std::move(href)});
    if (shape.parents) {
      cells.push_back({row.parent, row.parent.empty() ? "" : links(Above(level), row.parent)});
    }
    for (const Resource resource : processors) {
      cells.push_back(ranking.total[resource] ? AmountCell(row.hours[resource]) : Cell{});
      cells.back().bar = named;
      cells.push_back(ShareCell(cells.back().exact, ranking.total[resource]));
    }
    if (!shape.people_and_jobs) return;
    cells.push_back(row.people ? Cell::Of(row.people) : Cell{"–"});
    cells.push_back(AmountCell(row.jobs));
  };
  const std::vector<NamedRow>& rows = ranking.rows;
  const size_t shown =
      rows.size() - 1 <= shape.limit ? rows.size() : std::min(shape.limit, rows.size());
  for (size_t i = 0; i < shown; ++i) add(rows[i], links(level, rows[i].name), true);
  if (shown < rows.size()) add(Remainder(rows, shown), links(level, ""), false);
  add(ranking.other, "", false);

  table.note =
      Sentences({HasLowerBound(table) ? kAtLeastSentence : "", OtherSentence(ranking.other.name)});
  if (processors.size() > 1 && rows.size() > 1) table.subtitle = kOrderText;
  return table;
}

Table RankingTable(const Subject& subject, Level level, const TableShape& shape) {
  const NameRanking& ranking = subject.names.In(subject.period, level);
  if (ranking.rows.empty()) return {};
  const NameLinks links = [&subject](Level of, const std::string& name) {
    return name.empty() ? Dated(subject.period, absl::StrCat("community.html#", TermsOf(of).plural))
                        : subject.names.PathOf(of, name);
  };
  Table table = RankingTable(ranking, level, subject.data.processors(), shape, links);
  table.link = RulesLink();
  if (level != Level::kGroup && !subject.rollup().At(TermsOf(level).plural).present()) {
    table.subtitle = "Only their named groups are counted";
  }
  return table;
}

void AddReportRankings(std::vector<Table> tables, const std::string& note, const page::Link& rules,
                       Section& section) {
  std::erase_if(tables, [](const Table& table) { return table.cells.empty(); });
  if (tables.empty()) {
    section.starts_page = false;
    section.Add(Paragraph{kNoGroupSentences, rules});
    return;
  }
  const bool partial = std::ranges::any_of(tables, HasLowerBound);
  bool by_two_shares = false;
  for (Table& table : tables) {
    if (table.subtitle == kOrderText) {
      by_two_shares = true;
      table.subtitle.clear();
    }
    table.note.clear();
    table.link = {};
    section.Add(std::move(table));
  }
  section.Add(
      Paragraph{Sentences({by_two_shares ? "Rows are in order of their two shares together." : "",
                           partial ? kAtLeastSentence : "", note}),
                rules});
}

}  // namespace daybook::site
