#include <string>
#include <vector>

#include <absl/strings/str_cat.h>

#include "site/data/dates.h"
#include "site/data/time_axis.h"
#include "site/pages/clusters.h"
#include "site/pages/groups.h"
#include "site/pages/headlines.h"

namespace daybook::site {
namespace {

Table ClusterTable(const Clusters& clusters, const Headlines& joint) {
  Table table{.title = "What did each cluster deliver?",
              .columns = {"Cluster", "Days"},
              .note = "People are not added up, since one person may use several clusters."};
  for (const Resource resource : joint.processors) {
    table.columns.insert(table.columns.end(), {Hours(resource), Kind(resource) + " utilization"});
  }
  table.columns.insert(table.columns.end(), {"Jobs", "People", "Median wait"});
  for (const SiteCluster& cluster : clusters) {
    const PagePeriod* own = cluster.Own(joint.period.id);
    const SiteTotals totals = own ? SiteTotals::Of(cluster.data, *own) : SiteTotals{};
    Cells cells = {{cluster.data.policy().cluster_name,
                    cluster.folder + (own ? Dated(*own, "index.html") : "index.html")},
                   Cell::Of(totals.days)};
    for (const Resource resource : joint.processors) {
      const ResourceTotals& hours = totals.of[resource];
      cells.push_back(cluster.data.Has(resource) ? Cell::Of(hours.allocated) : Cell{"–"});
      cells.push_back(ShareCell(hours.measured, hours.available));
    }
    cells.insert(cells.end(), {Cell::Of(totals.jobs), Cell::Of(totals.people),
                               Cell::Of(totals.median_wait, Unit::kSeconds)});
    table.cells.push_back(cells);
  }
  return table;
}

// A name leads to its page on the first cluster that names it in the period.
Table JointRanking(const Clusters& clusters, const Headlines& joint, Level level, size_t limit) {
  std::vector<const NameRanking*> rankings;
  for (const SiteCluster& cluster : clusters) {
    if (cluster.Own(joint.period.id)) rankings.push_back(&cluster.names.In(joint.period, level));
  }
  NameRanking ranking = JoinRankings(rankings);
  if (ranking.rows.empty()) return {};
  for (const Resource resource : kResources)
    ranking.total[resource] = joint.totals.of[resource].allocated;
  const NameLinks links = [&](Level of, const std::string& name) -> std::string {
    for (const SiteCluster& cluster : clusters) {
      const auto entry = cluster.names.Entries(of).find(name);
      if (entry != cluster.names.Entries(of).end() &&
          entry->second.rows.contains(joint.period.id)) {
        return cluster.folder + entry->second.path;
      }
    }
    return name.empty() ? Dated(joint.period, "index.html#who-they-served") : "";
  };
  Table table = RankingTable(ranking, level, joint.processors, {.limit = limit}, links);
  table.title = absl::StrCat("Which ", TermsOf(level).plural, " did they serve?");
  return table;
}

}  // namespace

Document JointPage(const Clusters& clusters, const PagePeriod& period, bool report) {
  const Headlines joint = JointHeadlines(clusters, period);
  const char* topic = !report          ? "Computing delivered"
                      : period.is_year ? "Annual report"
                                       : "Monthly report";
  Document document{
      .title = absl::StrCat(topic, ", ", period.Name()),
      .lead = absl::StrCat("What ", clusters.size(), " clusters gave to research together, ",
                           RangeText(period.first, period.last), ".")};
  Section& first = joint.AddTo(document.AddSection(), joint.All());
  if (report) first.Add(Paragraph{DeliveredText(joint)});
  for (const Resource resource : joint.processors)
    first.Add(HoursByCluster(clusters, resource, Dated(period, "index.html"),
                             [&](const Published& data) { return TimeAxis::Steps(data, period); }));
  first.Add(ClusterTable(clusters, joint));

  Section& second = document.AddSection("Who they served");
  second.starts_page = report;
  std::vector<Table> tables;
  tables.reserve(kLevelsFromTop.size());
  for (const Level level : kLevelsFromTop) {
    tables.push_back(JointRanking(clusters, joint, level, report ? ReportRows(level) : kAllRows));
  }
  const SiteCluster& front = clusters.front();
  AddReportRankings(
      tables, Sentences({kSameNameSentence, OtherSentence(front.data.policy().fallback.name)}),
      {RulesLink().text, front.folder + RulesLink().href}, second);
  document.AddSection("How to read these figures")
      .Add(page::Bullets{{kAllocatedSentence, kJointSentence,
                          "Waits and head counts cannot be added, so each cluster has its own."}});
  return document;
}

}  // namespace daybook::site
