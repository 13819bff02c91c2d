// A day, a month or a year of the configured zone's calendar.
#pragma once

#include <cstdint>
#include <string>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>
#include <absl/time/civil_time.h>

#include "common/base/calendar.h"

namespace daybook::gate {

using Month = absl::CivilMonth;
using Year = absl::CivilYear;

// The numbers are stored.
enum class Span : uint8_t { kDay = 1, kMonth = 2, kYear = 3 };

class Period {
 public:
  explicit Period(Date date) : Period(Span::kDay, date, date) {}
  explicit Period(Month month) : Period(Span::kMonth, month, Date(month + 1) - 1) {}
  explicit Period(Year year) : Period(Span::kYear, year, Date(year + 1) - 1) {}

  // Twelve months. Unless they start in January they are named for their last year, as in FY2025.
  static Period YearFrom(Month first);

  // Exactly YYYY-MM-DD, YYYY-MM or YYYY; or FYYYYY, if the reporting year starts in another month.
  static absl::StatusOr<Period> Parse(absl::string_view text, int64_t reporting_year_starts = 1);

  Span span() const { return span_; }
  Date first() const { return first_; }
  Date last() const { return last_; }
  bool Holds(Date date) const { return first_ <= date && date <= last_; }
  // For a day's number.
  bool Holds(int32_t date) const { return first_number_ <= date && date <= last_number_; }
  std::string Name() const;

 private:
  Period(Span span, Date first, Date last)
      : span_(span),
        first_(first),
        last_(last),
        first_number_(DayNumber(first)),
        last_number_(DayNumber(last)) {}

  Span span_;
  Date first_;
  Date last_;
  int32_t first_number_;
  int32_t last_number_;
};

inline Month MonthOfNumber(int32_t date) { return Month(DateOfNumber(date)); }
inline int32_t FirstDayNumber(Month month) { return DayNumber(Date(month)); }

// A day's place in a set of the days of its month.
inline uint32_t DayBit(Date date) { return uint32_t{1} << (date.day() - 1); }

}  // namespace daybook::gate
