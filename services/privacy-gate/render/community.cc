#include <optional>

#include "services/privacy-gate/figures/sums.h"
#include "services/privacy-gate/render/parts.h"

namespace daybook::gate {
namespace {

std::string MonthName(int32_t first) { return Period(MonthOfNumber(first)).Name(); }

void WriteRecordEntries(FileWriter& file, const History& history) {
  file.Open("entries");
  for (size_t metric = 0; metric < kRecordMetrics.size(); ++metric) {
    const v1::RecordEntry& entry = history.records[metric];
    if (entry.value() == 0) continue;
    const RecordMetric& kind = kRecordMetrics[metric];
    file.Open().Set("metric", kind.name);
    file.Set("value", kind.in_seconds ? FieldValue(Hours(entry.value())) : entry.value());
    file.Set("date", FormatDay(entry.date())).Close();
  }
  file.Close();
}

}  // namespace

void WriteIndex(const ReleaseContent& content, FileWriter& file) {
  file.Open("months");
  for (const Month month : content.history.months) file.Set("", Period(month).Name());
}

void WriteRecords(const ReleaseContent& content, FileWriter& file) {
  const History& history = content.history;
  file.Set("available", history.first_day.has_value());
  if (!history.first_day || !history.last_day) return;

  file.Set("first_day", FormatDate(*history.first_day));
  file.Set("last_day", FormatDate(*history.last_day));
  WriteRecordEntries(file.Fill(history.all_time), history);
  file.Fill(history.all_time);
}

void WriteGrowth(const ReleaseContent& content, FileWriter& file) {
  const std::vector<v1::Cohort>& cohorts = content.history.cohorts;
  file.Set("available", !cohorts.empty()).Open("new_users_by_month");
  for (const v1::Cohort& cohort : cohorts) file.Set(MonthName(cohort.first()), cohort.size());
  file.Close().List("retention", cohorts);
}

void WriteDirectory(const ReleaseContent& content, FileWriter& file) {
  const v1::Readings& readings = content.night.snapshot.readings();
  const v1::DirectoryCounts& counts = readings.directory_counts();
  const std::optional<int64_t> active = content.history.recent_people;
  file.Set("available", readings.has_directory_counts());
  file.Set("accounts", If(readings.has_directory_counts(), counts.accounts()));
  file.Set("groups", If(counts.has_groups(), counts.groups()));
  file.Set("active_share_trailing_year", active ? Ratio(*active, counts.accounts()) : std::nullopt);
}

void WriteWorkload(const ReleaseContent& content, FileWriter& file) {
  file.List("months", content.history.workload);
}

void WritePrediction(const ReleaseContent& content, FileWriter& file) {
  const v1::Prediction& prediction = content.night.prediction;
  const bool available = prediction.state() == v1::SOURCE_STATE_OK;
  file.Set("available", available);
  file.Set("confidence", If(available, prediction.confidence()));
  file.Open("months");
  for (const v1::PredictionMonth& month : prediction.months()) {
    if (!available || month.predictions() == 0) continue;
    file.Open().Set("month", MonthName(month.month()));
    file.Set("predictions", month.predictions());
    file.Set("bound_held_share", Ratio(month.bounds_held(), month.predictions()));
    file.Set("wait_mae_hours", month.wait_error_seconds());
    file.Set("baseline_wait_mae_hours", month.baseline_wait_error_seconds());
    file.Close();
  }
}

}  // namespace daybook::gate
