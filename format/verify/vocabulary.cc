#include "format/verify/vocabulary.h"

#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "common/base/text.h"
#include "format/release/paths.h"
#include "format/schema/files.h"
#include "joblog/job/job.h"

namespace daybook {
namespace {

// In `form`, 9 stands for a digit and ~ for a sign.
bool HasForm(absl::string_view text, absl::string_view form) {
  return std::ranges::equal(text, form, [](char c, char wanted) {
    if (wanted == '~') return c == '+' || c == '-';
    return wanted == '9' ? absl::ascii_isdigit(c) : c == wanted;
  });
}

bool IsDisplayFigure(absl::string_view text) {
  if (!text.empty() && absl::StrContains("kMB", text.back())) text.remove_suffix(1);
  const size_t whole = std::min(text.find_first_not_of("0123456789"), text.size());
  return whole >= 1 && whole <= 12 && (whole == text.size() || HasForm(text.substr(whole), ".9"));
}

}  // namespace

std::optional<Instant> ParseTimestamp(absl::string_view text) {
  absl::Time time;
  if (!HasForm(text, "9999-99-99T99:99:99~99:99") ||
      !absl::ParseTime(absl::RFC3339_sec, text, &time, nullptr)) {
    return std::nullopt;
  }
  return absl::ToUnixSeconds(time);
}

std::optional<DateRange> DaysOfPeriod(absl::string_view name, int64_t reporting_year_starts) {
  if (const std::optional<Date> day = ParseDate(name)) return DateRange{*day, *day};
  if (const auto month = ParseMonth(name)) return DateRange{Date(*month), Date(*month + 1) - 1};
  const int64_t months_early =
      absl::ConsumePrefix(&name, "FY") ? (13 - reporting_year_starts) % 12 : 0;
  if (const auto january = ParseMonth(absl::StrCat(name, "-01"))) {
    return DateRange{Date(*january - months_early), Date(*january - months_early + 12) - 1};
  }
  return std::nullopt;
}

Vocabulary::Vocabulary(const Policy& policy) : policy_(&policy) {
  const auto add = [this](const Group& group) {
    groups_[group.name] = &group;
    for (const std::string* text : {&group.name, &group.department, &group.division, &group.type}) {
      group_texts_.insert(*text);
    }
  };
  for (const Group& group : policy.groups) add(group);
  add(policy.fallback);
}

bool Vocabulary::Allows(const JsonShape& shape, absl::string_view text) const {
  const auto listed = [&](std::set<std::string> Policy::*list) {
    return policy_ == nullptr || (policy_->*list).contains(std::string(text));
  };
  switch (shape.words) {
    case Words::kChoice:
      return std::ranges::count(shape.choices, text) > 0;
    case Words::kDate:
      return HasForm(text, "9999-99-99") && ParseDate(text);
    case Words::kMonth:
      return HasForm(text, "9999-99") && ParseMonth(text);
    case Words::kYear:
      return HasForm(text, "9999") && DaysOfPeriod(text);
    case Words::kReportingYear:
      return HasForm(text, "FY9999") && DaysOfPeriod(text);
    case Words::kTimestamp:
      return ParseTimestamp(text).has_value();
    case Words::kDigest:
      return IsHexDigits(text, 64);
    case Words::kLedgerId:
      return IsHexDigits(text, 32);
    case Words::kSignature:
      return IsHexDigits(text, 128);
    case Words::kFilePath:
      return SchemaOfFile(text) != nullptr;
    case Words::kDisplayFigure:
      return IsDisplayFigure(text);
    case Words::kClusterName:
      return policy_ == nullptr || text == policy_->cluster_name;
    case Words::kTimezone:
      return policy_ == nullptr || text == policy_->timezone;
    case Words::kGroupText:
      return policy_ == nullptr || group_texts_.contains(text);
    case Words::kDepartment:
      return listed(&Policy::departments) || text == policy_->fallback.name;
    case Words::kDivision:
      return listed(&Policy::divisions) || text == policy_->fallback.name;
    case Words::kPartition:
      return IsToken(text) && (text == "other" || listed(&Policy::partitions));
    case Words::kQos:
      return IsToken(text) && (text == "other" || listed(&Policy::qos));
    case Words::kGpuModel:
      return IsToken(text) &&
             (text == "other" || text == kUnspecifiedModel || listed(&Policy::gpu_models));
    case Words::kFilesystem:
      return listed(&Policy::filesystems);
    case Words::kConfiguredText:
      return listed(&Policy::texts);
  }
  return false;
}

bool Vocabulary::Adopts(absl::string_view period) const {
  if (policy_ == nullptr || policy_->adopted.empty()) return false;
  const std::optional<DateRange> days = DaysOfPeriod(period, policy_->reporting_year_starts);
  return days && policy_->Adopts(days->first, days->last);
}

const Group* Vocabulary::FindGroup(absl::string_view name) const {
  const auto found = groups_.find(name);
  return found == groups_.end() ? nullptr : found->second;
}

}  // namespace daybook
