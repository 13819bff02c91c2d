#include "site/data/time_axis.h"

#include <algorithm>
#include <map>
#include <optional>

#include <absl/strings/str_cat.h>

#include "site/data/dates.h"

namespace daybook::site {
namespace {

constexpr char kNoRecord[] = "No record";
constexpr int kDaysWithWeeklyTicks = 80;
constexpr int kMonthsWithOwnTicks = 24;

std::string DayTick(Date date, const PagePeriod& period) {
  const auto length = period.last - period.first + 1;
  if (length > kDaysWithWeeklyTicks) return date.day() == 1 ? DateText(date, "%b") : "";
  return length <= 10 || (date - period.first) % 7 == 0 ? DateText(date, "%e %b") : "";
}

std::string MonthTick(absl::CivilMonth month, absl::CivilMonth first, absl::CivilMonth last) {
  if (first.year() == last.year()) return DateText(Date(month), "%b");
  if (last - first < kMonthsWithOwnTicks) return DateText(Date(month), "%b ’%y");
  return month.month() == 1 ? absl::StrCat(month.year()) : "";
}

}  // namespace

TimeAxis TimeAxis::Days(const Published& data, const PagePeriod& period) {
  TimeAxis line;
  for (Date date = period.first; date <= period.last; ++date) {
    line.ids_.push_back(FormatDate(date));
    line.rows_.push_back(data.Day(date));
    line.labels_.push_back(DateText(date, "%a %e %b %Y"));
    line.ticks_.push_back(DayTick(date, period));
    line.marks_.emplace_back(line.rows_.back().present() ? "" : kNoRecord);
  }
  return line;
}

TimeAxis TimeAxis::Months(const Published& data, Date first, Date last) {
  TimeAxis line;
  line.monthly_ = true;
  for (absl::CivilMonth month(first); month <= absl::CivilMonth(last); ++month) {
    const std::string& id = line.ids_.emplace_back(absl::FormatCivilTime(month));
    const double days = line.rows_.emplace_back(data.Rollup(id)).Number("days").value_or(0);
    const int length = LastDayOf(month).day();
    const bool partial = days > 0 && days < length;
    line.labels_.push_back(InWords(id));
    if (partial) absl::StrAppend(&line.labels_.back(), " (", days, " of ", length, " days)");
    line.ticks_.push_back(MonthTick(month, absl::CivilMonth(first), absl::CivilMonth(last)));
    line.marks_.emplace_back(partial ? "Part of a month" : days == 0 ? kNoRecord : "");
  }
  return line;
}

TimeAxis TimeAxis::Steps(const Published& data, const PagePeriod& period) {
  const bool several = absl::CivilMonth(period.last) - absl::CivilMonth(period.first) >= 3;
  return several ? Months(data, period.first, period.last) : Days(data, period);
}

TimeAxis TimeAxis::History(const Published& data, const PagePeriod& period, int count) {
  const Date first(absl::CivilMonth(period.last) - (count - 1));
  return Months(data, std::max(data.first_day(), first), period.last);
}

Json TimeAxis::Latest() const {
  const auto latest = std::ranges::find_if(rows_.rbegin(), rows_.rend(), &Json::present);
  return latest == rows_.rend() ? Json() : *latest;
}

TimeAxis TimeAxis::Over(const Json& list, absl::string_view key) const {
  std::map<std::string, Json> items;
  for (const Json& item : list.Items()) items[item.Text(key)] = item;
  TimeAxis line = *this;
  line.rows_.clear();
  for (const std::string& id : ids_) line.rows_.push_back(items[id]);
  return line;
}

std::vector<page::Value> TimeAxis::Values(absl::string_view path) const {
  return Values([path](const Json& row) { return row.Number(path); });
}

std::vector<page::Value> TimeAxis::Values(
    const std::function<page::Value(const Json&)>& value) const {
  std::vector<page::Value> values;
  values.reserve(rows_.size());
  for (const Json& row : rows_) values.push_back(row.present() ? value(row) : std::nullopt);
  return values;
}

TimeAxis TimeAxis::Marked(const std::string& mark,
                          const std::function<bool(const Json&)>& holds) const {
  TimeAxis line = *this;
  for (size_t i = 0; i < rows_.size(); ++i) {
    if (rows_[i].present() && holds(rows_[i])) line.marks_[i] = mark;
  }
  return line;
}

TimeAxis TimeAxis::MarkedUnsettled(const Published& data) const {
  return Marked("Not settled yet", [&data](const Json& row) {
    const std::optional<Date> date = ParseDate(row.Text("date"));
    return !data.IsSettled(row, date ? *date : PagePeriod::Named(row.Text("period"), 1).end);
  });
}

page::Chart TimeAxis::Plot(page::Chart chart) const {
  chart.x_title = monthly_ ? "Month" : "Day";
  chart.labels = labels_;
  chart.ticks = ticks_;
  chart.marks = marks_;
  return chart;
}

}  // namespace daybook::site
