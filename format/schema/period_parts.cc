// The objects and tables inside a day, a month and a year.

#include <algorithm>
#include <cstdint>
#include <utility>

#include "format/schema/bind.h"
#include "format/schema/files.h"

namespace daybook::shapes {
namespace {

template <typename Entry>
JsonShape Keyed(const JsonShape& map, Binding entries) {
  entries.get = [](const FigureRecord& entry) -> FieldValue {
    return static_cast<const Entry&>(entry).name();
  };
  entries.set = [](FigureRecord& entry, const FieldValue& key) {
    static_cast<Entry&>(entry).set_name(key.text);
  };
  return map.From(entries);
}

}  // namespace

JsonShape CountTable(std::vector<std::string> names, Binding entries) {
  const JsonShape count = Count().Needed().From(FIELD(NamedCount, count));
  return Keyed<v1::NamedCount>(MapOf(Choice(std::move(names)), count).Adds(), entries);
}

JsonShape HourTable(Words label, Resource resource, Binding entries) {
  // A label whose hours round to zero is read back as one second, so that it stays in the table.
  const JsonShape hours = HoursOf(resource).Needed().From(
      BOUND(NamedCount, m.count(), m.set_count(std::max<int64_t>(1, value.As<int64_t>()))));
  const JsonShape table = MapOf(Text(label), hours).OrNull().Adds(Summing::kAddsByMonth);
  return Keyed<v1::NamedCount>(table, entries)
      .When(KNOWN(ResourceFigures, IsKnown(m) && m.days_without_labels() == 0));
}

// It gives no count of samples: a label's jobs less a group's jobs could be one person's.
JsonShape WaitTable(Words label, Binding entries) {
  return Keyed<v1::LabelWaits>(MapOf(Text(label), Percentiles(2).From(PART(LabelWaits, waits))),
                               entries);
}

// Where no count of samples is published, the percentiles are read back with a count of one.
JsonShape Percentiles(int decimals) {
  const JsonShape seconds = Amount(decimals).OrNull().When(KNOWN(Percentiles, m.samples() > 0));
  return Object({
      {"p50",
       seconds.From(BOUND(Percentiles, m.p50(), (m.set_p50(value.As<double>()), m.set_samples(1)))),
       "The median, in seconds"},
      {"p90", seconds.Needed().From(FIELD(Percentiles, p90)), "The 90th percentile, in seconds"},
      {"p99", seconds.Needed().From(FIELD(Percentiles, p99)), "The 99th percentile, in seconds"},
  });
}

JsonShape SampledWaits(int decimals) {
  JsonShape waits = Percentiles(decimals);
  waits.fields.push_back({"samples",
                          Count().From(BOUND(Percentiles, m.samples(),
                                             m.set_samples(m.samples() * value.As<int64_t>()))),
                          "Jobs with a wait"});
  return waits;
}

std::vector<ShapeField> GroupNames() {
  const JsonShape text = Text(Words::kGroupText);
  return {
      {"name", text.Needed().From(FIELD(GroupRow, name)), "The display name in groups.yaml"},
      {"department", text.From(DERIVED(GroupRow, m.department())), "The group's department"},
      {"division", text.From(DERIVED(GroupRow, m.division())), "The group's division"},
      {"type", text.From(DERIVED(GroupRow, m.type())), "Such as lab or course"},
  };
}

JsonShape Rows(std::vector<ShapeField> fields) {
  const JsonShape hours = HoursOf().OrNull();
  const JsonShape whole = Bool().Since(2);
  fields.insert(
      fields.end(),
      {
          {"gpu_hours", hours.Needed().From(OPTIONAL_IN(GroupRow, usage, gpu_seconds)),
           "Allocated GPU-hours"},
          {"cpu_hours", hours.From(OPTIONAL_IN(GroupRow, usage, cpu_seconds)),
           "Allocated CPU-hours"},
          {"jobs", Count().Needed().From(FIELD_IN(GroupRow, usage, jobs)), "Jobs counted"},
          {"users", Count().OrNull().From(OPTIONAL(GroupRow, users)),
           "People with a run; at least k in a named row"},
          {"gpu_hours_whole", whole.From(FIELD(GroupRow, whole_gpu_seconds)),
           "False where the GPU-hours mean: at least"},
          {"cpu_hours_whole", whole.From(FIELD(GroupRow, whole_cpu_seconds)),
           "Likewise, the CPU-hours"},
          {"jobs_whole", whole.From(FIELD(GroupRow, whole_jobs)), "Likewise, the jobs"},
      });
  return ListOf(Object(std::move(fields)));
}

JsonShape DayRecords() {
  const JsonShape count = Count().OrNull();
  const JsonShape hours = HoursOf().OrNull();
  return Object({
      {"largest_job_gpus", count.From(OPTIONAL_IN(Figures, maxima, job_gpus)),
       "The most GPUs in one run"},
      {"largest_job_gpu_hours", hours.From(OPTIONAL_IN(Figures, maxima, job_gpu_seconds)),
       "The most GPU-hours in one run"},
      {"longest_job_hours", hours.From(OPTIONAL_IN(Figures, maxima, job_seconds)),
       "The longest run"},
      {"max_nodes_in_job", count.From(OPTIONAL_IN(Figures, maxima, job_nodes)),
       "The most nodes in one run"},
  });
}

JsonShape CpuTime() {
  const JsonShape hours = HoursOf(Resource::kCpu);
  const JsonShape time = Object({
      {"used_hours", hours.From(FIELD(CpuTimeFigures, used_seconds)),
       "The CPU time of the ended runs whose steps tell it"},
      {"allocated_hours", hours.From(FIELD(CpuTimeFigures, allocated_seconds)),
       "The CPU-hours allocated to those runs"},
      {"used_share",
       Quotient().From(DERIVED(CpuTimeFigures, Ratio(m.used_seconds(), m.allocated_seconds()))),
       "Used over allocated"},
      {"ended_hours", hours.From(FIELD(CpuTimeFigures, ended_seconds)),
       "The CPU-hours allocated to all the runs that ended"},
      {"coverage",
       Quotient().From(DERIVED(CpuTimeFigures, Ratio(m.allocated_seconds(), m.ended_seconds()))),
       "Allocated over ended"},
  });
  return time.OrNull()
      .From(PART(Figures, cpu_time))
      .When(KNOWN(Figures, m.cpu_time().allocated_seconds() > 0));
}

JsonShape Telemetry() {
  const JsonShape amount = Amount().OrNull();
  const JsonShape cards = Object({
      {"gpus", Count().From(FIELD_IN(Figures, telemetry, gpus)),
       "Cards that reported, or as many as usually did in the week before"},
      {"coverage", Share().From(FIELD_IN(Figures, telemetry, coverage)),
       "The share of their time that has data"},
      {"sm_active", Share().OrNull().From(OPTIONAL_IN(Figures, telemetry, sm_active)),
       "The mean share of time that multiprocessors were busy"},
      {"sm_active_gpu_hours",
       HoursOf()
           .OrNull()
           .Since(2)
           .When(KNOWN(Figures, m.telemetry().has_sm_active()))
           .From(FIELD_IN(Figures, telemetry, sm_active_gpu_seconds)),
       "The hours of cards that this mean is over"},
      {"memory_high_water_gb",
       amount.Per(1e9).From(OPTIONAL_IN(Figures, telemetry, memory_high_water_bytes)),
       "The most memory that one card held"},
      {"mean_power_watts", amount.From(OPTIONAL_IN(Figures, telemetry, mean_power_watts)),
       "The mean draw of one card"},
      {"energy_kwh", amount.Per(kJoulesPerKwh).From(OPTIONAL_IN(Figures, telemetry, energy_joules)),
       "The energy of all cards, in the time that has data"},
      {"carbon_kg", amount.From(DERIVED(Figures, If(m.has_carbon_kg(), m.carbon_kg()))),
       "That energy, times the factors of carbon.json"},
  });
  return cards.OrNull().When(KNOWN(Figures, m.has_telemetry()));
}

JsonShape StorageIo() {
  const JsonShape traffic = Object({
      {"read_bytes", Count().OrNull().From(FIELD_IN(Figures, read, bytes)),
       "Bytes read, in the time that has data"},
      {"read_coverage", Share().OrNull().From(FIELD_IN(Figures, read, coverage)),
       "The share of the servers' time that has data on reading"},
      {"write_bytes", Count().OrNull().From(FIELD_IN(Figures, written, bytes)),
       "Bytes written, in the time that has data"},
      {"write_coverage", Share().OrNull().From(FIELD_IN(Figures, written, coverage)),
       "Likewise, on writing"},
  });
  return traffic.OrNull().When(KNOWN(Figures, m.has_read() || m.has_written()));
}

}  // namespace daybook::shapes
