#include "format/history/read_periods.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "format/history/read_record.h"
#include "format/schema/figures.h"
#include "format/schema/resource_keys.h"
#include "format/verify/vocabulary.h"

namespace daybook {
namespace {

// In v1::Figures, counts of days tell a zero from a missing figure. They are not published, so
// they are worked out here from which figures are null.
void NoteWhatIsKnown(const Json& period, Resource resource, v1::Figures& all) {
  const ResourceKeys& keys = KeysOf(resource);
  const bool busy = all.people() > 0 || all.total().gpu_seconds() + all.total().cpu_seconds() > 0;
  v1::ResourceFigures& figures = MutableResource(all, resource);
  if (period.At(keys.allocated).present()) {
    figures.set_days(all.days());
  } else if (busy) {
    figures.set_days_lacking(all.days());
  }
  if (all.days() == 1) figures.set_peak_daily(figures.allocated());
  if (!period.At(keys.by_partition).present() && resource != Resource::kGpu &&
      figures.allocated() > 0) {
    figures.set_days_without_labels(all.days());
  }
  const Json capacity = period.At(keys.capacity);
  if (!capacity.At("reported").present() || !capacity.At("available").present()) {
    figures.clear_capacity();
  } else if (figures.capacity().days() == 0) {
    figures.mutable_capacity()->set_days(all.days());
    figures.mutable_capacity()->set_allocated(figures.allocated());
  }
}

// Takes the row for all other usage out of `rows`.
std::optional<v1::GroupRow> TakeOther(const PublishedUnder& rules,
                                      google::protobuf::RepeatedPtrField<v1::GroupRow>& rows) {
  const auto found =
      std::ranges::find_first_of(rows, rules.fallback_names, {}, &v1::GroupRow::name);
  if (found == rows.end()) return std::nullopt;
  v1::GroupRow other = std::move(*found);
  rows.erase(found);
  return other;
}

void SortOutRows(const Json& period, const PublishedUnder& rules, v1::Figures& figures) {
  // The rows of format 1, which has no `settled`, do not say whether they are whole.
  if (rules.whole_rows && !period.At("settled").present()) {
    for (v1::GroupRow& row : *figures.mutable_groups()) {
      row.set_whole_gpu_seconds(true);
      row.set_whole_cpu_seconds(true);
      row.set_whole_jobs(true);
    }
  }
  if (auto other = TakeOther(rules, *figures.mutable_groups())) {
    *figures.mutable_other() = *std::move(other);
  }
  TakeOther(rules, *figures.mutable_departments());
  TakeOther(rules, *figures.mutable_divisions());
}

// The weights of the means, where they are not published, follow from the coverage.
void WeighTelemetry(v1::GpuTelemetry& cards) {
  const double weight = static_cast<double>(cards.gpus()) * kSecondsPerDay * cards.coverage();
  if (cards.has_sm_active() && cards.sm_active_gpu_seconds() == 0)
    cards.set_sm_active_gpu_seconds(weight);
  if (cards.has_mean_power_watts()) cards.set_power_gpu_seconds(weight);
}

}  // namespace

v1::Figures ReadPeriod(const Json& period, const JsonShape& shape, const PublishedUnder& rules) {
  v1::Figures figures;
  if (shape.period_key == "date") figures.set_days(1);
  ReadRecord(period, shape, figures);
  if (const auto days = DaysOfPeriod(period.Text(shape.period_key), rules.reporting_year_starts)) {
    figures.set_first(DayNumber(days->first));
  }
  SetTotalHours(figures);
  for (const Resource resource : kResources) NoteWhatIsKnown(period, resource, figures);
  if (!period.At("jobs.by_cores").present() && figures.total().jobs() > 0) {
    figures.set_days_lacking_cores(figures.days());
  }
  SortOutRows(period, rules, figures);
  if (figures.has_telemetry()) WeighTelemetry(*figures.mutable_telemetry());
  return figures;
}

}  // namespace daybook
