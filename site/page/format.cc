#include "site/page/format.h"

#include <array>
#include <cmath>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "common/base/text.h"

namespace daybook::page {
namespace {

std::string NumberText(double size) {
  if (size > 0 && size < 0.005) return "<0.01";
  return GroupedBriefly(size, size >= 100 ? 0 : size >= 10 ? 1 : 2);
}

std::string PercentText(double ratio) {
  if (ratio > 0 && ratio < 0.0005) return "<0.1%";
  return absl::StrCat(Grouped(ratio * 100, 1), "%");
}

std::string SecondsText(double seconds) {
  if (seconds > 0 && seconds <= 0.5) return "<1 s";
  if (seconds < 59.5) return absl::StrCat(Grouped(seconds), " s");
  const double minutes = seconds / 60;
  if (minutes < 59.5) return absl::StrCat(GroupedBriefly(minutes, minutes < 10), " min");
  const double hours = minutes / 60;
  if (hours < 48) return absl::StrCat(GroupedBriefly(hours, 1), " h");
  return absl::StrCat(GroupedBriefly(hours / 24, 1), " days");
}

std::string BytesText(double bytes) {
  constexpr std::array kNames = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  size_t step = 0;
  for (; bytes >= 1024 && step + 1 < kNames.size(); ++step) bytes /= 1024;
  return absl::StrCat(NumberText(bytes), " ", kNames[step]);
}

}  // namespace

std::string Format(Value value, Unit unit) {
  if (!value || !std::isfinite(*value)) return "";
  if (*value < 0) return absl::StrCat("−", Format(-*value, unit));
  // In the order of Unit.
  constexpr std::array kWriters = {NumberText, PercentText, SecondsText, BytesText};
  return kWriters[static_cast<size_t>(unit)](std::abs(*value));
}

std::string Slug(absl::string_view text) {
  std::string slug;
  for (const char c : text) {
    if (absl::ascii_isalnum(c)) {
      slug += absl::ascii_tolower(c);
    } else if (!slug.empty() && slug.back() != '-') {
      slug += '-';
    }
  }
  if (!slug.empty() && slug.back() == '-') slug.pop_back();
  return slug;
}

}  // namespace daybook::page
