// Adding up figures, and the ratios that follow from them.
#pragma once

#include <cstdint>
#include <optional>

#include <absl/strings/string_view.h>

#include "common/base/histogram.h"
#include "daybook/v1/day.pb.h"
#include "daybook/v1/figures.pb.h"

namespace daybook::gate {

using Counts = google::protobuf::RepeatedPtrField<v1::NamedCount>;

// A zero adds no entry.
void AddCount(absl::string_view name, int64_t count, Counts& counts);

// Adds all that adds up, and leaves the rest of `sum` as it is.
void AddFigures(const v1::Figures& part, v1::Figures& sum);

void AddWaits(const v1::Waits& waits, Histogram& histogram);

inline double Hours(int64_t seconds) { return static_cast<double>(seconds) / 3600; }
// Hundredths of an hour, as they are published.
int64_t RoundedHours(int64_t seconds);

// None if `whole` is not positive.
std::optional<double> Ratio(int64_t part, int64_t whole);

// A sum that lacks a busy day's CPU time would pass for the whole.
inline bool HasCpu(const v1::Figures& figures) {
  return figures.days_with_cpu() > 0 && figures.days_lacking_cpu() == 0;
}

struct Ratios {
  std::optional<double> available;
  std::optional<double> installed;
  std::optional<double> availability;
  std::optional<double> success;
};
Ratios RatiosOf(const v1::Figures& figures);

// The value of a message's optional field.
template <typename Value>
std::optional<Value> If(bool present, Value value) {
  return present ? std::optional(value) : std::nullopt;
}

}  // namespace daybook::gate
