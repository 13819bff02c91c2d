#include "site/pages/clusters.h"

#include <algorithm>
#include <set>

#include <absl/strings/str_cat.h>

#include "format/schema/resource_keys.h"
#include "site/data/dates.h"

namespace daybook::site {

std::optional<LikeForLike> JointComparison(const Clusters& clusters, const PagePeriod& period,
                                           int months_back) {
  LikeForLike joint{.whole = true};
  ByResource<bool> uneven{};
  ByResource<bool> uneven_capacity{};
  bool uneven_cost = false;
  for (const SiteCluster& cluster : clusters) {
    const PagePeriod* own = cluster.Own(period.id);
    if (!own && !cluster.Own(period.Before(months_back))) continue;
    const std::optional<LikeForLike> one =
        own ? CompareWithBefore(cluster.data, *own, months_back) : std::nullopt;
    if (!one || one->leaves_out_days) return std::nullopt;
    joint.now.Add(one->now);
    joint.before.Add(one->before);
    joint.whole = joint.whole && one->whole;
    uneven_cost = uneven_cost || (SiteTotals::Of(cluster.data, *own).cost && !one->now.cost);
    for (const Resource resource : cluster.data.processors()) {
      const ResourceTotals& now = one->now.of[resource];
      const ResourceTotals& before = one->before.of[resource];
      uneven[resource] = uneven[resource] || !now.allocated || !before.allocated;
      const bool comparable =
          (now.measured && before.measured) || !(now.installed || before.installed);
      uneven_capacity[resource] = uneven_capacity[resource] || !comparable;
    }
  }
  for (const Resource resource : kResources) {
    if (uneven[resource]) joint.before.of[resource].allocated.reset();
    if (uneven_capacity[resource]) joint.before.of[resource].measured.reset();
  }
  if (uneven_cost) joint.before.cost.reset();
  return joint;
}

Headlines JointHeadlines(const Clusters& clusters, const PagePeriod& period) {
  Headlines joint{.period = period,
                  .comparison = JointComparison(clusters, period, period.months()),
                  .joint = true};
  std::set<std::string> currencies;
  std::vector<std::string> priced;
  std::vector<Resource> unrecorded;
  for (const SiteCluster& cluster : clusters) {
    const PagePeriod* own = cluster.Own(period.id);
    if (own == nullptr) continue;
    const SiteTotals totals = SiteTotals::Of(cluster.data, *own);
    joint.totals.Add(totals);
    for (const Resource resource : cluster.data.processors()) {
      if (std::ranges::count(joint.processors, resource) == 0) {
        joint.processors.push_back(resource);
      }
      if (!totals.of[resource].allocated) unrecorded.push_back(resource);
    }
    if (!totals.cost) continue;
    currencies.insert(CurrencySign(cluster.data));
    priced.push_back(cluster.data.policy().cluster_name);
  }
  for (const Resource resource : unrecorded) joint.totals.of[resource].allocated.reset();
  if (currencies.size() == 1) {
    joint.currency_sign = *currencies.begin();
    joint.cost_detail = absl::StrCat("as published for ", Listed(priced));
  } else if (!currencies.empty()) {
    joint.totals.cost.reset();
    joint.cost_detail = "The clusters’ currencies differ";
  }
  return joint;
}

Chart HoursByCluster(const Clusters& clusters, Resource resource, const std::string& file,
                     absl::FunctionRef<TimeAxis(const Published&)> axis_of) {
  Chart chart{.title = absl::StrCat("How much ", Kind(resource), " time was delivered?"),
              .stacked = true,
              .half = true};
  for (size_t place = 0; place < clusters.size(); ++place) {
    const Published& data = clusters[place].data;
    const TimeAxis steps = axis_of(data);
    if (!data.Has(resource) || !steps.Latest().present()) continue;
    const Chart axis = steps.Plot({});
    chart.subtitle =
        absl::StrCat(Hours(resource), " allocated each ", steps.unit(), ", by cluster");
    chart.x_title = axis.x_title;
    chart.ticks = axis.ticks;
    chart.labels.resize(axis.labels.size());
    chart.marks.resize(axis.marks.size());
    for (size_t step = 0; step < axis.marks.size(); ++step) {
      chart.labels[step] = InWords(steps.ids()[step]);
      // Before its record starts, a cluster is simply not in the chart.
      const bool started =
          steps.ids()[step] >= FormatDate(data.first_day()).substr(0, steps.ids()[step].size());
      if (started && !axis.marks[step].empty()) chart.marks[step] = "Not all days of every cluster";
    }
    chart.series.push_back({.name = data.policy().cluster_name,
                            .values = steps.Values(KeysOf(resource).allocated),
                            .color = static_cast<int>(place % page::kPaletteSize) + 1,
                            .href = clusters[place].folder + file});
  }
  if (chart.series.size() == 1)
    absl::StrAppend(&chart.subtitle, ": ", chart.series[0].name, " alone");
  return chart;
}

}  // namespace daybook::site
