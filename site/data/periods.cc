#include "site/data/periods.h"

#include <algorithm>
#include <map>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "format/release/paths.h"
#include "format/verify/vocabulary.h"
#include "site/data/dates.h"

namespace daybook::site {
namespace {

bool IsFiscal(const std::string& id) { return absl::StartsWith(id, "FY"); }

std::vector<PagePeriod> JoinLists(const std::vector<const Periods*>& clusters,
                                  std::vector<PagePeriod> Periods::*list) {
  Date last_day = clusters.front()->last_day();
  std::map<std::string, PagePeriod> by_id;
  for (const Periods* cluster : clusters) {
    last_day = std::max(last_day, cluster->last_day());
    for (const PagePeriod& period : cluster->*list) {
      PagePeriod& joint = by_id.try_emplace(period.id, period).first->second;
      joint.first = std::min(joint.first, period.first);
      joint.last = std::max(joint.last, period.last);
      joint.settled = joint.settled || period.settled;
    }
  }
  std::vector<PagePeriod> joined;
  joined.reserve(by_id.size());
  for (const auto& entry : by_id) {
    joined.push_back(entry.second);
    joined.back().open = entry.second.end > last_day;
  }
  return joined;
}

}  // namespace

PagePeriod PagePeriod::Named(const std::string& id, int64_t reporting_year_starts) {
  const DateRange days = DaysOfPeriod(id, reporting_year_starts).value_or(DateRange{});
  return {.id = id, .is_year = !ParseMonth(id), .start = days.first, .end = days.last};
}

std::string PagePeriod::Name() const { return absl::StrCat(InWords(id), open ? " to date" : ""); }

std::string PagePeriod::Before(int months_back) const {
  if (!is_year) return absl::FormatCivilTime(absl::CivilMonth(start) - months_back);
  return absl::StrCat(IsFiscal(id) ? "FY" : "", end.year() - 1);
}

const std::vector<PagePeriod>& Periods::PeersOf(const PagePeriod& period) const {
  if (!period.is_year) return months;
  return IsFiscal(period.id) ? fiscal_years : calendar_years;
}

std::vector<const PagePeriod*> Periods::All() const {
  std::vector<const PagePeriod*> all;
  for (const auto* list : {&fiscal_years, &calendar_years, &months}) {
    for (const PagePeriod& period : *list) all.push_back(&period);
  }
  return all;
}

const PagePeriod* Periods::Find(const std::string& id) const {
  for (const PagePeriod* period : All()) {
    if (period->id == id) return period;
  }
  return nullptr;
}

const PagePeriod& Periods::Leading() const {
  const std::vector<PagePeriod>& years = reporting_years();
  const bool under_way = std::ranges::any_of(months, [&](const PagePeriod& month) {
    return month.settled && month.start >= years.back().start;
  });
  return under_way || years.size() == 1 ? years.back() : years[years.size() - 2];
}

Periods JoinPeriods(const std::vector<const Periods*>& clusters) {
  Periods joint{.months = JoinLists(clusters, &Periods::months),
                .calendar_years = JoinLists(clusters, &Periods::calendar_years)};
  const int starts = clusters.front()->reporting_years().front().start.month();
  if (std::ranges::all_of(clusters, [starts](const Periods* cluster) {
        return cluster->reporting_years().front().start.month() == starts;
      })) {
    joint.fiscal_years = JoinLists(clusters, &Periods::fiscal_years);
  }
  return joint;
}

}  // namespace daybook::site
