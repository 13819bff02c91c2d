// The measures of named rows, added up by name. A tree may have millions of rows, so each name is
// kept once, and the sums go by its number.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

#include "format/schema/files.h"

namespace daybook {

// GPU-hours, CPU-hours and jobs. A null is NaN, which is neither more nor less than any figure.
using RowMeasures = std::array<double, 3>;

class RowNames {
 public:
  // `table` is a place in kRowTables.
  size_t NumberOf(size_t table, absl::string_view name);
  // As in "groups.Kelp Lab".
  const std::string& Text(size_t number) const { return texts_[number]; }

 private:
  std::array<absl::flat_hash_map<std::string, size_t>, kRowTables.size()> numbers_;
  std::vector<std::string> texts_;
};

class RowTotals {
 public:
  // `measures` are those of one row, or the sums of `parts` rows.
  void Add(size_t number, const RowMeasures& measures, int64_t parts = 1);
  void Add(const RowTotals& other);
  // The names, ascending, that have less here than `parts` add up to for them.
  std::vector<std::string> ShortOf(const RowTotals& parts, const RowNames& names) const;

 private:
  struct Sum {
    RowMeasures measures{};
    int64_t parts = 0;
  };

  std::vector<Sum> sums_;
};

}  // namespace daybook
