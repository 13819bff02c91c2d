#include "format/verify/file_rules.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "common/base/files.h"

namespace daybook {
namespace {

// Calls `visit` with each item of a list and its place, and requires their `key` to ascend. Dates,
// months and years sort as text.
template <typename Visit>
void VisitInOrder(const Json& top, const char* list, const char* key, const FileContext& context,
                  Visit visit) {
  std::string last;
  size_t index = 0;
  for (const Json& item : top.Items(list)) {
    const std::string place = absl::StrCat(list, "[", index++, "]");
    const std::string name = item.Text(key);
    if (name <= last) context.complain(place, "is repeated or out of order");
    last = name;
    visit(item, name, place);
  }
}

void NoteSettled(absl::string_view period, const FileContext& context, TreeFacts& facts) {
  if (const auto days = DaysOfPeriod(period, context.policy.reporting_year_starts)) {
    facts.last_settled = std::max(facts.last_settled.value_or(days->last), days->last);
  }
}

void CheckDailyFile(const std::string& path, const Json& top, const FileContext& context,
                    TreeFacts& facts) {
  const std::string month = Path(path).stem();
  if (top.Text("month") != month) context.complain("month", "is not the file's month");
  if (top.Items("days").empty()) context.complain("days", "is empty");
  PeriodSums& sum = facts.daily[month];
  VisitInOrder(top, "days", "date", context,
               [&](const Json& day, absl::string_view date, const std::string& place) {
                 if (!absl::StartsWith(date, month)) context.complain(place, "is of another month");
                 if (day.Flag("settled")) NoteSettled(date, context, facts);
                 sum.Add(CheckPeriod({day, place, context}));
               });
}

void CheckPlaceOfRows(const CheckedPeriod& period, bool apart) {
  const JsonShape& shape = *period.context.kind.shape.Find("periods")->item;
  for (const char* table : kRowTables) {
    if (!shape.Find(table)->InVersion(period.policy.format_version)) continue;
    if (period.figures.At(table).present() != apart) continue;
    period.Fail(table, apart ? "must be null in a file that has a rows_folder" : "must be a list");
  }
}

void CheckRowsFile(const std::string& path, const Json& top, const FileContext& context,
                   TreeFacts& facts) {
  if (absl::AsciiStrToLower(top.Text("period")) != Path(path).stem()) {
    context.complain("period", "is not the file's period");
  }
  facts.rows[path] = CheckRows({top, "", context});
}

TreeFacts::Periods CheckRollupFile(const Json& top, const FileContext& context, TreeFacts& facts) {
  const bool apart = top.At("rows_folder").present();
  if (apart) facts.rows_apart.insert(context.kind.path);
  TreeFacts::Periods periods;
  VisitInOrder(top, "periods", "period", context,
               [&](const Json& period, absl::string_view name, const std::string& place) {
                 if (period.Flag("settled")) NoteSettled(name, context, facts);
                 CheckPlaceOfRows({period, place, context}, apart);
                 periods[std::string(name)] = CheckPeriod({period, place, context});
               });
  return periods;
}

std::set<std::string> CheckIndexFile(const Json& top, const FileContext& context) {
  std::set<std::string> months;
  VisitInOrder(
      top, "months", "", context,
      [&](const Json&, absl::string_view month, const std::string&) { months.emplace(month); });
  return months;
}

// `object` may have none of the figures `keys` if its `count` is below k.
void RequireK(const Json& object, const char* count, std::initializer_list<const char*> keys,
              const std::string& place, const FileContext& context) {
  const int64_t k = context.policy.k;
  if (object.Number(count).value_or(0) >= static_cast<double>(k)) return;
  if (std::ranges::none_of(keys, [&](const char* key) { return object.At(key).present(); })) return;
  context.complain(place, absl::StrCat("has figures for fewer than k = ", k, " people"));
}

void CheckGrowthFile(const Json& top, const FileContext& context) {
  VisitInOrder(top, "retention", "cohort", context,
               [&](const Json& cohort, absl::string_view, const std::string& place) {
                 if (context.policy.protection != Protection::kDifferencing) return;
                 RequireK(cohort, "size", {"month_3", "month_6", "month_12"}, place, context);
               });
}

// The file does not count a bin's people. But a bin of fewer than k jobs has fewer than k people.
void CheckWorkloadMonth(const Json& month, const std::string& place, const FileContext& context,
                        TreeFacts& facts) {
  const bool rounded =
      context.policy.HasMonthlyDetail() && !context.vocabulary.Adopts(month.Text("month"));
  if (rounded) NoteSettled(month.Text("month"), context, facts);
  for (const char* list : {"by_gpus", "by_nodes", "by_cores"}) {
    double last_edge = -1;
    size_t index = 0;
    for (const Json& bin : month.Items(list)) {
      const std::string bin_place = absl::StrCat(place, ".", list, "[", index++, "]");
      if (bin.Number("from").value_or(0) <= last_edge)
        context.complain(bin_place, "is out of order");
      last_edge = bin.Number("to").value_or(bin.Number("from").value_or(0));
      if (rounded) CheckBinDetail(bin, bin_place, context);
      RequireK(bin, "jobs",
               {"jobs", "used_hours", "mean_wait_hours", "mean_wait_seconds", "wait_seconds",
                "requested_hours", "request_used_share"},
               bin_place, context);
    }
  }
}

void CheckGpuSum(const Json& object, const char* models, const std::string& place,
                 const FileContext& context) {
  double sum = 0;
  for (const auto& entry : object.Members(models)) sum += entry.second.Number().value_or(0);
  if (sum != object.Number("gpus_total").value_or(0))
    context.complain(place, "does not add up to gpus_total");
}

void CheckPolicyFile(const Json& top, const FileContext& context) {
  if (const char* problem = GroupNamesProblem(top.At("fallback"), context.vocabulary)) {
    context.complain("fallback", problem);
  }
  VisitInOrder(top, "groups", "name", context,
               [&](const Json& group, absl::string_view, const std::string& place) {
                 if (const char* problem = GroupNamesProblem(group, context.vocabulary)) {
                   context.complain(place, problem);
                 }
               });
}

void ReadRates(const Json& top, TreeFacts& facts) {
  std::map<std::string, double>& rates = facts.gpu_rates.emplace();
  for (const auto& [model, rate] : top.Members("usd_per_gpu_hour"))
    rates[model] = rate.Number().value_or(0);
  facts.cpu_rate = top.Number("usd_per_cpu_hour").value_or(0);
}

TreeFacts::AllTime ReadRecords(const Json& top) {
  TreeFacts::AllTime all{.days = top.Number("days_observed").value_or(0),
                         .jobs = top.Number("total_jobs").value_or(0)};
  for (const Resource resource : kResources) {
    all.hours[resource] = top.Number(absl::StrCat("total_", kResourceTerms[resource].key));
  }
  return all;
}

}  // namespace

void CheckFileRules(const std::string& path, const Json& top, const FileContext& context,
                    TreeFacts& facts) {
  const FileSchema& kind = context.kind;
  if (kind.name == "daily") {
    CheckDailyFile(path, top, context, facts);
  } else if (kind.name == "monthly") {
    facts.monthly = CheckRollupFile(top, context, facts);
  } else if (kind.name == "yearly") {
    facts.yearly = CheckRollupFile(top, context, facts);
  } else if (kind.name == "reporting-yearly") {
    facts.reporting_yearly = CheckRollupFile(top, context, facts);
  } else if (kind.per_period()) {
    CheckRowsFile(path, top, context, facts);
  } else if (kind.name == "index") {
    facts.index = CheckIndexFile(top, context);
  } else if (kind.name == "records") {
    facts.records = ReadRecords(top);
  } else if (kind.name == "growth") {
    CheckGrowthFile(top, context);
  } else if (kind.name == "workload") {
    VisitInOrder(top, "months", "month", context,
                 [&](const Json& month, absl::string_view, const std::string& place) {
                   CheckWorkloadMonth(month, place, context, facts);
                 });
  } else if (kind.name == "capacity") {
    VisitInOrder(top, "timeline", "effective", context,
                 [&](const Json& entry, absl::string_view, const std::string& place) {
                   CheckGpuSum(entry, "gpus", place + ".gpus", context);
                 });
  } else if (kind.name == "inventory" && top.Flag("available")) {
    CheckGpuSum(top, "gpus_by_model", "gpus_by_model", context);
  } else if (kind.name == "pricing") {
    ReadRates(top, facts);
  } else if (kind.name == "policy") {
    CheckPolicyFile(top, context);
  } else if (kind.name == "health") {
    facts.last_run = ParseTimestamp(top.Text("last_run"));
    facts.today = ParseDate(top.Text("last_run").substr(0, 10));
    facts.live = top.Text("mode") == "live";
  }
}

}  // namespace daybook
