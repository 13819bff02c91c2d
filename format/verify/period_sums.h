// The figures of a period that must equal the sums over its parts. The table of fields says which
// they are. They are added up here from the published numbers, apart from the gate's own sums.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "format/read/json.h"
#include "format/schema/shape.h"
#include "format/verify/row_totals.h"

namespace daybook {

// Whether `parts` figures, each rounded to hundredths, add up to `total`, which is too.
bool AddsUp(double sum, int64_t parts, double total);

class PeriodSums {
 public:
  PeriodSums() = default;
  // Of a day or a rollup that has passed the check of `shape`.
  PeriodSums(const Json& period, const JsonShape& shape, int version, bool adopted);

  // A figure that is null adds nothing.
  void Add(const PeriodSums& part);
  // The keys, such as "jobs.total", whose figure is not the sum in `parts`. An adopted period is
  // held to its count of days alone. Label tables are compared only `with_tables`.
  std::vector<std::string> Differences(const PeriodSums& parts, bool with_tables) const;

  // Zero, or empty, for what is null.
  double Figure(const std::string& key) const;
  std::map<std::string, double> Table(const std::string& key) const;
  bool Has(const std::string& key) const {
    return columns_.contains(key) && columns_.at(key).known;
  }
  RowTotals& rows() { return rows_; }
  const RowTotals& rows() const { return rows_; }
  int64_t parts() const { return parts_; }
  bool adopted() const { return adopted_; }

 private:
  struct Column {
    bool known = false;
    bool rounded = false;
    bool label_table = false;
    // A column is either one figure or a table by label.
    double figure = 0;
    std::map<std::string, double> cells;
  };

  std::map<std::string, Column> columns_;
  RowTotals rows_;
  int64_t parts_ = 0;
  bool adopted_ = false;
};

}  // namespace daybook
