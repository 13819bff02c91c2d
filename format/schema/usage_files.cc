// The files that are made from jobs.

#include <absl/strings/str_cat.h>

#include "common/base/calendar.h"
#include "format/release/paths.h"
#include "format/schema/bind.h"
#include "format/schema/files.h"

namespace daybook::shapes {
namespace {

constexpr double kSecondsPerYear = 8760.0 * 3600;

std::string MonthName(int32_t first) { return FormatDay(first).substr(0, 7); }
std::string YearName(int32_t first) { return MonthName(first).substr(0, 4); }
// Only one that starts after January is published, and it ends in the next year.
std::string ReportingYearName(int32_t first) {
  return absl::StrCat("FY", DateOfNumber(first).year() + 1);
}
int32_t FirstDay(const FieldValue& month) {
  return DayNumber(Date(ParseMonth(month.text).value_or(absl::CivilMonth())));
}

JsonShape RollupFile(const char* path, const std::string& granularity, const JsonShape& name) {
  return File({{"granularity", Choice({granularity}), "What a period is"},
               {"rows_folder", Choice({RowsFolder(path)}).Since(2),
                "Where the periods' groups, departments and divisions are, if they are null here",
                ShapeField::Presence::kOptional},
               {"periods", ListOf(Rollup(name)), "Oldest first, the open one included"}});
}

JsonShape RowsFile(const JsonShape& name) {
  JsonShape file = File(RollupRows(name)).Since(2);
  file.period_key = "period";
  return file;
}

JsonShape AllTime(Resource resource) {
  const JsonShape hours = HoursOf(resource).OrNull().Of(resource);
  return hours.From(BOUND(ResourceFigures, If(IsKnown(m), m.allocated()),
                          (m.set_allocated(value.As<int64_t>()), m.set_days(1))));
}

// Its record is the Figures of all time.
JsonShape RecordsFile() {
  constexpr auto kIfAny = ShapeField::Presence::kWhenAvailable;
  const JsonShape entry = Object({
      {"metric",
       Choice({"largest_job_gpus", "largest_job_gpu_hours", "longest_job_hours", "max_nodes_in_job",
               "busiest_day_gpu_hours", "busiest_day_cpu_hours", "most_jobs_in_a_day",
               "most_users_in_a_day"}),
       "What is measured"},
      {"value", Amount(), "The highest value"},
      {"date", Text(Words::kDate), "The earliest day that reached it"},
  });
  const JsonShape gpu_years = Amount().OrNull().Per(kSecondsPerYear).Of(Resource::kGpu);
  return File({
      {"available", Bool(), "False while there are no days"},
      {"first_day", Text(Words::kDate), "The first published day", kIfAny},
      {"last_day", Text(Words::kDate), "The last published day", kIfAny},
      {"days_observed", Count().From(FIELD(Figures, days)), "Published days", kIfAny},
      {"total_gpu_hours", AllTime(Resource::kGpu), "Allocated GPU-hours of all time", kIfAny},
      {"total_gpu_years", gpu_years.From(DERIVED(ResourceFigures, If(IsKnown(m), m.allocated()))),
       "The same, over 8,760", kIfAny},
      {"total_cpu_hours", AllTime(Resource::kCpu), "Allocated CPU-hours of all time", kIfAny},
      {"total_memory_gib_hours", AllTime(Resource::kMemory).Since(2),
       "Allocated GiB-hours of all time", kIfAny},
      {"total_jobs", Count().From(FIELD_IN(Figures, total, jobs)), "Jobs of all time", kIfAny},
      {"entries", ListOf(entry), "The records", kIfAny},
      {"researchers_all_time", Count().OrNull().From(OPTIONAL(Figures, people)),
       "People who have ever had a run", kIfAny},
  });
}

JsonShape GrowthFile() {
  constexpr auto kIfAny = ShapeField::Presence::kWhenAvailable;
  const JsonShape share = Share().OrNull();
  const JsonShape cohort = Object({
      {"cohort",
       Text(Words::kMonth)
           .Needed()
           .From(BOUND(Cohort, MonthName(m.first()), m.set_first(FirstDay(value)))),
       "The month of their first run"},
      {"size", Count().Needed().From(FIELD(Cohort, size)), "People"},
      {"month_3", share.From(OPTIONAL(Cohort, month_3)),
       "The share with a run in the third month after it"},
      {"month_6", share.From(OPTIONAL(Cohort, month_6)), "Likewise, the sixth"},
      {"month_12", share.From(OPTIONAL(Cohort, month_12)), "Likewise, the twelfth"},
  });
  return File({
      {"available", Bool(), "False while no people are known"},
      {"new_users_by_month", MapOf(Text(Words::kMonth), Count()), "People first seen", kIfAny},
      {"retention", ListOf(cohort), "How many of each month's new people stay", kIfAny},
  });
}

JsonShape WorkloadFile() {
  const JsonShape hours = Amount().OrNull();
  const JsonShape bins = ListOf(Object({
      {"from", Count().Needed().From(FIELD(BinFigures, from)), "The bin's lower edge"},
      {"to", Count().OrNull().Since(2).From(OPTIONAL(BinFigures, to)),
       "Its upper edge, if it has one"},
      {"jobs", Count().OrNull().From(OPTIONAL(BinFigures, jobs)),
       "Ended jobs; null, with the rest, for fewer than k people"},
      {"used_hours", hours.From(OPTIONAL(BinFigures, used_hours)), "Their wall time"},
      {"mean_wait_hours", hours.From(OPTIONAL(BinFigures, mean_wait_hours)), "Their mean wait"},
      {"mean_wait_seconds",
       Amount().OrNull().Since(2).From(OPTIONAL(BinFigures, mean_wait_seconds)),
       "The same, in seconds"},
      {"wait_seconds",
       SampledWaits(2)
           .OrNull()
           .Since(2)
           .From(PART(BinFigures, waits))
           .When(KNOWN(BinFigures, m.waits().samples() > 0)),
       "The percentiles of their waits, within 1%"},
      {"requested_hours", hours.From(OPTIONAL(BinFigures, requested_hours)),
       "The time limits of those that have one"},
      {"request_used_share", Quotient().OrNull().From(OPTIONAL(BinFigures, request_used_share)),
       "Those jobs' wall time over their limits"},
  }));
  const JsonShape month = Object({
      {"month",
       Text(Words::kMonth)
           .Needed()
           .From(BOUND(WorkloadFigures, MonthName(m.first()), m.set_first(FirstDay(value)))),
       "When the jobs first started"},
      {"by_gpus", bins.From(PARTS(WorkloadFigures, by_gpus)), "Bins by GPUs, ascending"},
      {"by_nodes", bins.From(PARTS(WorkloadFigures, by_nodes)), "Bins by nodes, ascending"},
      {"by_cores", bins.Since(2).From(PARTS(WorkloadFigures, by_cores)),
       "Bins by cores, ascending"},
  });
  return File({{"months", ListOf(month), "Oldest first"}});
}

JsonShape PredictionFile() {
  const JsonShape month = Object({
      {"month", Text(Words::kMonth), "The month"},
      {"predictions", Count(), "Predictions that were scored"},
      {"bound_held_share", Share(), "The share of waits that stayed within their bound"},
      {"wait_mae_hours", Amount(4).Per(kSecondsPerHour),
       "The mean absolute error of the predicted wait"},
      {"baseline_wait_mae_hours", Amount(4).Per(kSecondsPerHour), "The same for a plain baseline"},
  });
  return File({{"available", Bool(), "Whether waits are predicted"},
               {"confidence", Share().OrNull(), "How often a bound is meant to hold"},
               {"months", ListOf(month), "Oldest first"}});
}

JsonShape DisplayFigures() {
  JsonShape display = Object({});
  for (const char* key :
       {"utilization_ytd", "utilization_ytd_installed", "availability_ytd", "success_rate_ytd"}) {
    display.fields.push_back({key, Text(Words::kDisplayFigure).OrNull(), "In percent"});
  }
  for (const char* key :
       {"gpu_hours_ytd", "jobs_ytd", "total_gpu_years", "unique_users_trailing_year",
        "cloud_cost_avoided_ytd_usd", "peak_pflops_fp16", "gpus_installed"}) {
    display.fields.push_back({key, Text(Words::kDisplayFigure).OrNull(), "Short, as in 1.2M"});
  }
  return display;
}

JsonShape SummaryFile() {
  return File({
      {"as_of", Text(Words::kDate).OrNull(), "The last published day"},
      {"gpus_installed", Count().OrNull(), "GPUs, by the capacity timeline"},
      {"cpus_installed", Count().OrNull().Since(2), "CPUs, likewise"},
      {"peak_pflops_fp16", Amount(1).OrNull(), "The GPUs' dense FP16 peak"},
      {"gpu_hours_ytd", HoursOf().OrNull(), "Allocated GPU-hours since 1 January"},
      {"cpu_hours_ytd", HoursOf(Resource::kCpu).OrNull().Since(2), "Likewise, CPU-hours"},
      {"memory_gib_hours_ytd", HoursOf(Resource::kMemory).OrNull().Since(2), "Likewise, GiB-hours"},
      {"cpu_utilization_ytd", Quotient().OrNull().Since(2), "CPU-hours allocated over available"},
      {"memory_utilization_ytd", Quotient().OrNull().Since(2), "Likewise, for memory"},
      {"utilization_ytd", Quotient().OrNull(), "Likewise, for GPUs"},
      {"utilization_ytd_installed", Quotient().OrNull(), "GPU-hours allocated over reported"},
      {"availability_ytd", Quotient().OrNull(), "GPU-hours available over reported"},
      {"jobs_ytd", Count().OrNull(), "Jobs since 1 January"},
      {"success_rate_ytd", Share().OrNull(), "Their success rate"},
      {"labs_named_trailing_year", Count(), "Groups named in the last 365 days"},
      {"departments_trailing_year", Count(), "Departments named in that time"},
      {"divisions_trailing_year", Count(), "Likewise, the divisions"},
      {"total_gpu_years", Amount().OrNull().Per(kSecondsPerYear),
       "Allocated GPU-hours of all time, over 8,760"},
      {"unique_users_trailing_year", Count().OrNull(), "People with a run in the last 365 days"},
      {"cloud_cost_avoided_ytd_usd", Amount().OrNull(), "Cost avoided since 1 January"},
      {"pricing_published", Bool(), "Whether that cost is given"},
      {"nodes_online", Count().OrNull(), "From inventory.json"},
      {"gpus_online", Count().OrNull(), "From inventory.json"},
      {"display", DisplayFigures().Until(1), "Figures as text, for a page's template"},
      {"storage_pib", Amount(3).OrNull().Per(0x1p50), "Storage capacity",
       ShapeField::Presence::kOptional},
  });
}

}  // namespace

std::vector<FileSchema> UsageFiles() {
  const JsonShape month = Text(Words::kMonth).From(DERIVED(Figures, MonthName(m.first())));
  const JsonShape year = Text(Words::kYear).From(DERIVED(Figures, YearName(m.first())));
  const JsonShape reporting_year =
      Text(Words::kReportingYear).From(DERIVED(Figures, ReportingYearName(m.first())));
  return {
      {"daily", kDailyPattern, "One record for each day of a month.",
       File({{"month", Text(Words::kMonth), "The month"},
             {"days", ListOf(Day()).Needed(), "Oldest first, idle days included"}})},
      {"index", "data/index.json", "The months that have a daily file.",
       File({{"months", ListOf(Text(Words::kMonth)), "Ascending"}})},
      {"monthly", kMonthlyPath, "One record for each month.",
       RollupFile(kMonthlyPath, "monthly", month)},
      {"yearly", kYearlyPath, "One record for each year.", RollupFile(kYearlyPath, "yearly", year)},
      {"reporting-yearly", kReportingYearlyPath,
       "One record for each reporting year, unless those start in January.",
       RollupFile(kReportingYearlyPath, "reporting-yearly", reporting_year).Since(2)},
      {"monthly-rows", RowsFolder(kMonthlyPath) + "/YYYY-MM.json",
       "A month's rows, in a large repository.", RowsFile(month)},
      {"yearly-rows", RowsFolder(kYearlyPath) + "/YYYY.json",
       "A year's rows, in a large repository.", RowsFile(year)},
      {"reporting-yearly-rows", RowsFolder(kReportingYearlyPath) + "/fyYYYY.json",
       "A reporting year's rows, in a large repository.", RowsFile(reporting_year)},
      {"records", "data/records.json", "Totals and records of all time.", RecordsFile()},
      {"growth", "data/growth.json", "New people, and how many stay.", GrowthFile()},
      {"workload", "data/workload.json", "Requests, use and waits by job size.", WorkloadFile()},
      {"prediction", "data/prediction.json", "How well waits were predicted.", PredictionFile()},
      {"summary", kSummaryPath, "The headline figures.", SummaryFile()},
  };
}

}  // namespace daybook::shapes
