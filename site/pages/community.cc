#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>

#include "format/schema/resource_keys.h"
#include "site/data/time_axis.h"
#include "site/pages/groups.h"
#include "site/pages/headlines.h"
#include "site/pages/pages.h"

namespace daybook::site {
namespace {

constexpr int kCohortMonths = 24;

Chart GroupChart(const Subject& subject, Resource resource) {
  const auto& [data, names, period] = subject;
  const TimeAxis steps = TimeAxis::Steps(data, period);
  Chart chart{
      .title = absl::StrCat("When did the largest groups use ", kResourceTerms[resource].noun, "?"),
      .subtitle = absl::StrCat(Hours(resource), " named for them each ", steps.unit()),
      .stacked = true,
      .note =
          absl::StrCat("What is not named for a group in a ", steps.unit(), " is among the rest.")};
  std::map<std::string, size_t> places;
  for (const NamedRow* row : Largest(names.In(period, Level::kGroup), resource)) {
    const Names::Entry& entry = names.Entries(Level::kGroup).at(row->name);
    places[row->name] = chart.series.size();
    chart.series.push_back({.name = row->name,
                            .values = std::vector<Value>(steps.rows().size()),
                            .color = entry.color,
                            .href = entry.path});
  }
  if (places.empty()) return chart;

  page::Series rest{"The rest", steps.Values(KeysOf(resource).allocated), Tone::kMuted};
  for (size_t step = 0; step < steps.rows().size(); ++step) {
    for (const Json& row : steps.rows()[step].Items("groups")) {
      const auto place = places.find(row.Text("name"));
      const Value hours = row.Number(kResourceTerms[resource].key);
      Value& left = rest.values[step];
      if (place == places.end() || !left || !hours || *hours == 0) continue;
      chart.series[place->second].values[step] = hours;
      left = std::max(0.0, *left - *hours);
    }
  }
  chart.series.push_back(rest);
  return (data.differencing() ? steps.MarkedUnsettled(data) : steps).Plot(chart);
}

Tile NamedTile(const Subject& subject, Level level) {
  const NameRanking& ranking = subject.names.In(subject.period, level);
  std::vector<std::string> shares;
  for (const Resource resource : subject.data.processors()) {
    const Value rest = Share(ranking.other.hours[resource].value, ranking.total[resource]);
    if (rest)
      shares.push_back(absl::StrCat(Percent(std::max(0.0, 1 - *rest)), " of ", Hours(resource)));
  }
  return {absl::StrCat(Capitalized(TermsOf(level).plural), " named"),
          Format(static_cast<double>(ranking.rows.size())),
          shares.empty() ? "" : "with " + Listed(shares)};
}

void AddGrowth(const Published& data, const PagePeriod& period, Section& section) {
  const Json growth = data.File("growth");
  const TimeAxis steps = TimeAxis::Steps(data, period);
  const TimeAxis months = TimeAxis::History(data, period, kCohortMonths);
  section.Add(steps.Plot(
      {.title = "How many people were active?",
       .subtitle = absl::StrCat("People with a job running, each ", steps.unit()),
       .series = {{"People", steps.Values(steps.monthly() ? "unique_users" : "active_users")}},
       .half = true}));

  // The file leaves out a month in which nobody was new, but also one whose people are not known.
  const bool unbroken = data.File("records").Number("researchers_all_time").has_value();
  const auto newcomers = [&growth, unbroken](const Json& month) -> Value {
    if (!growth.Flag("available")) return std::nullopt;
    const Value count = growth.At("new_users_by_month").Member(month.Text("period")).Number();
    return count || !unbroken || !month.Number("unique_users") ? count : 0;
  };
  const bool from_start = months.ids().front() == data.periods().months.front().id;
  section.Add(months.Plot(
      {.title = "How many were new?",
       .subtitle = "People seen for the first time, each month",
       .series = {{"New people", months.Values(newcomers)}},
       .note = from_start ? "In the first month on record, everyone counts as new." : "",
       .half = true}));

  const TimeAxis cohorts = months.Over(growth.At("retention"), "cohort");
  Chart retention = cohorts.Plot(
      {.kind = ChartKind::kLine,
       .title = "Do newcomers stay?",
       .subtitle = "Share of each month’s new people who ran a job some months later",
       .unit = Unit::kPercent,
       .series = {{"After 3 months", cohorts.Values("month_3")},
                  {"After 6 months", cohorts.Values("month_6")},
                  {"After 12 months", cohorts.Values("month_12")}},
       .note = Sentences(
           {"A share is missing until that later month has begun, and may rise until it ends.",
            data.differencing()
                ? absl::StrCat("A month with fewer than ", data.policy().k, " new people has none.")
                : ""})});
  retention.marks.clear();
  section.Add(retention);
}

void AddDirectory(const Published& data, Section& section) {
  const Json directory = data.File("directory");
  if (!directory.Flag("available")) {
    section.Add(SourceNotice(data, "directory", "The count of accounts"));
    return;
  }
  section.Add(Tiles{{
      {"Accounts", Format(directory.Number("accounts")),
       "in the cluster’s directory at the last update"},
      {"Directory groups", Format(directory.Number("groups")), "named here or not"},
      {"Active share", Percent(directory.Number("active_share_trailing_year")),
       "people who ran in the last 365 days, over accounts"},
  }});
}

}  // namespace

Document CommunityPage(const Subject& subject) {
  const auto& [data, names, period] = subject;
  Document document = PeriodDocument(data, period, "Community", "Who the cluster served");
  const Headlines headlines = Headlines::Of(data, period);
  Tiles tiles{{headlines.PeopleTile()}};
  for (const Level level : kLevels) {
    if (!names.In(period, level).rows.empty()) tiles.items.push_back(NamedTile(subject, level));
  }
  Section& top = headlines.AddTo(document.AddSection(), tiles);
  if (names.In(period, Level::kGroup).rows.empty()) top.Add(Notice{kNoGroupSentences, RulesLink()});
  for (const Level level : kLevelsFromTop) {
    const TableShape shape{.parents = level != Level::kDivision, .people_and_jobs = true};
    document.AddSection(Capitalized(TermsOf(level).plural))
        .Add(RankingTable(subject, level, shape));
  }
  for (const Resource resource : data.processors()) {
    document.sections.back().Add(GroupChart(subject, resource));
  }
  AddGrowth(data, period, document.AddSection("New people and retention"));
  if (period.last == data.last_day()) AddDirectory(data, document.AddSection("Accounts"));
  return document;
}

}  // namespace daybook::site
