// The closed vocabulary: which strings may stand where.
#pragma once

#include <cstdint>
#include <optional>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/string_view.h>

#include "common/base/calendar.h"
#include "format/schema/shape.h"
#include "format/verify/policy.h"

namespace daybook {

// Exactly YYYY-MM-DDTHH:MM:SS+HH:MM.
std::optional<Instant> ParseTimestamp(absl::string_view text);

// The days of a date, a month, a year or a reporting year.
std::optional<DateRange> DaysOfPeriod(absl::string_view name, int64_t reporting_year_starts = 1);

class Vocabulary {
 public:
  // Allows any configured string. It is for reading the policy itself.
  Vocabulary() = default;
  // `policy` must outlive it.
  explicit Vocabulary(const Policy& policy);

  // Whether `text` may be a value of `shape`, or a key if that is a map.
  bool Allows(const JsonShape& shape, absl::string_view text) const;

  // Whether a date, month or year has an adopted day.
  bool Adopts(absl::string_view period) const;
  // The fallback included; null for an unknown name.
  const Group* FindGroup(absl::string_view name) const;

 private:
  const Policy* policy_ = nullptr;
  absl::flat_hash_map<absl::string_view, const Group*> groups_;
  absl::flat_hash_set<absl::string_view> group_texts_;
};

}  // namespace daybook
