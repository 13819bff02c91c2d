// Splits one day's GPU-seconds by local clock hour.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "common/base/calendar.h"
#include "services/aggregate/rows/row.h"

namespace daybook::aggregate {

class ClockHours {
 public:
  explicit ClockHours(Interval day)
      : day_(day), slots_((day.end - day.begin + kSlotSeconds - 1) / kSlotSeconds + 1) {}

  // `time` lies within the day.
  void Add(Interval time, int64_t gpus) {
    Step(time.begin, gpus);
    Step(time.end, -gpus);
  }

  // A repeated hour holds both its passes, and a skipped one nothing.
  std::array<int64_t, 24> Totals(const Calendar& calendar) const;

 private:
  // Clocks change by multiples of a quarter of an hour, so a slot lies within one clock hour.
  static constexpr int64_t kSlotSeconds = 900;

  struct Slot {
    // The change in GPUs held, and the GPU-seconds by which taking it from the slot's start errs.
    int64_t change = 0;
    int64_t excess = 0;
  };

  void Step(Instant instant, int64_t gpus) {
    const auto offset = static_cast<uint32_t>(instant - day_.begin);
    Slot& slot = slots_[offset / kSlotSeconds];
    slot.change += gpus;
    slot.excess += gpus * (offset % kSlotSeconds);
  }

  Interval day_;
  std::vector<Slot> slots_;
};

}  // namespace daybook::aggregate
