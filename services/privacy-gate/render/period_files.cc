#include "services/privacy-gate/render/period_files.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "format/release/paths.h"
#include "format/schema/files.h"
#include "format/schema/writer.h"
#include "services/privacy-gate/figures/sums.h"
#include "services/privacy-gate/figures/value.h"

namespace daybook::gate {
namespace {

using RowList = google::protobuf::RepeatedPtrField<v1::GroupRow>;

template <typename List, typename Rank>
void SortBy(List& list, Rank rank) {
  using Item = typename List::value_type;
  std::vector<std::pair<std::invoke_result_t<Rank, const Item&>, Item*>> ranked;
  ranked.reserve(list.size());
  for (Item& item : list) ranked.emplace_back(rank(item), &item);
  std::sort(ranked.begin(), ranked.end());
  std::transform(ranked.begin(), ranked.end(), list.pointer_begin(),
                 [](const auto& each) { return each.second; });
}

void SortTables(v1::Figures& figures) {
  for (Counts* table : {figures.mutable_states(), figures.mutable_sizes()}) {
    SortBy(*table, [](const v1::NamedCount& entry) { return absl::string_view(entry.name()); });
  }
  for (v1::ResourceFigures& resource : *figures.mutable_resources()) {
    for (Counts* table :
         {resource.mutable_models(), resource.mutable_partitions(), resource.mutable_qos()}) {
      SortBy(*table, [](const v1::NamedCount& entry) {
        return std::tuple(-RoundedHours(entry.count()), absl::string_view(entry.name()));
      });
    }
  }
}

void SortRows(RowList& rows) {
  SortBy(rows, [](const v1::GroupRow& row) {
    return std::tuple(-RoundedHours(row.usage().gpu_seconds()),
                      -RoundedHours(row.usage().cpu_seconds()), absl::string_view(row.name()));
  });
}

// A row has the measures that its period has. The fallback row is exactly what the others leave.
void MarkMeasures(const v1::Figures& period, const std::string& fallback, RowList& rows) {
  for (v1::GroupRow& row : rows) {
    if (row.name() == fallback) {
      row.set_whole_gpu_seconds(true);
      row.set_whole_cpu_seconds(true);
      row.set_whole_jobs(true);
    }
    v1::Measures& usage = *row.mutable_usage();
    usage.set_gpu_seconds(usage.gpu_seconds());
    usage.set_cpu_seconds(usage.cpu_seconds());
    if (!IsKnown(ResourceOf(period, Resource::kGpu))) usage.clear_gpu_seconds();
    if (!IsKnown(ResourceOf(period, Resource::kCpu))) usage.clear_cpu_seconds();
  }
}

// The fallback row is last in a day, and in its place by hours elsewhere.
void CompleteGroups(Span span, const Rules& rules, v1::Figures& figures) {
  RowList& rows = *figures.mutable_groups();
  if (span == Span::kDay) SortRows(rows);
  if (figures.has_other()) *rows.Add() = figures.other();
  if (span != Span::kDay) SortRows(rows);
  for (v1::GroupRow& row : rows) {
    const std::optional<GroupIndex> index = rules.GroupNamed(row.name());
    const Group& group = index ? rules.groups()[*index] : rules.config().groups.fallback;
    row.set_name(group.name);
    row.set_department(group.department);
    row.set_division(group.division);
    row.set_type(group.type);
  }
  MarkMeasures(figures, rules.config().groups.fallback.name, rows);
}

// Of departments or divisions. Adopted rows may exceed their total, and then leave nothing.
void AddRest(const v1::Figures& period, const std::string& fallback, RowList& rows) {
  v1::Measures rest = period.total();
  for (const v1::GroupRow& row : rows) {
    rest.set_gpu_seconds(std::max<int64_t>(0, rest.gpu_seconds() - row.usage().gpu_seconds()));
    rest.set_cpu_seconds(std::max<int64_t>(0, rest.cpu_seconds() - row.usage().cpu_seconds()));
    rest.set_jobs(std::max<int64_t>(0, rest.jobs() - row.usage().jobs()));
  }
  if (rest.gpu_seconds() + rest.cpu_seconds() + rest.jobs() > 0) {
    v1::GroupRow& row = *rows.Add();
    row.set_name(fallback);
    *row.mutable_usage() = rest;
  }
  SortRows(rows);
  MarkMeasures(period, fallback, rows);
}

Date LastDay(const v1::Figures& figures, Span span) {
  const Date first = DateOfNumber(figures.first());
  return span == Span::kDay ? first : Date(Month(first) + (span == Span::kMonth ? 1 : 12)) - 1;
}

// Carbon is of the energy as published, so that a reader, or an adoption, gets the same figure.
void SetCarbon(const CarbonFactors& factors, v1::Figures& figures) {
  if (!figures.telemetry().has_energy_joules()) return;
  const double kwh =
      std::nearbyint(figures.telemetry().energy_joules() / kJoulesPerKwh * 100) / 100;
  figures.mutable_telemetry()->set_energy_joules(kwh * kJoulesPerKwh);
  if (const auto carbon = CarbonKilograms(kwh, factors)) figures.set_carbon_kg(*carbon);
}

// Adds what the configuration tells of a released period, and puts its tables in order.
void Complete(Span span, const Rules& rules, v1::Figures& figures) {
  const ClusterConfig& cluster = rules.config().cluster;
  figures.set_settled(rules.Settled(Period(LastDay(figures, span))));
  SortTables(figures);
  CompleteGroups(span, rules, figures);
  SetCarbon(cluster.carbon, figures);
  if (span == Span::kDay) return;
  const std::string& fallback = rules.config().groups.fallback.name;
  AddRest(figures, fallback, *figures.mutable_departments());
  AddRest(figures, fallback, *figures.mutable_divisions());
  if (const auto cost = CostOf(figures, cluster.cloud_pricing)) *figures.mutable_cost() = *cost;
}

}  // namespace

std::string RenderDays(const ReleasedMonth& month, const Rules& rules,
                       absl::string_view generated) {
  FileWriter file(DailyPath(month.month()));
  file.Set("month", Period(month.month()).Name()).Set("generated", generated).Open("days");
  const auto arena = MakeArena();
  for (const v1::Figures* released : month.days()) {
    v1::Figures& day = *released->New(arena.get()) = *released;
    Complete(Span::kDay, rules, day);
    file.Open().Fill(day).Close();
  }
  return file.Finish();
}

std::map<std::string, std::string> DivisionsOfDepartments(const GroupsConfig& groups) {
  std::map<std::string, std::string> divisions;
  const auto note = [&](const Group& group) {
    std::string& division = divisions.try_emplace(group.department, group.division).first->second;
    if (division != group.division || division == groups.fallback.division ||
        group.department == groups.fallback.name) {
      division.clear();
    }
  };
  for (const Group& group : groups.groups) note(group);
  for (const auto& [account, group] : groups.unnamed_accounts) note(group);
  return divisions;
}

RollupFiles::RollupFiles(const Rules& rules, std::string generated, bool rows_apart)
    : rules_(rules),
      generated_(std::move(generated)),
      rows_apart_(rows_apart),
      divisions_(DivisionsOfDepartments(rules.config().groups)) {
  for (const char* path : {kMonthlyPath, kYearlyPath, kReportingYearlyPath}) {
    FileWriter& file = files_.emplace(path, path).first->second;
    file.Set("granularity", std::filesystem::path(path).stem().string());
    if (rows_apart) file.Set("rows_folder", RowsFolder(path)).WithoutRows();
    file.Open("periods");
  }
}

std::optional<RenderedFile> RollupFiles::Add(const Period& period, v1::Figures figures) {
  Complete(period.span(), rules_, figures);
  for (v1::GroupRow& row : *figures.mutable_departments()) row.set_division(divisions_[row.name()]);
  const char* path = period.span() == Span::kMonth ? kMonthlyPath
                     : period.first().month() == 1 ? kYearlyPath
                                                   : kReportingYearlyPath;
  files_.at(path).Open().Fill(figures).Close();
  if (!rows_apart_) return std::nullopt;
  const std::string rows_path = RowsPath(path, period.Name());
  return RenderedFile{rows_path,
                      FileWriter(rows_path).Set("generated", generated_).Fill(figures).Finish()};
}

size_t RollupFiles::Largest() const {
  size_t largest = 0;
  for (const auto& [path, file] : files_) largest = std::max(largest, file.size());
  return largest;
}

std::vector<RenderedFile> RollupFiles::Finish() && {
  std::vector<RenderedFile> files;
  files.reserve(files_.size());
  for (auto& [path, file] : files_) {
    files.push_back({path, file.Close().Set("generated", generated_).Finish()});
  }
  return files;
}

}  // namespace daybook::gate
