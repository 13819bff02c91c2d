#include "site/data/totals.h"

#include <cmath>
#include <string>

#include "format/schema/resource_keys.h"

namespace daybook::site {
namespace {

constexpr double kLeastPairedShare = 0.9;

ResourceTotals HoursOf(const Json& figures, Resource resource) {
  const Json capacity = figures.At(KeysOf(resource).capacity);
  return {.allocated = figures.Number(KeysOf(resource).allocated),
          .installed = capacity.Number("reported"),
          .available = capacity.Number("available"),
          .idle = capacity.Number("idle"),
          .down = capacity.Number("down")};
}

bool IsWhole(const Published& data, const PagePeriod& period) {
  return data.Rollup(period).Number("days") == static_cast<double>(period.length());
}

Value CostOf(const Published& data, const PagePeriod& period) {
  if (!data.DetailThrough(period)) return std::nullopt;
  return data.Rollup(period).Number("cloud_cost_avoided_usd");
}

// Cost is known by the month, and may lag behind the days.
void CompareCost(const Published& data, const PagePeriod& period, int months_back,
                 LikeForLike& comparison) {
  Value now;
  Value before;
  comparison.now.cost = comparison.before.cost = std::nullopt;
  for (const PagePeriod& month : data.periods().months) {
    if (month.start < period.start || month.start > period.end) continue;
    if (!CostOf(data, month)) continue;
    const PagePeriod* earlier = data.periods().Find(month.Before(months_back));
    if (!earlier || !IsWhole(data, month) || !IsWhole(data, *earlier)) return;
    const auto prices_cpus = [&data](const PagePeriod& each) {
      return data.Rollup(each).Number("priced_cpu_hours") > 0;
    };
    if (!CostOf(data, *earlier) || prices_cpus(month) != prices_cpus(*earlier)) return;
    now = Plus(now, CostOf(data, month));
    before = Plus(before, CostOf(data, *earlier));
  }
  comparison.now.cost = now;
  comparison.before.cost = before;
}

LikeForLike CompareDays(const Published& data, const PagePeriod& period, int months_back) {
  LikeForLike comparison;
  ByResource<bool> uneven{};
  for (Date date = period.first; date <= period.last; ++date) {
    const Date counterpart(date.year(), date.month() - months_back, date.day());
    const SiteTotals now = SiteTotals::OfDay(data.Day(date));
    const SiteTotals before = SiteTotals::OfDay(data.Day(counterpart));
    if (now.days == 0 || before.days == 0 || counterpart.day() != date.day()) continue;
    comparison.now.Add(now);
    comparison.before.Add(before);
    for (const Resource resource : kResources) {
      const auto lacks = [resource](const SiteTotals& day) {
        return !day.of[resource].allocated && day.jobs > 0;
      };
      if (lacks(now) != lacks(before)) uneven[resource] = true;
    }
  }
  for (const Resource resource : kResources) {
    if (uneven[resource]) comparison.before.of[resource] = {};
  }
  return comparison;
}

}  // namespace

Value Plus(Value one, Value other) {
  return one || other ? Value(one.value_or(0) + other.value_or(0)) : std::nullopt;
}

Value Share(Value part, Value whole) {
  return part && whole && *whole > 0 ? Value(*part / *whole) : std::nullopt;
}

Value Unrounded(Value published, Value quotient) {
  return published && quotient && std::abs(*published - *quotient) < 0.000051 ? quotient
                                                                              : published;
}

SiteTotals SiteTotals::OfDay(const Json& day) {
  if (!day.present()) return {};
  SiteTotals totals{.days = 1, .jobs = day.Number("jobs.total")};
  for (const Resource resource : kResources) {
    ResourceTotals& hours = totals.of[resource] = HoursOf(day, resource);
    if (!hours.installed || !hours.allocated) {
      hours = {.allocated = hours.allocated};
      continue;
    }
    hours.days = 1;
    hours.days_from_sreport = day.At(KeysOf(resource).utilization).Flag("from_sreport") ? 1 : 0;
    hours.measured = hours.allocated;
  }
  return totals;
}

SiteTotals SiteTotals::Of(const Published& data, const PagePeriod& period) {
  const Json rollup = data.Rollup(period);
  SiteTotals days;
  for (Date date = period.first; date <= period.last; ++date) days.Add(OfDay(data.Day(date)));
  SiteTotals totals{.days = days.days,
                    .jobs = rollup.Number("jobs.total"),
                    .cost = CostOf(data, period),
                    .people = rollup.Number("unique_users"),
                    .median_wait = WaitsOf(rollup).Number("p50")};
  for (const Resource resource : kResources) {
    ResourceTotals& hours = totals.of[resource] = HoursOf(rollup, resource);
    hours.days = days.of[resource].days;
    hours.days_from_sreport = days.of[resource].days_from_sreport;
    hours.measured = rollup.At(KeysOf(resource).utilization).Number("allocated_hours");
    if (!hours.measured) hours.measured = days.of[resource].measured;
  }
  return totals;
}

SiteTotals SiteTotals::OfStep(const Published& data, const Json& row) {
  const std::string id = row.Text("period");
  const PagePeriod* month = id.empty() ? nullptr : data.periods().Find(id);
  return month ? Of(data, *month) : OfDay(row);
}

void SiteTotals::Add(const SiteTotals& other) {
  days += other.days;
  jobs = Plus(jobs, other.jobs);
  cost = Plus(cost, other.cost);
  people = median_wait = std::nullopt;
  for (const Resource resource : kResources) {
    ResourceTotals& hours = of[resource];
    hours.days += other.of[resource].days;
    hours.days_from_sreport += other.of[resource].days_from_sreport;
    for (const auto field :
         {&ResourceTotals::allocated, &ResourceTotals::measured, &ResourceTotals::installed,
          &ResourceTotals::available, &ResourceTotals::idle, &ResourceTotals::down}) {
      hours.*field = Plus(hours.*field, other.of[resource].*field);
    }
  }
}

Json WaitsOf(const Json& figures) {
  const Json pooled = figures.At("wait_seconds_pooled");
  return pooled.present() ? pooled : figures.At("wait_seconds");
}

std::optional<LikeForLike> CompareWithBefore(const Published& data, const PagePeriod& period,
                                             int months_back) {
  const PagePeriod* before = data.periods().Find(period.Before(months_back));
  if (before == nullptr) return std::nullopt;
  LikeForLike comparison;
  if (IsWhole(data, period) && IsWhole(data, *before)) {
    comparison = {SiteTotals::Of(data, period), SiteTotals::Of(data, *before), true};
  } else {
    comparison = CompareDays(data, period, months_back);
    const double days = data.Rollup(period).Number("days").value_or(0);
    if (comparison.now.days < kLeastPairedShare * days) return std::nullopt;
    comparison.leaves_out_days = comparison.now.days < days;
  }
  for (const Resource resource : kResources) {
    // A utilization that rests on a few days is no measure of the period.
    for (SiteTotals* side : {&comparison.now, &comparison.before}) {
      if (side->of[resource].days < kLeastPairedShare * side->days)
        side->of[resource].measured = {};
    }
  }
  CompareCost(data, period, months_back, comparison);
  return comparison;
}

}  // namespace daybook::site
