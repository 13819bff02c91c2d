// The headline figures of a day, a period or several clusters, in a form that can be added up.
#pragma once

#include <optional>

#include "site/data/published.h"
#include "site/page/format.h"

namespace daybook::site {

using page::Value;

// Missing only if both are.
Value Plus(Value one, Value other);
// Missing where the whole is zero.
Value Share(Value part, Value whole);
// A published ratio has four decimals, and rounding it again can move the last digit shown. This is
// `quotient` where that is the same ratio with all its digits, and otherwise `published`.
Value Unrounded(Value published, Value quotient);

// Hours of one resource.
struct ResourceTotals {
  Value Utilization() const { return Share(measured, available); }
  Value InstalledUtilization() const { return Share(measured, installed); }
  Value Availability() const { return Share(available, installed); }

  Value allocated;
  // The rest is over the days of known capacity, whose allocated hours are `measured`.
  double days = 0;
  double days_from_sreport = 0;
  Value measured;
  Value installed;
  Value available;
  Value idle;
  Value down;
};

struct SiteTotals {
  static SiteTotals OfDay(const Json& day);
  static SiteTotals Of(const Published& data, const PagePeriod& period);
  // Of a day or a month along a chart's axis.
  static SiteTotals OfStep(const Published& data, const Json& row);

  void Add(const SiteTotals& other);

  double days = 0;
  ByResource<ResourceTotals> of{};
  Value jobs;
  Value cost;
  // These cannot be added, so a sum has neither.
  Value people;
  Value median_wait;
};

// A rollup's percentiles: pooled if it has them, and otherwise the approximate ones. A day's own.
Json WaitsOf(const Json& figures);

// A period beside the one before it, over the days that both have. A figure that cannot be compared
// like for like is missing.
struct LikeForLike {
  SiteTotals now;
  SiteTotals before;
  // Whether both periods have all their days, and whether any of this one's has no counterpart.
  bool whole = false;
  bool leaves_out_days = false;
};

// With the period that starts `months_back` earlier. None unless nearly all of this one's days have
// a counterpart.
std::optional<LikeForLike> CompareWithBefore(const Published& data, const PagePeriod& period,
                                             int months_back);

}  // namespace daybook::site
