#include <array>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>

#include "joblog/commands/commands.h"
#include "site/data/dates.h"
#include "site/pages/pages.h"
#include "site/pages/sections.h"
#include "site/pages/words.h"

namespace daybook::site {
namespace {

std::vector<page::Term> GpuDefinitions() {
  return {
      {"GPU-hours",
       "An hour of a whole card. A job on a slice or a share of a card counts for that part."},
      {"Peak PFLOPS",
       "The makers’ dense FP16 tensor figures, summed over the installed GPUs. It is a ceiling, "
       "not a measurement."},
      {"GPU time used, power, energy",
       "Read from the GPUs’ own sensors, each card once. The share used is the hours in which the "
       "cards’ cores had work, over the allocated hours, on days when sensors covered the "
       "cluster."},
  };
}

page::Terms Definitions(const Published& data) {
  const Policy& policy = data.policy();
  page::Terms terms{{
      {"Day", absl::StrCat("A calendar day in the time zone ", policy.timezone,
                           ", of 23 or 25 hours when the clocks change. A day that the records do "
                           "not cover from start to end is a gap: it is never shown as zero, and "
                           "enters no sum.")},
      {"Settled", absl::StrCat("Each update reads the last ", Count(policy.resettle_days, "day"),
                               " again. After that a day is settled, and a month or year when its "
                               "last day is.")},
      {"Allocated hours",
       "What a job held, times how long it held it, with each day given its own share. Every run "
       "of a requeued job counts. A run that the scheduler never closed counts up to its time "
       "limit."},
      {"Utilization",
       "Allocated hours over available ones: those that Slurm reports, less down time and "
       "maintenance. A node that sleeps to save power is available. Availability is available "
       "over installed hours. No share is capped at 100%."},
      {"CPU time used",
       "The CPU time that Slurm recorded for the steps of the jobs that ended, over the CPU time "
       "that those jobs held."},
      {"Jobs",
       "Each counts once, on the day that it first started, or on the day that it ended if it "
       "never did."},
      {"Success rate", "Completed jobs over all that ended. Cancelled jobs count against it."},
      {"Wait",
       "From submission to first start. A day’s percentiles are exact. Those of a month or year "
       "are within 1%, unless marked approximate: those are the mean of the days’ percentiles."},
      {"People", "Those with a job running at some time in the period, each counted once."},
      {"Change",
       "Against the year or the month before. Where either lacks days, only the days that both "
       "have are compared, and they must be nine tenths of the period. Head counts and waits are "
       "compared only between whole periods."},
      {"Workload",
       "Jobs that have ended, by the month in which they first started. The share of a request "
       "used is run time over time limit, each summed over the jobs that have a limit."},
      {"Cloud cost avoided",
       "Allocated hours times their price. Hours without a price add nothing, and without a source "
       "and a date for the prices the figure is withheld."},
      {"Storage",
       "The used and total space of each file system, with shared space counted once. Traffic is "
       "the sum of measured rates over time."},
  }};
  if (!data.periods().fiscal_years.empty()) {
    const PagePeriod& year = data.periods().fiscal_years.back();
    terms.items.insert(
        terms.items.begin() + 2,
        {"Reporting year", absl::StrCat("It is named for the year in which it ends: ", year.id,
                                        " is ", RangeText(year.start, year.end), ".")});
  }
  if (data.Has(Resource::kGpu)) {
    for (const page::Term& term : GpuDefinitions()) terms.items.push_back(term);
  }
  return terms;
}

page::Code Commands(const Published& data) {
  const Date day = data.last_day();
  return {absl::StrCat(DumpCommands(data.policy().timezone, day, day + 1),
                       "\n# The day's figures, written to new-data/data/daily\n"
                       "daybook run --config config --state new-state --repo new-data \\\n"
                       "  --from-dump dump --since ",
                       FormatDate(day), " --until ", FormatDate(day + 1))};
}

page::Bullets KnownGaps(const Published& data) {
  SiteTotals all;
  double thin = 0;
  for (const auto& [date, day] : data.repository().days()) {
    all.Add(SiteTotals::OfDay(day));
    thin += day.Flag("totals_only") ? 1 : 0;
  }
  const double missing = static_cast<double>(data.last_day() - data.first_day() + 1) - all.days;
  page::Bullets gaps{{absl::StrCat("The record starts on ", DateText(data.first_day()), ".")}};
  const auto add = [&gaps](double days, absl::string_view what) {
    if (days > 0) gaps.items.push_back(absl::StrCat(Count(days, "day"), what));
  };
  add(missing, " since then went unrecorded. Charts show a gap there, and sums leave it out.");
  for (const Resource resource : data.resources()) {
    const ResourceTotals& hours = all.of[resource];
    add(hours.days - hours.days_from_sreport,
        absl::StrCat(" had no report of ", Kind(resource),
                     " downtime from Slurm (sreport). All that "
                     "was installed then counts as available."));
    add(all.days - hours.days, absl::StrCat(" had no record of ", Kind(resource),
                                            " capacity, so utilization leaves that time out."));
  }
  add(thin, " had too few people to show more than totals.");
  for (const DateRange& range : data.policy().adopted) {
    gaps.items.push_back(absl::StrCat(
        "The figures for ", RangeText(range.first, range.last),
        " were adopted from an earlier publication, and keep its methods and privacy rules."));
  }
  if (data.File("health").Text("mode") != "live") {
    gaps.items.emplace_back("The last update read a saved job log, not the live cluster.");
  }
  return gaps;
}

Table SourceTable(const Published& data) {
  Table table{.title = "Which sources answered at the last update?",
              .columns = {"Source", "Gives", "State"},
              .text_columns = 3};
  for (const auto& [key, name, gives] :
       {std::array<std::string, 3>{"slurm", "Slurm’s sacct", "Jobs, hours, waits and people"},
        {"sreport", "Slurm’s sreport", "Capacity, downtime and the check of the hours"},
        {"sinfo", "Slurm’s sinfo", "Nodes online"},
        {"dcgm", "GPU telemetry", "SM activity, memory, power and energy"},
        {"storage", "File systems", "Storage space"},
        {"storage_io", "Prometheus", "Storage traffic"},
        {"directory", "LDAP", "The count of accounts"},
        {"prediction", "Wait predictor", "Its track record"}}) {
    if (key == "dcgm" && !data.Has(Resource::kGpu)) continue;
    const std::string state = data.File("health").At("sources").Text(key);
    table.rows.push_back({name, gives,
                          state == "ok"         ? "Working"
                          : state == "partial"  ? "Answered in part"
                          : state == "disabled" ? "Switched off"
                                                : "Unavailable"});
  }
  return table;
}

}  // namespace

Document MethodologyPage(const Subject& subject) {
  const Published& data = subject.data;
  Document document{.title = "Methodology",
                    .lead = "How each figure is computed, what is held back, and what is missing."};
  document.AddSection("Definitions").Add(Definitions(data));
  AddPrivacyRules(data, document.AddSection("Privacy rules"));
  document.AddSection("Known gaps").Add(KnownGaps(data)).Add(SourceTable(data));
  document.AddSection("Reproducing the figures")
      .Add(Paragraph{"With access to Slurm’s accounting and the cluster’s configuration, these "
                     "commands give one day’s hours, utilization, jobs and waits."})
      .Add(Commands(data))
      .Add(Paragraph{"Anyone with a copy of the data can check its form, its sums and the privacy "
                     "thresholds, as was done before this site was built. The operators’ public "
                     "key also proves where it came from."})
      .Add(page::Code{"daybook verify DIR\ndaybook verify DIR --gate-key gate-key.pem"});
  return document;
}

}  // namespace daybook::site
