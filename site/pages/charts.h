// The charts that the overview, the report and the page of each topic share.
#pragma once

#include <vector>

#include "site/data/time_axis.h"
#include "site/pages/words.h"

namespace daybook::site {

// A resource has one colour on all pages: the site's own for the first of `resources`.
page::Series ResourceSeries(const std::vector<Resource>& resources, Resource resource,
                            std::vector<Value> values);

// Each takes half of a page.
Chart HoursChart(const Published& data, const TimeAxis& line, Resource resource);
Chart UtilizationChart(const Published& data, const TimeAxis& line);
Chart WaitChart(const Published& data, const TimeAxis& line);

// Marks the days without sreport, unless none has it.
TimeAxis MarkedWithoutSreport(const TimeAxis& line, Resource resource);

}  // namespace daybook::site
