#include "services/privacy-gate/ledger/period.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "common/base/status.h"
#include "common/base/text.h"

namespace daybook::gate {

Period Period::YearFrom(Month first) { return {Span::kYear, first, Date(first + 12) - 1}; }

absl::StatusOr<Period> Period::Parse(absl::string_view text, int64_t reporting_year_starts) {
  if (reporting_year_starts != 1 && absl::StartsWith(text, "FY")) {
    if (const auto date = ParseDate(absl::StrCat(text.substr(2), "-01-01"))) {
      return YearFrom(Month(date->year() - 1, reporting_year_starts));
    }
  }
  if (const auto date = ParseDate(text)) return Period(*date);
  if (const auto date = ParseDate(absl::StrCat(text, "-01"))) return Period(Month(*date));
  if (const auto date = ParseDate(absl::StrCat(text, "-01-01"))) return Period(Year(*date));
  return UsageError(Quoted(text), " is no period; write 2025-06-02, 2025-06 or 2025, ",
                    "or FY2025 if sources.yaml has a reporting_year_starts from 2 to 12");
}

std::string Period::Name() const {
  if (span_ == Span::kYear && first_.month() != 1) return absl::StrCat("FY", last_.year());
  std::string name = FormatDate(first_);
  if (span_ == Span::kMonth) name.resize(name.size() - 3);
  if (span_ == Span::kYear) name.resize(name.size() - 6);
  return name;
}

}  // namespace daybook::gate
