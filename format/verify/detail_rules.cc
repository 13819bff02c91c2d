// What `differencing` withholds or rounds, as far as the files show it: rules 6 and 11 to 13 of
// docs/privacy.md.

#include <algorithm>
#include <cmath>

#include <absl/strings/str_cat.h>

#include "format/schema/resource_keys.h"
#include "format/verify/file_rules.h"

namespace daybook {
namespace {

// The cell and the total are each rounded to hundredths, and the cell to a second before that.
bool IsWholePercent(double cell, double total) {
  const double percent = total > 0 ? std::round(100 * cell / total) : 0;
  return std::abs(cell - total * percent / 100) <=
         0.011 * std::max(1.0, percent / 100) + 1e-12 * total;
}

bool HasTwoDigits(double value) {
  if (value <= 0) return true;
  const double digits = value / std::pow(10, std::floor(std::log10(value)) - 1);
  return std::abs(digits - std::round(digits)) < 1e-6;
}

void RequireBlank(const CheckedPeriod& period, absl::string_view key, absl::string_view when) {
  if (!IsBlank(period.figures.At(key)))
    period.Fail(key, "must be empty ", when, ", under differencing");
}

void CheckDayDetail(const CheckedPeriod& day) {
  constexpr char kWhen[] = "in a day";
  RequireBlank(day, "records", kWhen);
  for (const Resource resource : kResources) {
    RequireBlank(day, KeysOf(resource).hourly, kWhen);
    for (const std::string& key : LabelTablesOf(resource)) RequireBlank(day, key, kWhen);
  }
  if (day.adopted) return;
  if (!day.figures.At("active_users").present() && !day.figures.Flag("totals_only")) {
    day.Fail("totals_only", "must be true on a day whose people are too few to be counted");
  }
  if (day.figures.Flag("settled")) return;
  for (const Json& row : day.figures.Items("groups")) {
    if (row.Text("name") == day.policy.fallback.name) continue;
    return day.Fail("groups", "names a group before the day has settled");
  }
}

void CheckOpenMonth(const CheckedPeriod& month) {
  constexpr char kWhen[] = "until the month has settled";
  for (const char* key : {"wait_seconds_by_partition", "cpu_time"}) RequireBlank(month, key, kWhen);
  for (const Resource resource : kResources) {
    RequireBlank(month, KeysOf(resource).week, kWhen);
    for (const std::string& key : LabelTablesOf(resource)) RequireBlank(month, key, kWhen);
  }
  if (month.figures.Number("priced_cpu_hours") > 0) RequireBlank(month, "priced_cpu_hours", kWhen);
}

// Each figure must be a whole percent of the one before. That is not checked below one hour,
// where two decimals are too few to tell.
void CheckCpuTime(const CheckedPeriod& month, double total) {
  for (const char* key :
       {"cpu_time.ended_hours", "cpu_time.allocated_hours", "cpu_time.used_hours"}) {
    const double hours = month.figures.Number(key).value_or(0);
    if (total >= 1 && !IsWholePercent(hours, total)) {
      month.Fail(key, "is not a whole percent of the hours that it is a share of");
    }
    total = hours;
  }
}

void CheckSettledMonth(const CheckedPeriod& month) {
  for (const Resource resource : kResources) {
    const std::string& total_key = KeysOf(resource).allocated;
    const double total = month.figures.Number(total_key).value_or(0);
    const auto require_percent = [&](absl::string_view key, const Json& cell) {
      if (IsWholePercent(cell.Number().value_or(0), total)) return;
      month.Fail(key, "is not a whole percent of the month's total");
    };
    for (const std::string& key : LabelTablesOf(resource)) {
      const auto cells = month.figures.Members(key);
      double sum = 0;
      for (const auto& [label, cell] : cells) {
        require_percent(absl::StrCat(key, ".", label), cell);
        sum += cell.Number().value_or(0);
      }
      if (sum < total && !cells.empty() && !AddsUp(sum, std::ssize(cells), total)) {
        month.Fail(key, "does not add up to ", total_key);
      }
    }
    if (resource != Resource::kCpu) continue;
    require_percent("priced_cpu_hours", month.figures.At("priced_cpu_hours"));
    CheckCpuTime(month, total);
  }
}

}  // namespace

void CheckPeriodDetail(const CheckedPeriod& period) {
  for (const char* key : {"active_users", "unique_users"}) {
    const double people = period.figures.Number(key).value_or(0);
    if (people == 0 || people >= static_cast<double>(period.policy.k)) continue;
    period.Fail(key, "must be null below k = ", period.policy.k);
  }
  if (period.is_day) CheckDayDetail(period);
  // A year is held to the sum of its months.
  if (period.context.kind.path != kMonthlyPath || period.adopted) return;
  period.figures.Flag("settled") ? CheckSettledMonth(period) : CheckOpenMonth(period);
}

void CheckBinDetail(const Json& bin, const std::string& place, const FileContext& context) {
  for (const char* key :
       {"used_hours", "mean_wait_hours", "mean_wait_seconds", "requested_hours"}) {
    if (HasTwoDigits(bin.Number(key).value_or(0))) continue;
    context.complain(absl::StrCat(place, ".", key), "has more than two significant digits");
  }
}

}  // namespace daybook
