// The rules of a period's groups, departments and divisions.

#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include "format/schema/resource_keys.h"
#include "format/verify/file_rules.h"

namespace daybook {
namespace {

// Places in kRowTables.
constexpr size_t kGroupTable = 0;
constexpr size_t kDepartmentTable = 1;
constexpr size_t kDivisionTable = 2;

// Its texts are the document's, and empty where it has none.
struct PublishedRow {
  explicit PublishedRow(const Json& row) {
    const simdjson::dom::object members = row.element().get_object().value_unsafe();
    for (const auto [key, value] : members) {
      if (std::string_view text; value.get(text) == simdjson::SUCCESS) {
        if (key == "name") name = {text.data(), text.size()};
        if (key == "department") department = {text.data(), text.size()};
        if (key == "division") division = {text.data(), text.size()};
        if (key == "type") type = {text.data(), text.size()};
      } else if (double number = 0; value.get(number) == simdjson::SUCCESS) {
        if (key == "gpu_hours") measures[0] = number;
        if (key == "cpu_hours") measures[1] = number;
        if (key == "jobs") measures[2] = number;
        if (key == "users") users = number;
      }
    }
  }

  absl::string_view name;
  absl::string_view department;
  absl::string_view division;
  absl::string_view type;
  RowMeasures measures{std::nan(""), std::nan(""), std::nan("")};
  std::optional<double> users;
};

const char* ProblemOfNames(const PublishedRow& row, const Vocabulary& vocabulary) {
  const Group* group = vocabulary.FindGroup(row.name);
  if (group == nullptr) return "has a name outside the vocabulary: it must be a listed group's";
  if (row.department != group->department || row.division != group->division ||
      row.type != group->type) {
    return "has another group's department, division or type";
  }
  return nullptr;
}

// The sums of a period's rows, as its tables are read.
struct RowSums {
  CheckedRows checked;
  // What the rows of one table give to the departments and divisions above them.
  RowTotals in_groups;
  RowTotals in_departments;
};

void AddNamed(const CheckedPeriod& period, size_t table, const PublishedRow& row, RowSums& sums) {
  if (period.adopted || period.policy.format_version < 2) return;
  const Group& fallback = period.policy.fallback;
  const auto add = [&](RowTotals& totals, size_t into, absl::string_view name,
                       const std::string& none) {
    if (name.empty() || name == none || name == fallback.name) return;
    totals.Add(period.context.row_names.NumberOf(into, name), row.measures);
  };
  add(sums.checked.named, table, row.name, fallback.name);
  if (period.is_day) return;
  RowTotals& above = table == kGroupTable ? sums.in_groups : sums.in_departments;
  add(above, kDepartmentTable, row.department, fallback.department);
  add(above, kDivisionTable, row.division, fallback.division);
}

void CheckTable(const CheckedPeriod& period, size_t table, RowSums& sums) {
  const Policy& policy = period.policy;
  const std::vector<Json> rows = period.figures.Items(kRowTables[table]);
  absl::flat_hash_set<absl::string_view> names(rows.size());
  CheckedRows::TableSum sum{kRowTables[table], std::ssize(rows)};
  for (size_t index = 0; index < rows.size(); ++index) {
    const auto fail = [&](absl::string_view key, const auto&... parts) {
      period.Fail(absl::StrCat(kRowTables[table], "[", index, "]", key), parts...);
    };
    const PublishedRow row(rows[index]);
    if (table == kGroupTable) {
      if (const char* problem = ProblemOfNames(row, period.context.vocabulary)) fail("", problem);
    }
    if (!names.insert(row.name).second) fail("", "repeats an earlier row's name");
    const bool too_few = row.users && *row.users < static_cast<double>(policy.k);
    if (row.name != policy.fallback.name) {
      if (!row.users && (period.is_day || !period.adopted)) {
        fail("", "is a named row without a count of users");
      }
      if (too_few) fail("", "is a named row of fewer than k = ", policy.k, " users");
      AddNamed(period, table, row, sums);
    } else if (table == kGroupTable && policy.HasMonthlyDetail() && too_few && row.users != 0) {
      fail(".users", "must be null below k = ", policy.k);
    }
    for (size_t measure = 0; measure < row.measures.size(); ++measure) {
      if (!std::isnan(row.measures[measure])) sum.measures[measure] += row.measures[measure];
    }
  }
  if (!period.adopted) sums.checked.tables.push_back(sum);
}

}  // namespace

const char* GroupNamesProblem(const Json& row, const Vocabulary& vocabulary) {
  return ProblemOfNames(PublishedRow(row), vocabulary);
}

CheckedRows CheckRows(const CheckedPeriod& period) {
  RowSums sums;
  for (size_t table = 0; table < kRowTables.size(); ++table) {
    if (period.figures.At(kRowTables[table]).present()) CheckTable(period, table, sums);
  }
  for (const auto& [parts, table] :
       {std::pair{&sums.in_groups, "groups"}, {&sums.in_departments, "departments"}}) {
    for (const std::string& name : sums.checked.named.ShortOf(*parts, period.context.row_names)) {
      period.Fail(name, "is less than its ", table, " add up to");
    }
  }
  return std::move(sums.checked);
}

void CheckRowSums(const CheckedRows& rows, const PeriodSums& period, const Complain& complain) {
  for (const CheckedRows::TableSum& sum : rows.tables) {
    size_t measure = 0;
    for (const Resource resource : {Resource::kGpu, Resource::kCpu}) {
      const std::string& key = KeysOf(resource).allocated;
      if (AddsUp(sum.measures[measure++], sum.rows, period.Figure(key))) continue;
      complain(sum.table, "does not add up to " + key);
    }
    if (sum.measures[measure] != period.Figure("jobs.total")) {
      complain(sum.table, "does not add up to jobs.total");
    }
  }
}

}  // namespace daybook
