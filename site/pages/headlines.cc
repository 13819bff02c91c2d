#include "site/pages/headlines.h"

#include <cmath>
#include <utility>

#include <absl/functional/function_ref.h>
#include <absl/strings/str_cat.h>

#include "common/base/text.h"
#include "site/data/dates.h"

namespace daybook::site {
namespace {

enum class ChangeForm { kRelative, kPoints, kFromValue };

std::string LikePeriod(const PagePeriod& period, const LikeForLike& comparison) {
  std::string before = InWords(period.Before());
  if (comparison.whole) return before;
  if (!comparison.leaves_out_days) return absl::StrCat("the same days of ", before);
  return absl::StrCat(before, ", over the ", Count(comparison.now.days, "day"), " that both have");
}

std::string ChangeText(Value now, Value before, ChangeForm step, const std::string& like) {
  if (!now || !before) return "No like figure to compare with";
  const char* arrow = *now > *before ? "▲ " : "▼ ";
  if (step == ChangeForm::kFromValue) {
    if (Duration(now) == Duration(before)) return absl::StrCat("No change from ", like);
    return absl::StrCat(arrow, "from ", Duration(before), " in ", like);
  }
  if (step == ChangeForm::kRelative && *before == 0 && *now > 0) {
    return absl::StrCat(arrow, "from none in ", like);
  }
  const double difference = std::abs(*now - *before);
  const std::string size = Grouped(
      100 * (step == ChangeForm::kPoints ? difference : Share(difference, before).value_or(0)), 1);
  if (size == "0.0") return absl::StrCat("No change from ", like);
  return absl::StrCat(arrow, size, step == ChangeForm::kPoints ? " points" : "%", " from ", like);
}

std::string Change(const Headlines& headlines, ChangeForm step,
                   absl::FunctionRef<Value(const SiteTotals&)> figure) {
  if (!figure(headlines.totals) || !headlines.comparison) return "";
  return ChangeText(figure(headlines.comparison->now), figure(headlines.comparison->before), step,
                    LikePeriod(headlines.period, *headlines.comparison));
}

std::string CostDetail(const Published& data, const PagePeriod& period, Value cost) {
  const Json pricing = data.File("pricing");
  const std::optional<Date> through = data.DetailThrough(period);
  if (pricing.Text("reason") == "no-source") return "";
  if (!through && pricing.Flag("available")) return "It is published when a month settles";
  if (pricing.Text("reason") == "no-asof") return "It needs a dated price list";
  if (!cost || !through) return "The price list does not cover this hardware";
  const Json rollup = data.Rollup(period);
  const bool unpriced = rollup.Number("unpriced_gpu_hours") > 0;
  const bool gpus_only = data.Has(Resource::kCpu) && !rollup.Number("priced_cpu_hours");
  return absl::StrCat(*through < period.last ? DateText(*through, "through %e %B, ") : "",
                      gpus_only ? "for GPUs, " : "", "at prices of ", InWords(pricing.Text("asof")),
                      unpriced ? ", where there is one" : "");
}

}  // namespace

Headlines Headlines::Of(const Published& data, const PagePeriod& period) {
  const SiteTotals totals = SiteTotals::Of(data, period);
  return {.period = period,
          .totals = totals,
          .comparison = CompareWithBefore(data, period, period.months()),
          .processors = data.processors(),
          .currency_sign = CurrencySign(data),
          .cost_detail = CostDetail(data, period, totals.cost),
          .approximate_wait = WaitsOf(data.Rollup(period)).Flag("approximate")};
}

Tile Headlines::HoursTile(Resource resource) const {
  const auto hours = [resource](const SiteTotals& each) { return each.of[resource].allocated; };
  return {absl::StrCat(Hours(resource), " allocated"), Format(hours(totals)),
          hours(totals) ? "held by jobs, busy or not" : "Not recorded for every day",
          Change(*this, ChangeForm::kRelative, hours)};
}

Tile Headlines::UtilizationTile(Resource resource) const {
  const auto share = [resource](const SiteTotals& each) { return each.of[resource].Utilization(); };
  const ResourceTotals& hours = totals.of[resource];
  std::string detail = hours.days_from_sreport < hours.days ? "of the time not known to be down"
                                                            : "of the available time";
  if (!joint && hours.days < totals.days) {
    absl::StrAppend(&detail, ", on ", Format(hours.days), " of ", Count(totals.days, "day"));
  }
  if (joint && hours.measured < Times(hours.allocated, 0.999)) detail += ", where that is known";
  return {absl::StrCat(Capitalized(Kind(resource)), " utilization"), Percent(share(totals)),
          share(totals) ? detail : "No capacity is known to have been available",
          Change(*this, ChangeForm::kPoints, share)};
}

Tile Headlines::CostTile() const {
  Tile tile{"Cloud cost avoided", totals.cost ? Money(currency_sign, totals.cost) : "Withheld",
            cost_detail.empty() ? "It needs a dated price list" : cost_detail};
  if (!totals.cost) return tile;
  const bool same_months = comparison && period.is_year && !(period.settled && comparison->whole);
  tile.change = same_months
                    ? ChangeText(comparison->now.cost, comparison->before.cost,
                                 ChangeForm::kRelative, "the same months of " + period.Before())
                    : Change(*this, ChangeForm::kRelative, &SiteTotals::cost);
  return tile;
}

Tile Headlines::JobsTile() const {
  return {"Jobs", Format(totals.jobs), "each counted once",
          Change(*this, ChangeForm::kRelative, &SiteTotals::jobs)};
}

Tile Headlines::PeopleTile() const {
  return {"People", Format(totals.people),
          totals.people ? "ran at least one job" : "No head count is published for this period",
          Change(*this, ChangeForm::kRelative, &SiteTotals::people)};
}

Tile Headlines::MedianWaitTile() const {
  return {"Median wait", Duration(totals.median_wait),
          !totals.median_wait ? "No waits are published"
          : approximate_wait  ? "from submission to start (approximate)"
                              : "from submission to start",
          Change(*this, ChangeForm::kFromValue, &SiteTotals::median_wait)};
}

Tiles Headlines::All() const {
  Tiles tiles;
  const auto add = [&](Tile tile, const char* file) {
    if (!joint) tile.href = Dated(period, file);
    tiles.items.push_back(std::move(tile));
  };
  for (const Resource resource : processors) add(HoursTile(resource), "capacity.html");
  for (const Resource resource : processors) {
    if (totals.of[resource].installed) add(UtilizationTile(resource), "capacity.html");
  }
  if (!cost_detail.empty()) add(CostTile(), "value.html");
  add(JobsTile(), "workload.html");
  if (joint) return tiles;
  add(PeopleTile(), "community.html");
  add(MedianWaitTile(), "responsiveness.html");
  return tiles;
}

Section& Headlines::AddTo(Section& section, Tiles tiles) const {
  section.Add(std::move(tiles));
  if (comparison) return section;
  return section.Add(
      Paragraph{absl::StrCat("No like period to compare with: ",
                             joint ? "not every cluster has the same days of this one and of "
                                   : "too few of the same days are on record for ",
                             InWords(period.Before()), ".")});
}

std::string DeliveredText(const Headlines& headlines) {
  std::vector<std::string> amounts;
  for (const Resource resource : headlines.processors) {
    const ResourceTotals& hours = headlines.totals.of[resource];
    if (!hours.allocated) continue;
    amounts.push_back(Amount(hours.allocated, Hours(resource)));
    if (hours.Utilization() && hours.measured >= Times(hours.allocated, 0.999)) {
      absl::StrAppend(&amounts.back(), " (", Percent(hours.Utilization()), " of those available)");
    }
  }
  const Value people = headlines.totals.people;
  return absl::StrCat(headlines.joint ? "The clusters " : "The cluster ",
                      amounts.empty() ? "" : absl::StrCat("allocated ", Listed(amounts), ", and "),
                      "handled ", Count(headlines.totals.jobs, "job"), people ? " for " : "",
                      People(people), ".");
}

}  // namespace daybook::site
