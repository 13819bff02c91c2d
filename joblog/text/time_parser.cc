#include "joblog/text/time_parser.h"

#include <bit>
#include <cmath>
#include <optional>
#include <string>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include "joblog/text/values.h"

namespace daybook {
namespace {

static_assert(std::endian::native == std::endian::little, "TimeParser::Parse reads whole words");

constexpr absl::CivilSecond kEpoch(1970, 1, 1, 0, 0, 0);
constexpr absl::CivilSecond kSpreadsheetEpoch(1899, 12, 30, 0, 0, 0);

ParsedTime Faulty(TimeFault fault) { return {kNoTime, 0, fault}; }

// Takes the parts of a written time from its front.
class TimeText {
 public:
  explicit TimeText(absl::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }
  // The digits that the last Number took.
  int digits() const { return digits_; }

  // -1 if there is none.
  int Number(int most_digits) {
    int value = 0;
    for (digits_ = 0; digits_ < most_digits && !done() && rest_[0] >= '0' && rest_[0] <= '9';) {
      value = value * 10 + (rest_[0] - '0');
      rest_.remove_prefix(1);
      ++digits_;
    }
    return digits_ > 0 ? value : -1;
  }

  // The one of `letters` that came next, or 0.
  char Letter(absl::string_view letters) {
    if (done() || !absl::StrContains(letters, rest_[0])) return 0;
    const char letter = rest_[0];
    rest_.remove_prefix(1);
    return letter;
  }

  void Skip(absl::string_view letters) {
    while (Letter(letters) != 0) {
    }
  }

  bool Word(absl::string_view word) {
    if (!absl::StartsWithIgnoreCase(rest_, word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  // The place, from 1, of a name that comes next whole or as its first three letters; or -1.
  int Name(std::initializer_list<absl::string_view> names) {
    if (done() || rest_[0] <= '9') return -1;
    int place = 0;
    for (const absl::string_view name : names) {
      ++place;
      if (Word(name) || Word(name.substr(0, 3))) return place;
    }
    return -1;
  }

  int Month() {
    return Name({"January", "February", "March", "April", "May", "June", "July", "August",
                 "September", "October", "November", "December"});
  }

 private:
  absl::string_view rest_;
  int digits_ = 0;
};

struct WrittenDate {
  int year = -1;
  int month = -1;
  int day = -1;
  bool short_year = false;
  // It was read with the month first, but that is a guess.
  bool order_unknown = false;
};

WrittenDate TakeDate(TimeText& text) {
  WrittenDate date;
  if (text.Name({"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"}) >
      0) {
    text.Skip(", ");
  }
  if (date.month = text.Month(); date.month > 0) {
    text.Skip(" -.");
    date.day = text.Number(2);
  } else {
    const int first = text.Number(4);
    const bool year_first = text.digits() == 4;
    const char mark = text.Letter("-/. ");
    const int named = text.Month();
    const int second = named > 0 ? named : text.Number(2);
    if (year_first) return {first, second, text.Letter("-/. ") == mark ? text.Number(2) : -1};
    date.order_unknown = named < 0 && mark != '.';
    date.month = date.order_unknown ? first : second;
    date.day = date.order_unknown ? second : first;
  }
  text.Skip("-/., ");
  date.year = text.Number(4);
  date.short_year = text.digits() < 4;
  return date;
}

struct WrittenClock {
  int seconds = 0;
  bool coarse = true;
  std::optional<int> offset;
};

std::optional<int> TakeOffset(TimeText& text) {
  const bool utc = text.Word("Z") || text.Word("UTC") || text.Word("GMT");
  TimeText ahead = text;
  const char sign = ahead.Letter("+-");
  const int hours = ahead.Number(2);
  const bool colon = ahead.Letter(":") != 0;
  const int minutes = ahead.Number(2);
  const bool whole = minutes < 0 ? !colon : ahead.digits() == 2 && minutes < 60;
  if (sign == 0 || hours < 0 || hours > 14 || !whole) {
    return utc ? std::optional<int>(0) : std::nullopt;
  }
  text = ahead;
  return (sign == '-' ? -60 : 60) * (hours * 60 + std::max(minutes, 0));
}

std::optional<WrittenClock> TakeClock(TimeText& text) {
  WrittenClock clock;
  if (text.done()) return clock;
  if (text.Letter("Tt ,-_") == 0) return std::nullopt;
  text.Skip(" ");
  int hour = text.Number(2);
  const int minute = text.Letter(":") != 0 ? text.Number(2) : -1;
  if (text.digits() != 2) return std::nullopt;
  clock.coarse = text.Letter(":") == 0;
  const int second = clock.coarse ? 0 : text.Number(2);
  if (text.digits() != 2) return std::nullopt;
  if (!clock.coarse && text.Letter(".,") != 0) text.Skip("0123456789");
  text.Skip(" ");
  text.Word("\xE2\x80\xAF");
  if (const bool afternoon = text.Word("PM"); afternoon || text.Word("AM")) {
    if (hour < 1 || hour > 12) return std::nullopt;
    hour = hour % 12 + (afternoon ? 12 : 0);
    text.Skip(" ");
  }
  clock.offset = TakeOffset(text);
  if (!text.done() || hour < 0 || hour > 23 || minute < 0 || minute > 59 || second > 60) {
    return std::nullopt;
  }
  clock.seconds = (hour * 60 + minute) * 60 + second;
  return clock;
}

}  // namespace

absl::string_view Explain(TimeFault fault) {
  switch (fault) {
    case TimeFault::kNoSuchDate:
      return "is a date that does not exist";
    case TimeFault::kOutOfRange:
      return "is outside the limits of 1990 to 2099";
    case TimeFault::kDayOrMonth:
      return "is ambiguous: its date could have the day or the month first; write it as YYYY-MM-DD";
    case TimeFault::kShortYear:
      return "is ambiguous: its date has a year of two digits; write it as YYYY-MM-DD";
    case TimeFault::kRounded:
      return "was rounded, as by a spreadsheet; use the file as it was first written";
    case TimeFault::kSkipped:
      return "is in an hour that the configured zone's clocks skipped, so the log is of another "
             "zone; correct `timezone`, or save the log with Unix times (SLURM_TIME_FORMAT=%s)";
    default:
      return "is not a time; write it as YYYY-MM-DDTHH:MM:SS or in Unix seconds";
  }
}

void TimeParser::LearnDateOrder(absl::string_view sample) {
  bool day_first = false;
  bool month_first = false;
  // Only a date with a time after it counts, so a look before each colon finds them all.
  for (size_t colon = sample.find(':'); colon != absl::string_view::npos;
       colon = sample.find(':', colon + 4)) {
    // That is where the year's digits would be. ISO dates have a dash there.
    if (colon < 6 || !absl::ascii_isdigit(static_cast<unsigned char>(sample[colon - 6]))) continue;
    size_t begin = colon;
    while (begin > 0 && colon - begin < 14 &&
           absl::StrContains("0123456789/- T", sample[begin - 1])) {
      --begin;
    }
    TimeText text(sample.substr(begin, colon - begin));
    text.Skip(" ");
    const WrittenDate date = TakeDate(text);
    if (!date.order_unknown || date.short_year) continue;
    day_first |= date.month > 12;
    month_first |= date.day > 12;
  }
  if (day_first != month_first) order_ = day_first ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
}

ParsedTime TimeParser::ParseAnyForm(absl::string_view text) {
  const std::optional<int64_t> plain = ParseDigits(text);
  if (plain && *plain >= kEarliestTime && *plain <= kLatestTime) return {*plain};
  if (!plain && IsAbsent(text)) return {};
  if (text.size() > 64) return Faulty(TimeFault::kUnreadable);
  const bool number = text.find_first_not_of("0123456789.,Ee+") == absl::string_view::npos;
  const ParsedTime time = number ? ParseNumber(text) : ParseWritten(text);
  if (time.instant == kNoTime) return time;
  // What programs print for a time of zero, in any zone.
  if (std::abs(time.instant) < 86400) return {};
  if (time.instant < kEarliestTime || time.instant > kLatestTime) {
    return Faulty(TimeFault::kOutOfRange);
  }
  if (text.size() == 19 && text[4] == '-' && text[7] == '-' &&
      (text[10] == 'T' || text[10] == ' ') && text[16] == ':' && !time.coarse) {
    RememberDay(text, time.instant);
  }
  return time;
}

ParsedTime TimeParser::ParseNumber(absl::string_view text) {
  if (text.find_first_of("Ee") != absl::string_view::npos) return Faulty(TimeFault::kRounded);
  double value = 0;
  if (const std::optional<int64_t> count = ParseCount(text)) {
    value = static_cast<double>(*count);
  } else if (!absl::SimpleAtod(absl::StrReplaceAll(text, {{",", "."}}), &value)) {
    return ParseWritten(text);
  }
  if (value == 0) return {};
  if (value >= 1e3 * kEarliestTime && value <= 1e3 * kLatestTime) value /= 1e3;
  if (value >= kEarliestTime && value <= kLatestTime) return {static_cast<int64_t>(value)};
  const double seconds = value * 86400;
  const auto since_1970 = seconds - static_cast<double>(kEpoch - kSpreadsheetEpoch);
  if (since_1970 < kEarliestTime || since_1970 > kLatestTime) return Faulty(TimeFault::kOutOfRange);
  ParsedTime time = FromLocal(kSpreadsheetEpoch + std::llround(seconds));
  // Five decimals of a day tell its seconds apart.
  time.coarse = text.size() < 11;
  return time;
}

ParsedTime TimeParser::ParseWritten(absl::string_view written) {
  TimeText text(written);
  WrittenDate date = TakeDate(text);
  const std::optional<WrittenClock> clock = TakeClock(text);
  if (!clock || date.year < 0 || date.month < 0 || date.day < 0) {
    return Faulty(TimeFault::kUnreadable);
  }
  if (date.short_year) return Faulty(TimeFault::kShortYear);
  if (date.order_unknown && date.day != date.month) {
    if (order_ == DateOrder::kUnknown && date.month > 12) order_ = DateOrder::kDayFirst;
    if (order_ == DateOrder::kUnknown && date.day > 12) order_ = DateOrder::kMonthFirst;
    if (order_ == DateOrder::kUnknown) return Faulty(TimeFault::kDayOrMonth);
    if (order_ == DateOrder::kDayFirst) std::swap(date.day, date.month);
  }
  const absl::CivilSecond midnight(date.year, date.month, date.day, 0, 0, 0);
  if (midnight.month() != date.month || midnight.day() != date.day) {
    return Faulty(TimeFault::kNoSuchDate);
  }
  ParsedTime time = clock->offset ? ParsedTime{midnight - kEpoch + clock->seconds - *clock->offset}
                                  : FromLocal(midnight + clock->seconds);
  time.coarse = clock->coarse;
  return time;
}

ParsedTime TimeParser::FromLocal(absl::CivilSecond local) {
  const absl::TimeZone::TimeInfo found = zone_.At(local);
  if (found.kind == absl::TimeZone::TimeInfo::SKIPPED) {
    if (strict_) return Faulty(TimeFault::kSkipped);
    ++skipped_times_;
  }
  ParsedTime time{absl::ToUnixSeconds(found.pre)};
  if (found.kind == absl::TimeZone::TimeInfo::REPEATED) {
    time.repeats_after = static_cast<int32_t>(absl::ToInt64Seconds(found.post - found.pre));
  }
  return time;
}

void TimeParser::RememberDay(absl::string_view text, int64_t instant) {
  const absl::CivilSecond midnight = absl::CivilDay(zone_.At(absl::FromUnixSeconds(instant)).cs);
  const absl::TimeZone::TimeInfo first = zone_.At(midnight);
  const absl::TimeZone::TimeInfo last = zone_.At(midnight + 86399);
  const int64_t start = absl::ToUnixSeconds(first.pre);
  const bool plain = first.pre == first.post && last.pre == last.post &&
                     absl::ToUnixSeconds(last.pre) == start + 86399;
  // A leap second, or a time that the zone skipped, can land on the next day.
  if (!plain || ParseDigits(text.substr(8, 2)) != midnight.day()) return;
  if (start < kEarliestTime || start + 86399 > kLatestTime) return;
  PlaceOf(text.data()) = {LoadWord<uint64_t>(text.data()), LoadWord<uint32_t>(text.data() + 7),
                          start};
}

}  // namespace daybook
