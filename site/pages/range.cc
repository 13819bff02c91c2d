// The report on any range of months. The page holds every month's figures, and site/src/range.ts
// adds up those that the reader asks for.

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "common/base/shown.h"
#include "common/json/writer.h"
#include "site/data/dates.h"
#include "site/pages/charts.h"
#include "site/pages/clusters.h"
#include "site/pages/groups.h"
#include "site/pages/pages.h"

namespace daybook::site {
namespace {

struct RangeFacts {
  bool joint() const { return clusters.size() > 1; }

  const Clusters& clusters;
  const Periods& periods;
  // What any month has figures of.
  std::vector<Resource> processors;
  ByResource<bool> has_capacity{};
  // Of the clusters that have a cost, by its currency's sign.
  std::map<std::string, std::vector<std::string>> priced;
};

RangeFacts FactsOf(const Clusters& clusters, const Periods& periods) {
  RangeFacts range{clusters, periods};
  for (const SiteCluster& cluster : clusters) {
    const Published& data = cluster.data;
    SiteTotals all;
    for (const PagePeriod& month : data.periods().months) all.Add(SiteTotals::Of(data, month));
    for (const Resource resource : data.processors()) {
      if (std::ranges::count(range.processors, resource) == 0) {
        range.processors.push_back(resource);
      }
      range.has_capacity[resource] = range.has_capacity[resource] || all.of[resource].installed;
    }
    if (all.cost) range.priced[CurrencySign(data)].push_back(data.policy().cluster_name);
  }
  return range;
}

std::string KeyOf(Resource resource, const char* figure) {
  return absl::StrCat(kResourceTerms[resource].key, "_", figure);
}

void WriteTotals(const RangeFacts& range, const SiteTotals& totals, JsonWriter& json) {
  json.BeginObject().Key("jobs").Number(totals.jobs, 0).Key("cost").Number(totals.cost, 2);
  for (const Resource resource : range.processors) {
    json.Key(KeyOf(resource, "allocated")).Number(totals.of[resource].allocated, 2);
    json.Key(KeyOf(resource, "measured")).Number(totals.of[resource].measured, 2);
    json.Key(KeyOf(resource, "available")).Number(totals.of[resource].available, 2);
  }
  json.EndObject();
}

void WriteMonth(const RangeFacts& range, absl::CivilMonth month, JsonWriter& json) {
  const std::string id = absl::FormatCivilTime(month);
  const PagePeriod period = PagePeriod::Named(id, 1);
  std::vector<Date> days;
  for (Date date = period.start; date <= period.end; ++date) {
    const auto has_it = [date](const SiteCluster& each) { return each.data.Day(date).present(); };
    if (std::ranges::any_of(range.clusters, has_it)) days.push_back(date);
  }
  json.BeginObject().Key("id").String(id).Key("name").String(InWords(id));
  json.Key("tick").String(DateText(period.start, "%b ’%y"));
  json.Key("days").Integer(std::ssize(days)).Key("length").Integer(period.length());
  if (!days.empty()) {
    json.Key("first").String(DateText(days.front())).Key("last").String(DateText(days.back()));
  }
  WriteTotals(range, JointHeadlines(range.clusters, period).totals, json.Key("values"));

  const std::optional<LikeForLike> comparison = JointComparison(range.clusters, period, 12);
  SiteTotals before = comparison && comparison->whole ? comparison->before : SiteTotals{};
  for (const Resource resource : range.processors) {
    if (comparison && !comparison->now.of[resource].measured) before.of[resource].measured.reset();
  }
  WriteTotals(range, before, json.Key("before"));
  json.EndObject();
}

std::string FiguresJson(const RangeFacts& range) {
  JsonWriter json;
  json.BeginObject().Key("months").BeginArray();
  for (absl::CivilMonth month(range.periods.first_day());
       month <= absl::CivilMonth(range.periods.last_day()); ++month) {
    WriteMonth(range, month, json);
  }
  json.EndArray().Key("headlines").BeginArray();
  const auto add = [&json](const std::string& label, const std::string& detail,
                           const std::string& key, const std::string& over = "",
                           const std::string& currency = "") {
    json.BeginObject().Key("label").String(label).Key("detail").String(detail);
    json.Key("key").String(key).Key("over").String(over);
    json.Key("currency").String(currency).EndObject();
  };
  for (const Resource resource : range.processors) {
    add(Hours(resource) + " allocated", "held by jobs, busy or not", KeyOf(resource, "allocated"));
  }
  for (const Resource resource : range.processors) {
    if (!range.has_capacity[resource]) continue;
    add(Kind(resource) + " utilization", "of the time known to be available",
        KeyOf(resource, "measured"), KeyOf(resource, "available"));
  }
  if (range.priced.size() == 1) {
    const auto& [sign, names] = *range.priced.begin();
    const std::string asof = InWords(range.clusters.front().data.File("pricing").Text("asof"));
    add("Cloud cost avoided",
        range.joint() ? "as published for " + Listed(names) : "of what has a price, as of " + asof,
        "cost", "", sign);
  }
  add("Jobs", "each counted once", "jobs");
  json.EndArray().EndObject();
  return std::move(json).Finish();
}

void WriteName(const std::string& name, const std::string& path, JsonWriter& json) {
  json.BeginObject().Key("text").String(name).Key("field").String(CsvText(name));
  json.Key("href").String(path).EndObject();
}

// `place` is that of the row's name among the ranking's.
void AppendRow(const RangeFacts& range, size_t place, const NamedRow& row, std::string& rows) {
  absl::StrAppend(&rows, rows.empty() ? "[" : ",[", place);
  for (const Resource resource : range.processors) {
    const Value hours = row.hours[resource].value;
    absl::StrAppend(&rows, ",", hours ? absl::StrFormat("%.15g", *hours) : "null");
  }
  rows += ']';
}

void WritePart(size_t cluster, const PagePeriod& period, const std::string& rows,
               JsonWriter& json) {
  json.BeginObject().Key("cluster").Integer(static_cast<int64_t>(cluster));
  json.Key("from").String(absl::FormatCivilTime(absl::CivilMonth(period.first)));
  json.Key("to").String(absl::FormatCivilTime(absl::CivilMonth(period.last)));
  json.Key("rows").Raw(absl::StrCat("[", rows, "]")).EndObject();
}

void BeginRanking(const std::string& title, const char* heading, size_t limit, JsonWriter& json) {
  json.BeginObject().Key("title").String(title).Key("heading").String(heading);
  json.Key("limit").Integer(static_cast<int64_t>(limit)).Key("names").BeginArray();
}

// A name leads to its page on the first cluster that has one.
void WriteRanking(const RangeFacts& range, Level level, JsonWriter& json) {
  BeginRanking(absl::StrCat("Which ", TermsOf(level).plural, " did ", range.joint() ? "they" : "it",
                            " serve?"),
               TermsOf(level).heading, ReportRows(level), json);
  std::map<std::string, size_t> places;
  for (const SiteCluster& cluster : range.clusters) {
    for (const auto& [name, entry] : cluster.names.Entries(level)) {
      if (places.emplace(name, places.size()).second) {
        WriteName(name, cluster.folder + entry.path, json);
      }
    }
  }
  json.EndArray().Key("parts").BeginArray();
  for (size_t i = 0; i < range.clusters.size(); ++i) {
    for (const PagePeriod* period : range.clusters[i].data.periods().All()) {
      std::string rows;
      for (const NamedRow& row : range.clusters[i].names.In(*period, level).rows) {
        AppendRow(range, places.at(row.name), row, rows);
      }
      WritePart(i, *period, rows, json);
    }
  }
  json.EndArray().EndObject();
}

void WriteColumns(const RangeFacts& range, JsonWriter& json) {
  json.Key("columns").BeginArray();
  for (const Resource resource : range.processors) {
    json.BeginObject().Key("name").String(Hours(resource));
    json.Key("key").String(KeyOf(resource, "allocated")).EndObject();
  }
  json.EndArray();
}

std::string NamesJson(const RangeFacts& range) {
  JsonWriter json;
  WriteColumns(range, json.BeginObject());
  WriteName(range.clusters.front().data.policy().fallback.name, "", json.Key("other"));
  json.Key("rankings").BeginArray();
  for (const Level level : kLevelsFromTop) {
    WriteRanking(range, level, json);
  }
  json.EndArray().EndObject();
  return std::move(json).Finish();
}

std::string ClustersJson(const RangeFacts& range) {
  JsonWriter json;
  WriteColumns(range, json.BeginObject());
  json.Key("rankings").BeginArray();
  BeginRanking("What did each cluster deliver?", "Cluster", range.clusters.size(), json);
  for (const SiteCluster& cluster : range.clusters) {
    WriteName(cluster.data.policy().cluster_name, cluster.folder + kRangePath, json);
  }
  json.EndArray().Key("parts").BeginArray();
  for (size_t i = 0; i < range.clusters.size(); ++i) {
    const Published& data = range.clusters[i].data;
    for (const PagePeriod& month : data.periods().months) {
      const SiteTotals totals = SiteTotals::Of(data, month);
      NamedRow row;
      for (const Resource resource : data.processors()) {
        row.hours[resource].value = totals.of[resource].allocated;
      }
      std::string rows;
      AppendRow(range, i, row, rows);
      WritePart(i, month, rows, json);
    }
  }
  json.EndArray().EndObject().EndArray().EndObject();
  return std::move(json).Finish();
}

void AddMonthCharts(const RangeFacts& range, Section& section) {
  const auto months_of = [&range](const Published& data) {
    return TimeAxis::Months(data, range.periods.first_day(), range.periods.last_day());
  };
  if (range.joint()) {
    for (const Resource resource : range.processors) {
      section.Add(HoursByCluster(range.clusters, resource, kRangePath, months_of));
    }
    section.Add(page::Scripted{"range-names", ClustersJson(range)});
    return;
  }
  const Published& data = range.clusters.front().data;
  const TimeAxis months = months_of(data);
  for (const Resource resource : range.processors) section.Add(HoursChart(data, months, resource));
  section.Add(UtilizationChart(data, months)).Add(WaitChart(data, months));
}

}  // namespace

Document RangePage(const Clusters& clusters, const Periods& periods) {
  const RangeFacts range = FactsOf(clusters, periods);
  const SiteCluster& first = clusters.front();
  Document document{.title = "Report on any range of months",
                    .lead = "The figures of a grant period, a term or any other run of months."};
  Section& top = document.AddSection();
  top.Add(Notice{"Choosing a range needs JavaScript. Without it, add up the months in",
                 {range.joint() ? "each cluster’s monthly.csv" : "monthly.csv",
                  first.folder + "csv/monthly.csv"}});
  top.Add(page::Scripted{"range", FiguresJson(range)});
  AddMonthCharts(range, top);

  Section& second = document.AddSection(range.joint() ? "Who they served" : "Who it served");
  second.starts_page = true;
  second.Add(page::Scripted{"range-names", NamesJson(range)})
      .Add(Paragraph{Sentences({range.joint() ? kSameNameSentence : "", kAtLeastSentence,
                                OtherSentence(first.data.policy().fallback.name)}),
                     {RulesLink().text, first.folder + RulesLink().href}});
  page::Bullets notes{{absl::StrCat(kAllocatedSentence, " Utilization leaves out known downtime."),
                       "A range has no head count and no median wait of its own, since neither "
                       "can be added up from months."}};
  if (range.joint()) notes.items.emplace_back(kJointSentence);
  document.AddSection("How to read these figures").Add(notes);
  return document;
}

}  // namespace daybook::site
