// The fields that each resource has in a day, a month and a year.

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "format/schema/bind.h"
#include "format/schema/files.h"
#include "format/schema/resource_keys.h"

namespace daybook::shapes {
namespace {

std::vector<ShapeField> CapacityFields(Resource resource) {
  const JsonShape hours = HoursOf(resource).OrNull().Adds();
  return {
      {"available", hours.From(FIELD_IN(ResourceFigures, capacity, available)),
       "Reported less down"},
      {"reported", hours.From(FIELD_IN(ResourceFigures, capacity, reported)),
       "Installed, by sreport or else the capacity timeline"},
      {"down", hours.From(FIELD_IN(ResourceFigures, capacity, down)), "Down, planned or not"},
      {"idle", hours.From(FIELD_IN(ResourceFigures, capacity, idle)), "Up, and held by no job"},
  };
}

JsonShape UtilizationShape(Resource resource, bool day) {
  const JsonShape ratio = Quotient().OrNull();
  std::vector<ShapeField> fields = {
      {"available", ratio.From(DERIVED(ResourceFigures, UtilizationOf(m).available)),
       "Allocated over available; not clamped"},
      {"installed", ratio.From(DERIVED(ResourceFigures, UtilizationOf(m).installed)),
       "Allocated over reported; not clamped"},
      {"availability", ratio.From(DERIVED(ResourceFigures, UtilizationOf(m).availability)),
       "Available over reported"},
  };
  const Binding from_sreport = FIELD(ResourceFigures, days_from_sreport);
  if (day) {
    fields.push_back(
        {"from_sreport", Bool().From(from_sreport), "False where capacity is the timeline's"});
  } else {
    const JsonShape days = Count().Since(2).Adds();
    const Binding known_days = BOUND(ResourceFigures, m.capacity().days(),
                                     m.mutable_capacity()->set_days(value.As<int32_t>()));
    fields.push_back({"days", days.From(known_days), "The days whose capacity is known"});
    fields.push_back({"days_from_sreport", days.From(from_sreport), "Those where it is sreport's"});
    fields.push_back({"allocated_hours",
                      HoursOf(resource).OrNull().Since(2).Adds().From(
                          FIELD_IN(ResourceFigures, capacity, allocated)),
                      "The hours allocated on the days whose capacity is known"});
  }
  return Object(std::move(fields));
}

JsonShape ReconciliationShape(Resource resource) {
  const JsonShape hours = HoursOf(resource).Adds();
  const JsonShape both = Object({
      {"sreport_allocated",
       hours.From(FIELD_IN(ResourceFigures, reconciliation, sreport_allocated)),
       "sreport's allocated hours, in Slurm's units"},
      {"difference", Signed(hours).From(FIELD_IN(ResourceFigures, reconciliation, difference)),
       "Ours less sreport's"},
  });
  return both.OrNull().When(KNOWN(ResourceFigures, m.has_reconciliation()));
}

}  // namespace

std::vector<ShapeField> ResourceFields(Resource resource, bool day) {
  const ResourceKeys& keys = KeysOf(resource);
  const std::string hours(kResourceTerms[resource].hours);
  const JsonShape allocated = HoursOf(resource)
                                  .OrNull()
                                  .Adds()
                                  .When(KNOWN(ResourceFigures, IsKnown(m)))
                                  .From(FIELD(ResourceFigures, allocated));
  const bool gpus = resource == Resource::kGpu;
  const int since = gpus ? 1 : 2;
  std::vector<ShapeField> fields;
  const auto add = [&](const std::string& key, const JsonShape& shape, absl::string_view meaning) {
    fields.push_back({key, shape.Of(resource), absl::StrCat(hours, meaning)});
  };

  JsonShape capacity = Object(CapacityFields(resource)).Since(since);
  if (gpus) {
    capacity.fields.insert(capacity.fields.begin(),
                           {"allocated", allocated.Needed(), "Held by jobs, busy or not"});
    add(keys.capacity, capacity.Needed(), "");
    add("gpu_hours_by_model", HourTable(Words::kGpuModel, resource, PARTS(ResourceFigures, models)),
        " by model");
  } else {
    add(keys.allocated, allocated.Since(resource == Resource::kCpu ? 1 : 2), " held by jobs");
    add(keys.capacity, capacity, " that the cluster had");
  }
  add(keys.utilization, UtilizationShape(resource, day).Since(since), " as ratios");
  add(keys.reconciliation, ReconciliationShape(resource).Since(since), " against sreport's");
  add(keys.by_partition,
      HourTable(Words::kPartition, resource, PARTS(ResourceFigures, partitions)).Since(since),
      " by partition");
  add(keys.by_qos, HourTable(Words::kQos, resource, PARTS(ResourceFigures, qos)).Since(since),
      " by QOS");
  if (day) {
    add(keys.hourly,
        ListOf(HoursOf(resource).Needed()).Since(since).From(NUMBERS(ResourceFigures, hourly)),
        " by clock hour: 24, or none");
  } else {
    add(keys.week,
        ListOf(CountBetween(0, 100).Needed()).Since(2).From(NUMBERS(ResourceFigures, week_percent)),
        " by hour of the week from Monday, in percent of the busiest: 168, or none");
  }
  return fields;
}

}  // namespace daybook::shapes
