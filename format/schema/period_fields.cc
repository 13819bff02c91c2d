// The fields of a day, a month and a year. Their record is a v1::Figures.

#include <cstdint>
#include <utility>
#include <vector>

#include "common/base/calendar.h"
#include "format/schema/bind.h"
#include "format/schema/files.h"
#include "joblog/job/job.h"

namespace daybook::shapes {
namespace {

JsonShape Jobs() {
  const JsonShape by_cores =
      CountTable({kCoreSizeNames.begin(), kCoreSizeNames.end()}, PARTS(Figures, cores));
  return Object({
      {"total", Count().Needed().Adds().From(FIELD_IN(Figures, total, jobs)),
       "Jobs, each on the day that it first started, or ended without starting"},
      {"by_state",
       CountTable({kJobStateNames.begin(), kJobStateNames.end()}, PARTS(Figures, states)),
       "Jobs by their last state"},
      {"by_size", CountTable({kJobSizeNames.begin(), kJobSizeNames.end()}, PARTS(Figures, sizes)),
       "Jobs by their number of GPUs"},
      {"by_cores", by_cores.OrNull().Since(2).When(KNOWN(Figures, m.days_lacking_cores() == 0)),
       "The jobs that started, by their number of cores"},
      {"success_rate", Share().OrNull().From(DERIVED(Figures, SuccessRate(m))),
       "COMPLETED over the jobs in a known final state"},
  });
}

// `head` starts with the key that names the period.
JsonShape Period(std::vector<ShapeField> head, const std::vector<ShapeField>& own) {
  JsonShape period = Object(std::move(head));
  period.period_key = period.fields.front().key;
  const auto append = [&period](const std::vector<ShapeField>& more) {
    period.fields.insert(period.fields.end(), more.begin(), more.end());
  };
  append({{"settled", Bool().Since(2).From(DERIVED(Figures, m.settled())),
           "Whether its last day is at least resettle_days old"}});
  for (const Resource resource : kResources) {
    append(ResourceFields(resource, period.period_key == "date"));
  }
  append({{"jobs", Jobs().Needed(), "Job counts"}});
  append(own);
  const JsonShape groups = Rows(GroupNames()).From(PARTS(Figures, groups));
  append({
      {"groups", period.period_key == "date" ? groups : groups.OrNull(),
       "The named groups, and one row for all other usage"},
      {"gpu_telemetry", Telemetry(), "What the cards themselves measured"},
      {"storage_io", StorageIo(), "Traffic to and from storage"},
  });
  return period;
}

// The cost is worked out anew when it is adopted, from the hours that it rests on.
std::vector<ShapeField> CostFields() {
  constexpr auto kOptional = ShapeField::Presence::kOptional;
  const Condition costed = KNOWN(Figures, m.has_cost());
  const Condition cpus_costed = KNOWN(Figures, m.cost().has_cpu_usd());
  const JsonShape cpu_hours = HoursOf(Resource::kCpu).OrNull().Since(2).When(cpus_costed);
  return {
      {"cloud_cost_avoided_usd",
       Amount().Adds().When(costed).From(DERIVED(Figures, m.cost().usd())),
       "Hours at the rates of pricing.json", kOptional},
      {"unpriced_gpu_hours",
       HoursOf().When(costed).From(DERIVED(Figures, m.cost().unpriced_gpu_seconds())),
       "GPU-hours that have no rate", kOptional},
      {"cloud_cost_avoided_cpu_usd",
       Amount()
           .OrNull()
           .Since(2)
           .Adds()
           .When(cpus_costed)
           .From(DERIVED(Figures, m.cost().cpu_usd())),
       "The part of the cost that is for CPUs"},
      {"priced_cpu_hours",
       cpu_hours.Adds().From(BOUND(Figures, m.cost().priced_cpu_seconds(),
                                   m.set_priced_cpu_seconds(value.As<int64_t>()))),
       "The CPU-hours of jobs without GPUs, which that part is for"},
      {"unpriced_cpu_hours",
       cpu_hours.From(BOUND(Figures, m.cost().unpriced_cpu_seconds(),
                            m.set_cpu_seconds_of_priced_days(
                                ResourceOf(m, Resource::kCpu).allocated() - value.As<int64_t>()))),
       "The CPU-hours of the days that it leaves out"},
  };
}

}  // namespace

JsonShape Day() {
  const JsonShape date = Text(Words::kDate).Needed().From(DERIVED(Figures, FormatDay(m.first())));
  const std::vector<ShapeField> own = {
      {"active_users", Count().OrNull().From(OPTIONAL(Figures, people)),
       "People with a run on the day"},
      {"wait_seconds", SampledWaits(4).From(PART(Figures, waits)), "Start less submission"},
      {"eligible_wait_seconds",
       SampledWaits(4)
           .OrNull()
           .From(PART(Figures, eligible_waits))
           .When(KNOWN(Figures, m.eligible_waits().samples() > 0)),
       "Start less the time of eligibility"},
      {"records", DayRecords(), "Maxima over the runs that started on the day"},
      {"totals_only", Bool().From(FIELD(Figures, days_totals_only)),
       "Detail is withheld, since it would rest on fewer than k people"},
  };
  return Period({{"date", date, "A calendar day in the cluster's time zone"}}, own);
}

JsonShape Rollup(const JsonShape& name) {
  const JsonShape pooled = SampledWaits(2).OrNull();
  JsonShape averaged = Percentiles(2).From(PART(Figures, waits));
  averaged.fields.push_back(
      {"approximate", Bool().From(DERIVED(Percentiles, true)), "Always true"});
  const Binding row_name = FIELD(GroupRow, name);
  const JsonShape departments = Rows({
      {"name", Text(Words::kDepartment).Needed().From(row_name), "The department"},
      {"division", Text(Words::kDivision).OrNull().From(DERIVED(GroupRow, m.division())),
       "Its division, if it has exactly one"},
  });
  const JsonShape divisions =
      Rows({{"name", Text(Words::kDivision).Needed().From(row_name), "The division"}});
  const Binding detail_through =
      BOUND(Figures, If(m.has_detail_through(), FormatDay(m.detail_through())),
            m.set_detail_through(DayNumber(ParseDate(value.text).value_or(Date()))));

  std::vector<ShapeField> head = {
      {"period", name.Needed(), "The month or year"},
      {"days", Count().Adds().From(FIELD(Figures, days)), "Its published days"},
      {"days_from_sreport",
       Count().Of(Resource::kGpu).From(FIELD(ResourceFigures, days_from_sreport)),
       "Those whose GPU capacity is sreport's"},
      {"days_totals_only", Count().Adds().From(FIELD(Figures, days_totals_only)),
       "Those whose detail is withheld"},
      {"detail_through", Text(Words::kDate).OrNull().Since(2).From(detail_through),
       "The last day that its tables, week and cost take in"},
  };
  std::vector<ShapeField> own = CostFields();
  own.insert(own.end(),
             {
                 {"peak_daily_gpu_hours",
                  HoursOf()
                      .OrNull()
                      .Of(Resource::kGpu)
                      .When(KNOWN(ResourceFigures, IsKnown(m)))
                      .From(FIELD(ResourceFigures, peak_daily)),
                  "The busiest day's allocated GPU-hours"},
                 {"cpu_time", CpuTime().Since(2), "CPU time used, beside allocated"},
                 {"unique_users", Count().OrNull().From(OPTIONAL(Figures, people)),
                  "People with a run in the period"},
                 {"wait_seconds", averaged,
                  "The daily percentiles, averaged with their samples as weights"},
                 {"wait_seconds_pooled",
                  pooled.From(PART(Figures, pooled_waits))
                      .When(KNOWN(Figures, m.pooled_waits().samples() > 0)),
                  "The period's own percentiles, within 1%"},
                 {"eligible_wait_seconds_pooled",
                  pooled.From(PART(Figures, pooled_eligible_waits))
                      .When(KNOWN(Figures, m.pooled_eligible_waits().samples() > 0)),
                  "Likewise, from eligibility"},
                 {"wait_seconds_by_partition",
                  WaitTable(Words::kPartition, PARTS(Figures, waits_by_partition)).Since(2),
                  "Pooled waits, for each partition that is named"},
                 {"divisions", divisions.OrNull().Since(2).From(PARTS(Figures, divisions)),
                  "The named divisions, and one row for all other usage"},
                 {"departments", departments.OrNull().Since(2).From(PARTS(Figures, departments)),
                  "Likewise, the departments"},
             });
  return Period(std::move(head), own);
}

std::vector<ShapeField> RollupRows(const JsonShape& name) {
  std::vector<ShapeField> fields = Rollup(name).fields;
  std::erase_if(fields, [](const ShapeField& field) {
    return field.key != "period" && !IsRowTable(field.key);
  });
  for (ShapeField& field : fields) field.shape.nullable = false;
  return fields;
}

}  // namespace daybook::shapes
