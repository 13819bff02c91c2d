// The page of one group, department or division, over all that is on record.

#include <algorithm>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>

#include "site/data/time_axis.h"
#include "site/pages/charts.h"
#include "site/pages/groups.h"
#include "site/pages/pages.h"

namespace daybook::site {
namespace {

// Null in a period that does not name it.
const NamedRow* RowIn(const Names::Entry& entry, const std::string& period) {
  const auto row = entry.rows.find(period);
  return row == entry.rows.end() ? nullptr : row->second;
}

Table YearTable(const Subject& subject, Level level, const Names::Entry& entry) {
  const std::vector<Resource>& processors = subject.data.processors();
  Table table{.title = "What did it use each year?",
              .subtitle = "Hours allocated, and their share of the cluster’s",
              .columns = {"Year"},
              .note = "≥ means “at least”. A year may name more than its months do.",
              .link = RulesLink()};
  for (const Resource resource : processors) {
    table.columns.insert(table.columns.end(), {Hours(resource), Kind(resource) + " share"});
  }
  table.columns.insert(table.columns.end(), {"People", "Jobs"});
  const NamedRow unnamed;
  for (const PagePeriod& year : subject.data.periods().reporting_years()) {
    const NamedRow& row = RowIn(entry, year.id) ? *RowIn(entry, year.id) : unnamed;
    Cells cells = {
        {year.Name(), Dated(year, absl::StrCat("community.html#", TermsOf(level).plural))}};
    const double days = subject.data.Rollup(year).Number("days").value_or(0);
    if (days < static_cast<double>(year.length()))
      absl::StrAppend(&cells[0].text, " (", Count(days, "day"), ")");
    for (const Resource resource : processors) {
      const Value total = subject.names.In(year, level).total[resource];
      cells.insert(cells.end(),
                   {AmountCell(row.hours[resource]), ShareCell(row.hours[resource].value, total)});
    }
    cells.insert(cells.end(),
                 {row.people ? Cell::Of(row.people) : Cell{"–"}, AmountCell(row.jobs)});
    table.cells.push_back(cells);
  }
  return table;
}

Chart MonthChart(const Published& data, const TimeAxis& months, const Names::Entry& entry,
                 Resource resource) {
  const auto hours = [&](const Json& month) {
    const NamedRow* row = RowIn(entry, month.Text("period"));
    return row ? row->hours[resource] : NamedAmount{};
  };
  page::Series series =
      ResourceSeries(data.resources(), resource,
                     months.Values([&](const Json& month) { return hours(month).value; }));
  if (std::ranges::none_of(series.values, [](Value value) { return value > 0; })) {
    return {};
  }
  series.color = entry.color;
  const bool partial = std::ranges::any_of(
      months.rows(), [&](const Json& month) { return hours(month).value && !hours(month).whole; });
  return months.Marked("Not named", [&](const Json& month) { return !hours(month).value; })
      .MarkedUnsettled(data)
      .Plot({.title = absl::StrCat("How much ", Kind(resource), " time did it use each month?"),
             .subtitle = absl::StrCat(Hours(resource), " allocated", partial ? ", at least" : ""),
             .series = {series},
             .note = "A month in which it is not named may still have had usage."});
}

page::Terms Members(const Names& names, Level level, const std::string& name) {
  page::Terms members;
  for (const auto& [member, entry] : names.Entries(level)) {
    if (entry.parent != name) continue;
    const auto months = std::ranges::count_if(
        entry.rows, [](const auto& row) { return row.first.find('-') != std::string::npos; });
    members.items.push_back({member,
                             months == 0
                                 ? "Named by the year only"
                                 : "Named in " + Count(static_cast<double>(months), "month"),
                             entry.path});
  }
  return members;
}

}  // namespace

Document NamePage(const Subject& subject, Level level, const std::string& name) {
  const auto& [data, names, period] = subject;
  const Names::Entry& entry = names.Entries(level).at(name);
  Document document{.title = name,
                    .lead = absl::StrCat("What the cluster gave to this ", TermsOf(level).noun,
                                         ", as far as it may be named.")};
  Section& section = document.AddSection();
  const Level above = Above(level);
  if (const std::string path = names.PathOf(above, entry.parent); !path.empty()) {
    section.Add(Paragraph{absl::StrCat(TermsOf(above).heading, ":"), {entry.parent, path}});
  }
  section.Add(YearTable(subject, level, entry));
  const TimeAxis months = TimeAxis::Months(data, data.first_day(), data.last_day());
  for (const Resource resource : data.processors())
    section.Add(MonthChart(data, months, entry, resource));

  if (level == Level::kGroup) return document;
  const Level below = level == Level::kDivision ? Level::kDepartment : Level::kGroup;
  const page::Terms members = Members(names, below, name);
  if (!members.items.empty()) {
    document.AddSection(absl::StrCat("Its named ", TermsOf(below).plural)).Add(members);
  }
  return document;
}

}  // namespace daybook::site
