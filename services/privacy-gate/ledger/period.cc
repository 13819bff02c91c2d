#include "services/privacy-gate/ledger/period.h"

#include <absl/strings/str_cat.h>

namespace daybook::gate {

std::optional<Period> Period::Parse(absl::string_view text) {
  if (const auto date = ParseDate(text)) return Period(*date);
  if (const auto date = ParseDate(absl::StrCat(text, "-01"))) return Period(Month(*date));
  if (const auto date = ParseDate(absl::StrCat(text, "-01-01"))) return Period(Year(*date));
  return std::nullopt;
}

std::string Period::Name() const {
  std::string name = FormatDate(first_);
  if (span_ == Span::kMonth) name.resize(name.size() - 3);
  if (span_ == Span::kYear) name.resize(name.size() - 6);
  return name;
}

}  // namespace daybook::gate
