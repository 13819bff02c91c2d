#include "format/verify/verifier.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include <absl/strings/match.h>

#include "common/base/status.h"
#include "common/base/text.h"
#include "format/release/paths.h"
#include "format/schema/resource_keys.h"
#include "format/verify/file_rules.h"

namespace daybook {
namespace {

constexpr size_t kProblemsKept = 100;
constexpr size_t kProblemsInStatus = 10;

// The rules across files. Each is passed over where a file that it needs was not read.
class TreeRules {
 public:
  TreeRules(const Policy& policy, const std::set<std::string>& paths, const TreeFacts& facts,
            const RowNames& row_names, Verifier& verifier)
      : policy_(policy), paths_(paths), facts_(facts), row_names_(row_names), verifier_(verifier) {
    for (const std::string& path : paths) {
      if (MonthOfDailyPath(path)) months_.insert(Path(path).stem());
    }
  }

  void Check() const {
    for (const FileSchema& kind : FileSchemas()) {
      if (kind.per_period() || kind.path == kManifestPath) continue;
      if (!kind.shape.InVersion(policy_.format_version)) continue;
      if (!paths_.contains(kind.path)) Fail(kind.path, "", "is missing");
    }
    if (facts_.index) RequireSame(*facts_.index, months_, "data/index.json", "daily file");
    if (facts_.monthly) {
      CheckRollups(*facts_.monthly, months_, facts_.daily, kMonthlyPath);
      if (facts_.yearly) CheckYears(*facts_.yearly, kYearlyPath);
      if (facts_.reporting_yearly) CheckYears(*facts_.reporting_yearly, kReportingYearlyPath);
    }
    if (facts_.yearly && facts_.records) CheckRecords();
    if (facts_.monthly && facts_.gpu_rates) CheckCosts(*facts_.monthly, *facts_.gpu_rates);
    if (facts_.last_settled && facts_.today &&
        *facts_.last_settled + policy_.resettle_days > *facts_.today) {
      Fail("data/health.json", "last_run", "is too early for ", FormatDate(*facts_.last_settled),
           " to have settled, as the other files have it");
    }
  }

 private:
  template <typename... Parts>
  void Fail(const std::string& file, const std::string& place, const Parts&... parts) const {
    verifier_.Report({file, place, absl::StrCat(parts...)});
  }

  static std::set<std::string> NamesOf(const TreeFacts::Periods& periods) {
    std::set<std::string> names;
    for (const auto& period : periods) names.insert(period.first);
    return names;
  }

  void RequireSame(const std::set<std::string>& listed, const std::set<std::string>& present,
                   const std::string& file, absl::string_view source) const {
    for (const std::string& name : listed) {
      if (!present.contains(name)) Fail(file, "", "lists ", name, ", which has no ", source);
    }
    for (const std::string& name : present) {
      if (!listed.contains(name)) Fail(file, "", "lacks ", name);
    }
  }

  // Null unless the period has a file of rows, and that was read.
  const CheckedRows* RowsApart(const std::string& file, const std::string& period) const {
    const auto rows = facts_.rows.find(RowsPath(file, period));
    return rows == facts_.rows.end() ? nullptr : &rows->second;
  }

  // If `file` has a rows_folder, each of its periods has a file there. No other file may be there.
  void CheckRowsFiles(const TreeFacts::Periods& rollups, const std::string& file) const {
    std::set<std::string> wanted;
    for (const auto& [name, totals] : rollups) {
      if (!facts_.rows_apart.contains(file)) break;
      const std::string& path = *wanted.insert(RowsPath(file, name)).first;
      if (!paths_.contains(path)) Fail(path, "", "is missing");
      if (const CheckedRows* rows = RowsApart(file, name)) {
        CheckRowSums(*rows, totals, [&](const std::string& table, const std::string& message) {
          Fail(path, table, message, " in ", file);
        });
      }
    }
    const std::string folder = RowsFolder(file) + "/";
    for (const std::string& path : paths_) {
      if (!absl::StartsWith(path, folder) || wanted.contains(path)) continue;
      Fail(path, "", "has rows that ", file, " does not call for");
    }
  }

  void CheckYears(const TreeFacts::Periods& years, const std::string& file) const {
    const bool reporting = file == kReportingYearlyPath;
    const int64_t starts = policy_.reporting_year_starts;
    TreeFacts::Periods sums;
    for (const auto& [name, totals] : *facts_.monthly) {
      const absl::CivilMonth month = ParseMonth(name).value_or(absl::CivilMonth());
      if (reporting && starts == 1) continue;
      PeriodSums& sum =
          sums[reporting ? absl::StrCat("FY", month.year() + (month.month() >= starts ? 1 : 0))
                         : name.substr(0, 4)];
      sum.Add(totals);
      if (const CheckedRows* rows = RowsApart(kMonthlyPath, name)) sum.rows().Add(rows->named);
    }
    CheckRollups(years, NamesOf(sums), sums, file);
  }

  void CheckRollups(const TreeFacts::Periods& rollups, const std::set<std::string>& present,
                    const TreeFacts::Periods& sums, const std::string& file) const {
    const bool of_days = file == kMonthlyPath;
    const absl::string_view parts = of_days ? "days" : "months";
    RequireSame(NamesOf(rollups), present, file, parts);
    CheckRowsFiles(rollups, file);
    for (const auto& [name, totals] : rollups) {
      if (!sums.contains(name)) continue;
      for (const std::string& key :
           totals.Differences(sums.at(name), !of_days || !policy_.HasMonthlyDetail())) {
        Fail(file, absl::StrCat(name, ": ", key), "is not what the period's ", parts, " add up to");
      }
      const CheckedRows* apart = RowsApart(file, name);
      if (totals.adopted() || (apart == nullptr && facts_.rows_apart.contains(file))) continue;
      const RowTotals& rows = apart != nullptr ? apart->named : totals.rows();
      for (const std::string& row : rows.ShortOf(sums.at(name).rows(), row_names_)) {
        Fail(apart != nullptr ? RowsPath(file, name) : file, absl::StrCat(name, ": ", row),
             "is less than the period's ", parts, " add up to");
      }
    }
  }

  // A cost that came from exact hours would undo the rounding of the cells.
  void CheckCosts(const TreeFacts::Periods& months,
                  const std::map<std::string, double>& rates) const {
    constexpr char kCost[] = "cloud_cost_avoided_usd";
    for (const auto& [name, totals] : months) {
      if (totals.adopted() || !totals.Has(kCost)) continue;
      double cost = 0;
      double slack = 0.006;
      // Hours have two decimals, and rates six.
      const auto add = [&](double hours, double rate) {
        cost += hours * rate;
        slack += 0.005 * rate + 1e-6 * hours;
      };
      add(totals.Figure("priced_cpu_hours"), facts_.cpu_rate);
      for (const auto& [model, hours] : totals.Table("gpu_hours_by_model")) {
        if (rates.contains(model)) add(hours, rates.at(model));
      }
      if (std::abs(cost - totals.Figure(kCost)) <= slack) continue;
      Fail(kMonthlyPath, absl::StrCat(name, ": ", kCost),
           "is not what the published hours cost at the rates of data/pricing.json");
    }
  }

  void CheckRecords() const {
    PeriodSums years;
    for (const auto& year : *facts_.yearly) years.Add(year.second);
    const auto require = [this](bool holds, const std::string& key) {
      if (!holds) Fail("data/records.json", key, "is not what the years add up to");
    };
    require(years.Figure("days") == facts_.records->days, "days_observed");
    if (years.adopted()) return;
    require(years.Figure("jobs.total") == facts_.records->jobs, "total_jobs");
    for (const Resource resource : kResources) {
      const std::optional<double> hours = facts_.records->hours[resource];
      require(!hours || AddsUp(years.Figure(KeysOf(resource).allocated), years.parts(), *hours),
              absl::StrCat("total_", kResourceTerms[resource].key));
    }
  }

  const Policy& policy_;
  const std::set<std::string>& paths_;
  const TreeFacts& facts_;
  const RowNames& row_names_;
  Verifier& verifier_;
  std::set<std::string> months_;
};

}  // namespace

std::string Problem::Text() const {
  return absl::StrCat(file, ": ", place, place.empty() ? "" : ": ", message);
}

absl::Status TreeVerdict::ToStatus() const {
  if (ok()) return absl::OkStatus();
  std::string text = absl::StrCat("verification found ", Counted(problem_count, "problem"), ":");
  for (size_t i = 0; i < problems.size() && i < kProblemsInStatus; ++i) {
    absl::StrAppend(&text, "\n  ", problems[i].Text());
  }
  return Failure(text, problems.size() > kProblemsInStatus ? "\n  and more" : "");
}

Problem UnknownFile(absl::string_view path, absl::string_view what) {
  std::string folder = "data/";
  for (const char* known : {"data/daily/", "data/rollups/", "_data/"}) {
    if (absl::StartsWith(path, known)) folder = known;
  }
  const size_t length = path.size() - std::min(path.size(), folder.size());
  return {folder, "",
          absl::StrCat("holds ", what, " whose name, of ", length, " bytes, is not shown")};
}

struct Verifier::State {
  explicit State(Policy given) : policy(std::move(given)), vocabulary(policy) {}

  Policy policy;
  Vocabulary vocabulary;
  DocumentParser parser;
  std::set<std::string> paths;
  RowNames row_names;
  TreeFacts facts;
  TreeVerdict verdict;
};

Verifier::Verifier(const Policy& policy) : state_(std::make_unique<State>(policy)) {}
Verifier::~Verifier() = default;

void Verifier::Report(Problem problem) {
  TreeVerdict& verdict = state_->verdict;
  ++verdict.problem_count;
  if (verdict.problems.size() < kProblemsKept) verdict.problems.push_back(std::move(problem));
}

const TreeVerdict& Verifier::so_far() const { return state_->verdict; }

void Verifier::Skip(const std::string& path) {
  if (SchemaOfFile(path) == nullptr) return Report(UnknownFile(path, "an unknown file"));
  state_->paths.insert(path);
}

bool Verifier::Check(const std::string& path, absl::string_view bytes) {
  if (path == kPlaceholderPath) {
    if (!bytes.empty()) Report({path, "", "must be empty"});
    return bytes.empty();
  }
  Skip(path);
  const FileSchema* kind = SchemaOfFile(path);
  if (kind == nullptr) return false;

  const int64_t problems_before = state_->verdict.problem_count;
  const Complain complain = [this, &path](const std::string& place, const std::string& message) {
    Report({path, place, message});
  };
  const absl::StatusOr<Json> top = state_->parser.Parse(bytes);
  if (!top.ok()) {
    complain("", std::string(top.status().message()));
  } else if (!kind->shape.InVersion(state_->policy.format_version)) {
    complain("", "is not of the format version that data/policy.json states");
  } else if (CheckShape(*top, kind->shape, state_->policy.format_version, state_->vocabulary,
                        complain)) {
    CheckFileRules(path, *top,
                   {*kind, state_->policy, state_->vocabulary, state_->row_names, complain},
                   state_->facts);
  }
  return state_->verdict.problem_count == problems_before;
}

TreeVerdict Verifier::Finish() {
  const TreeFacts& facts = state_->facts;
  TreeRules(state_->policy, state_->paths, facts, state_->row_names, *this).Check();
  TreeVerdict verdict = state_->verdict;
  verdict.files = static_cast<int64_t>(state_->paths.size());
  for (const auto& month : facts.daily) verdict.days += month.second.parts();
  verdict.last_run = facts.last_run;
  verdict.live = facts.live;
  return verdict;
}

}  // namespace daybook
