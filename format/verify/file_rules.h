// What one file must satisfy beyond its shape: k, its groups, its order and its sums.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>

#include "common/base/calendar.h"
#include "format/schema/files.h"
#include "format/verify/period_sums.h"
#include "format/verify/policy.h"
#include "format/verify/shape_check.h"

namespace daybook {

// The sums of a period's rows, to be compared with its totals and with other periods.
struct CheckedRows {
  struct TableSum {
    const char* table = nullptr;
    int64_t rows = 0;
    RowMeasures measures{};
  };

  // None if the period is adopted.
  std::vector<TableSum> tables;
  RowTotals named;
};

// What the rules across files need. A part is absent until its file has been read.
struct TreeFacts {
  // By month or year.
  using Periods = std::map<std::string, PeriodSums>;
  struct AllTime {
    double days = 0;
    ByResource<std::optional<double>> hours;
    double jobs = 0;
  };

  // The sum of each daily file.
  Periods daily;
  std::optional<Periods> monthly;
  std::optional<Periods> yearly;
  std::optional<Periods> reporting_yearly;
  // The paths of the rollup files that have a `rows_folder`, and the files of rows by their paths.
  std::set<std::string> rows_apart;
  std::map<std::string, CheckedRows> rows;
  std::optional<std::set<std::string>> index;
  std::optional<AllTime> records;
  // Dollars an hour, by GPU model and for CPUs.
  std::optional<std::map<std::string, double>> gpu_rates;
  double cpu_rate = 0;
  // The last day that any file takes for settled, and the day of the last run.
  std::optional<Date> last_settled;
  std::optional<Date> today;
  std::optional<Instant> last_run;
  bool live = false;
};

struct FileContext {
  const FileSchema& kind;
  const Policy& policy;
  const Vocabulary& vocabulary;
  RowNames& row_names;
  const Complain& complain;
};

// `top` has passed CheckShape.
void CheckFileRules(const std::string& path, const Json& top, const FileContext& context,
                    TreeFacts& facts);

// A day, a month, a year or a file of rows, as its rules see it.
struct CheckedPeriod {
  // `place` is where the period stands in its file; empty for a file of rows.
  CheckedPeriod(const Json& figures, const std::string& place, const FileContext& context)
      : figures(figures), prefix(place.empty() ? "" : place + "."), context(context) {}

  template <typename... Parts>
  void Fail(absl::string_view key, const Parts&... parts) const {
    context.complain(absl::StrCat(prefix, key), absl::StrCat(parts...));
  }

  Json figures;
  std::string prefix;
  const FileContext& context;
  const Policy& policy = context.policy;
  bool is_day = figures.At("date").present();
  bool adopted = context.vocabulary.Adopts(figures.Text(is_day ? "date" : "period"));
};

PeriodSums CheckPeriod(const CheckedPeriod& period);
CheckedRows CheckRows(const CheckedPeriod& period);
// Each table must add up to the period's totals. A complaint's place is the table's key.
void CheckRowSums(const CheckedRows& rows, const PeriodSums& period, const Complain& complain);

// The further rules of a policy that has monthly detail.
void CheckPeriodDetail(const CheckedPeriod& period);
void CheckBinDetail(const Json& bin, const std::string& place, const FileContext& context);

std::vector<std::string> LabelTablesOf(Resource resource);

// Whether a value tells nothing: null, a count of no samples, or a list or object of such.
bool IsBlank(const Json& value);

// Why `row` is not a listed group with its own department, division and type; null if it is.
const char* GroupNamesProblem(const Json& row, const Vocabulary& vocabulary);

}  // namespace daybook
