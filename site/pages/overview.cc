#include <utility>

#include <absl/strings/str_cat.h>

#include "site/data/dates.h"
#include "site/pages/charts.h"
#include "site/pages/groups.h"
#include "site/pages/headlines.h"
#include "site/pages/pages.h"
#include "site/pages/sections.h"

namespace daybook::site {
namespace {

constexpr size_t kOverviewRows = 8;
constexpr int kOverviewMonths = 240;
// With less history before the period, a chart of it would repeat the first.
constexpr int kDaysWorthAChart = 60;

}  // namespace

Document OverviewPage(const Subject& subject) {
  const auto& [data, names, period] = subject;
  Document document =
      PeriodDocument(data, period, "Computing delivered", "What this cluster gave to research");
  const Headlines headlines = Headlines::Of(data, period);
  Section& section = headlines.AddTo(document.AddSection(), headlines.All());

  const TimeAxis steps = TimeAxis::Steps(data, period);
  for (const Resource resource : data.processors()) section.Add(HoursChart(data, steps, resource));
  section.Add(UtilizationChart(data, steps)).Add(WaitChart(data, steps));
  section.Add(RankingTable(subject, Level::kDivision, {.limit = kOverviewRows}))
      .Add(RankingTable(subject, Level::kGroup, {.limit = kOverviewRows, .parents = true}));
  if (period.first - data.first_day() >= kDaysWorthAChart) {
    const TimeAxis history = TimeAxis::History(data, period, kOverviewMonths);
    for (const Resource resource : data.processors()) {
      Chart growth = HoursChart(data, history, resource);
      growth.title = absl::StrCat("How has ", Kind(resource), " time changed?");
      absl::StrAppend(&growth.subtitle, " since ", InWords(history.ids().front()));
      section.Add(std::move(growth));
    }
  }
  section.Add(Paragraph{HardwareText(data, period)});
  return document;
}

}  // namespace daybook::site
