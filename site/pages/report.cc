#include <cmath>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>

#include "format/schema/resource_keys.h"
#include "site/data/dates.h"
#include "site/pages/charts.h"
#include "site/pages/groups.h"
#include "site/pages/headlines.h"
#include "site/pages/pages.h"
#include "site/pages/sections.h"

namespace daybook::site {
namespace {

std::string ReportSummary(const Subject& subject, const Headlines& headlines) {
  const Value success = SuccessRate(subject.rollup());
  const Json waits = WaitsOf(subject.rollup());
  return Sentences({
      DeliveredText(headlines),
      success ? absl::StrCat("Of the jobs that ended, ", Percent(success), " completed.") : "",
      waits.Number("p50")
          ? absl::StrCat("The median wait was ", waits.Flag("approximate") ? "approximately " : "",
                         Duration(waits.Number("p50")), ", and nine jobs in ten started within ",
                         Duration(waits.Number("p90")), ".")
          : "",
      HardwareText(subject.data, subject.period),
  });
}

std::string CheckNote(const Subject& subject, const SiteTotals& totals) {
  std::vector<std::string> differences;
  bool checked = false;
  bool every_day = true;
  for (const Resource resource : subject.data.processors()) {
    const Value difference =
        subject.rollup().At(KeysOf(resource).reconciliation).Number("difference");
    checked = checked || difference;
    every_day = every_day && totals.of[resource].days_from_sreport == totals.days;
    if (difference && *difference != 0)
      differences.push_back(Amount(std::abs(*difference), Hours(resource)));
  }
  if (!checked) return "";
  return absl::StrCat(every_day ? "They " : "Where Slurm’s own report covers them, they ",
                      differences.empty() ? "agree with " : "differ from ",
                      every_day ? "Slurm’s own report" : "it", differences.empty() ? "" : " by ",
                      Listed(differences), ".");
}

std::string DowntimeNote(const Published& data, const SiteTotals& totals) {
  std::vector<std::string> shares;
  bool assumed = false;
  for (const Resource resource : data.processors()) {
    const ResourceTotals& hours = totals.of[resource];
    if (hours.days_from_sreport < hours.days) {
      assumed = true;
    } else if (hours.Availability()) {
      shares.push_back(
          absl::StrCat(Percent(hours.Availability()), " for ", kResourceTerms[resource].noun));
    }
  }
  return Sentences(
      {shares.empty() ? ""
                      : absl::StrCat("Utilization leaves out downtime; availability was ",
                                     Listed(shares), "."),
       assumed ? "Where no downtime is on record, all that was installed counts as available."
               : ""});
}

std::string EnergyNote(const Published& data, const Json& sensors) {
  if (!sensors.Number("energy_kwh")) return "";
  const Value carbon = sensors.Number("carbon_kg");
  return Sentences(
      {absl::StrCat("The GPUs used ", Amount(sensors.Number("energy_kwh"), "kWh"),
                    ", with readings for ", Percent(sensors.Number("coverage")), " of their time."),
       carbon ? absl::StrCat("That is ", Amount(carbon, "kg"), " of CO₂e, including a factor of ",
                             Format(data.File("carbon").Number("pue")),
                             " for cooling and other overhead.")
              : ""});
}

page::Bullets ReportNotes(const Subject& subject, const SiteTotals& totals) {
  const Published& data = subject.data;
  const Json pricing = data.File("pricing");
  page::Bullets notes{{
      Sentences({kAllocatedSentence, CheckNote(subject, totals), DowntimeNote(data, totals)}),
      totals.cost ? absl::StrCat("Cost avoided is the cloud price of the same hours (",
                                 pricing.Text("source"), ", ", InWords(pricing.Text("asof")),
                                 "). It is not net of the cluster’s own costs.")
                  : "",
      EnergyNote(data, subject.rollup().At("gpu_telemetry")),
  }};
  std::erase(notes.items, "");
  return notes;
}

}  // namespace

Document ReportPage(const Subject& subject) {
  const auto& [data, names, period] = subject;
  Document document =
      PeriodDocument(data, period, period.is_year ? "Annual report" : "Monthly report",
                     "Research computing on this cluster");
  const Headlines headlines = Headlines::Of(data, period);
  const TimeAxis steps = TimeAxis::Steps(data, period);
  Section& first = document.AddSection();
  headlines.AddTo(first, headlines.All()).Add(Paragraph{ReportSummary(subject, headlines)});
  for (const Resource resource : data.processors()) first.Add(HoursChart(data, steps, resource));
  first.Add(UtilizationChart(data, steps)).Add(WaitChart(data, steps));

  Section& second = document.AddSection("Who it served, " + period.Name());
  second.starts_page = true;
  std::vector<Table> tables;
  tables.reserve(kLevelsFromTop.size());
  for (const Level level : kLevelsFromTop) {
    tables.push_back(RankingTable(subject, level, {.limit = ReportRows(level)}));
  }
  AddReportRankings(tables, OtherSentence(data.policy().fallback.name), RulesLink(), second);
  document.AddSection("How to read these figures").Add(ReportNotes(subject, headlines.totals));
  return document;
}

}  // namespace daybook::site
