// Reads instants as schedulers print them and as spreadsheets rewrite them.
#pragma once

#include <array>
#include <cstdint>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "joblog/job/job.h"
#include "joblog/text/padded_text.h"

namespace daybook {

// 1990 to 2099.
inline constexpr int64_t kEarliestTime = 631'152'000;
inline constexpr int64_t kLatestTime = 4'102'444'799;

enum class TimeFault : uint8_t {
  kNone,
  kUnreadable,
  kNoSuchDate,
  kOutOfRange,
  kDayOrMonth,
  kShortYear,
  kRounded,
  kSkipped,
};

// Cause and remedy, to follow a column's name: "is not a time; ...".
absl::string_view Explain(TimeFault fault);

struct ParsedTime {
  // Unix seconds. kNoTime for a fault, and for "Unknown", "None", 0 and the like.
  int64_t instant = kNoTime;
  // Where clocks went back and a local time came twice, the second came this many seconds later.
  int32_t repeats_after = 0;
  TimeFault fault = TimeFault::kNone;
  // It was written without seconds.
  bool coarse = false;
};

// Takes Unix seconds or milliseconds; ISO 8601 with a T or a space, and with or without an offset;
// 2025/06/02, 02.06.2025, 2-Jun-2025 and Jun 2, 2025, with 12 or 24 hours; a spreadsheet's day
// number; and 06/02/2025 once the order of day and month is known. For one thread.
class TimeParser {
 public:
  // Times without an offset are in `zone`. One that its clocks skipped is a fault if `strict`.
  explicit TimeParser(absl::TimeZone zone, bool strict = false) : zone_(zone), strict_(strict) {}

  // Looks in a sample of the file for a date, such as 6/13/2025, that shows which comes first.
  void LearnDateOrder(absl::string_view sample);

  ParsedTime Parse(absl::string_view text) {
    const int64_t instant = ParsePlain(text);
    return instant != kNoTime ? ParsedTime{instant} : ParseAnyForm(text);
  }
  // Takes only sacct's own form, on a day that Parse has seen and on which the clocks did not
  // change. That needs a few instructions, and no look-up in the zone. Otherwise kNoTime.
  int64_t ParsePlain(absl::string_view text);

  // How many local times fell in an hour that the zone skipped: a sign that it is the wrong zone.
  int64_t skipped_times() const { return skipped_times_; }

 private:
  // A day on which the zone's offset does not change, under the text of its date.
  struct PlainDay {
    // "YYYY-MM-" and "-DDT". No text has the two at first, as they overlap.
    uint64_t year_and_month = 0;
    uint32_t day = 1;
    int64_t start = 0;
  };
  enum class DateOrder : uint8_t { kUnknown, kDayFirst, kMonthFirst };

  PlainDay& PlaceOf(const char* date) {
    const uint64_t mixed = LoadWord<uint64_t>(date + 2) * 0x9E3779B97F4A7C15;
    return days_[mixed >> 54];
  }
  ParsedTime ParseAnyForm(absl::string_view text);
  ParsedTime ParseNumber(absl::string_view text);
  ParsedTime ParseWritten(absl::string_view text);
  ParsedTime FromLocal(absl::CivilSecond local);
  void RememberDay(absl::string_view text, int64_t instant);

  absl::TimeZone zone_;
  bool strict_;
  DateOrder order_ = DateOrder::kUnknown;
  int64_t skipped_times_ = 0;
  std::array<PlainDay, 1024> days_{};
};

inline int64_t TimeParser::ParsePlain(absl::string_view text) {
  if (text.size() != 19) return kNoTime;
  const PlainDay& day = PlaceOf(text.data());
  // Each byte of HH:MM:SS less that of 00:00:00, and whether any is above that of 29:59:59.
  const uint64_t clock = LoadWord<uint64_t>(text.data() + 11) ^ LoadWord<uint64_t>("00:00:00");
  const uint64_t too_high = ((clock + 0x767A7F767A7F767D) | clock) & 0x8080808080808080;
  const uint64_t pairs = clock * 10 + (clock >> 8);
  const uint64_t seconds = (pairs & 0xFF) * 3600 + (pairs >> 24 & 0xFF) * 60 + (pairs >> 48 & 0xFF);
  const bool plain = day.year_and_month == LoadWord<uint64_t>(text.data()) &&
                     day.day == LoadWord<uint32_t>(text.data() + 7) && too_high == 0 &&
                     seconds < 86400;
  return plain ? day.start + static_cast<int64_t>(seconds) : kNoTime;
}

}  // namespace daybook
