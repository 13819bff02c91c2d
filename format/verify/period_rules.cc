// The rules of one day, month or year.

#include <utility>

#include "format/schema/resource_keys.h"
#include "format/verify/file_rules.h"

namespace daybook {
namespace {

constexpr int64_t kClockHours = 24;
constexpr size_t kHoursOfAWeek = 168;

// Of a list or a map of numbers.
struct PartSum {
  explicit PartSum(const Json& all) {
    for (const Json& item : all.Items()) Add(item.Number());
    for (const auto& entry : all.Members()) Add(entry.second.Number());
  }

  void Add(std::optional<double> part) {
    value += part.value_or(0);
    ++parts;
  }
  bool AddsUpTo(double total) const { return AddsUp(value, parts, total); }

  double value = 0;
  int64_t parts = 0;
};

void CheckResource(const CheckedPeriod& period, Resource resource) {
  const ResourceKeys& keys = KeysOf(resource);
  const double total = period.figures.Number(keys.allocated).value_or(0);
  for (const std::string& key : LabelTablesOf(resource)) {
    // Some of a rollup's days may lack the table; the rules across files hold it to its parts.
    const PartSum sum(period.figures.At(key));
    const bool may_fall_short = !period.is_day || sum.parts == 0;
    if (!sum.AddsUpTo(total) && !(may_fall_short && sum.value < total)) {
      period.Fail(key, "does not add up to ", keys.allocated);
    }
  }
  if (const PartSum hours(period.figures.At(keys.hourly)); hours.parts == kClockHours) {
    if (!hours.AddsUpTo(total)) period.Fail(keys.hourly, "does not add up to ", keys.allocated);
  } else if (hours.parts > 0) {
    period.Fail(keys.hourly, "must have 24 entries, or none");
  }
  const size_t week = period.figures.Items(keys.week).size();
  if (week > 0 && week != kHoursOfAWeek) period.Fail(keys.week, "must have 168 entries, or none");
}

void CheckJobs(const CheckedPeriod& period) {
  const Json& figures = period.figures;
  const double jobs = figures.Number("jobs.total").value_or(0);
  const bool withheld = figures.Flag("totals_only") || figures.Number("days_totals_only") > 0;
  for (const absl::string_view key : {"jobs.by_state", "jobs.by_size", "jobs.by_cores"}) {
    const double sum = PartSum(figures.At(key)).value;
    // Jobs that never started have no cores.
    const bool may_fall_short = withheld || key == "jobs.by_cores";
    if (sum > jobs || (sum < jobs && !may_fall_short))
      period.Fail(key, "does not add up to jobs.total");
  }
}

void CheckThinDay(const CheckedPeriod& day) {
  if (!day.figures.Flag("totals_only")) {
    const double people = day.figures.Number("active_users").value_or(0);
    if (day.policy.protection == Protection::kDifferencing && people > 0 &&
        people < static_cast<double>(day.policy.k)) {
      day.Fail("totals_only", "must be true on a day of fewer than k = ", day.policy.k, " people");
    }
    return;
  }
  for (const char* key : {"hourly_gpu_hours", "wait_seconds", "eligible_wait_seconds", "records",
                          "jobs.by_state", "jobs.by_size", "jobs.by_cores", "jobs.success_rate"}) {
    if (!IsBlank(day.figures.At(key)))
      day.Fail(key, "must be empty on a day that shows totals only");
  }
}

}  // namespace

std::vector<std::string> LabelTablesOf(Resource resource) {
  const ResourceKeys& keys = KeysOf(resource);
  std::vector<std::string> tables = {keys.by_partition, keys.by_qos};
  if (resource == Resource::kGpu) tables.emplace_back("gpu_hours_by_model");
  return tables;
}

bool IsBlank(const Json& value) {
  for (const auto& [key, member] : value.Members()) {
    if (key == "samples" ? member.Number() != 0 : member.present()) return false;
  }
  return value.Items().empty() && !value.Number();
}

PeriodSums CheckPeriod(const CheckedPeriod& period) {
  const JsonShape& shape =
      *period.context.kind.shape.Find(period.is_day ? "days" : "periods")->item;
  PeriodSums totals(period.figures, shape, period.policy.format_version, period.adopted);
  CheckedRows rows = CheckRows(period);
  CheckRowSums(rows, totals, [&](const auto& key, const auto& text) { period.Fail(key, text); });
  totals.rows() = std::move(rows.named);
  if (!period.adopted) {
    for (const Resource resource : kResources) CheckResource(period, resource);
    CheckJobs(period);
    if (period.is_day) CheckThinDay(period);
  }
  if (period.policy.HasMonthlyDetail()) CheckPeriodDetail(period);
  return totals;
}

}  // namespace daybook
