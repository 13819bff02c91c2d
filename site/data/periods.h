// The months and years that a site has pages for.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/base/calendar.h"

namespace daybook::site {

struct PagePeriod {
  // `id` is "2025-06", "2025", or "FY2025" for a year that starts in `reporting_year_starts`.
  static PagePeriod Named(const std::string& id, int64_t reporting_year_starts);

  int64_t length() const { return end - start + 1; }
  int months() const { return is_year ? 12 : 1; }
  // "2025" or "June 2025", with " to date" while it is open.
  std::string Name() const;
  // The id of the year before a year, or of the month that is `months_back` before a month.
  std::string Before(int months_back = 1) const;

  std::string id;
  bool is_year = false;
  // Its first and last days in the calendar, and the first and last that are published.
  Date start;
  Date end;
  Date first;
  Date last;
  bool open = false;
  bool settled = false;
};

// Each list is oldest first, and only `fiscal_years` may be empty.
struct Periods {
  // What reports and the privacy rules go by.
  const std::vector<PagePeriod>& reporting_years() const {
    return fiscal_years.empty() ? calendar_years : fiscal_years;
  }
  // The list that `period` is in.
  const std::vector<PagePeriod>& PeersOf(const PagePeriod& period) const;
  std::vector<const PagePeriod*> All() const;
  // Null if no day of it is published.
  const PagePeriod* Find(const std::string& id) const;
  // The newest reporting year, or the one before it until the newest has a settled month.
  const PagePeriod& Leading() const;

  Date first_day() const { return months.front().first; }
  Date last_day() const { return months.back().last; }

  std::vector<PagePeriod> months;
  std::vector<PagePeriod> calendar_years;
  std::vector<PagePeriod> fiscal_years;
};

// The periods that any of several clusters has. Fiscal years are kept if they are the same for all.
Periods JoinPeriods(const std::vector<const Periods*>& clusters);

}  // namespace daybook::site
