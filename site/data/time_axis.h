// The days or months along a chart's axis. None is skipped, so what is not published is a gap, and
// is marked as one.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "site/data/published.h"
#include "site/page/document.h"

namespace daybook::site {

class TimeAxis {
 public:
  static TimeAxis Days(const Published& data, const PagePeriod& period);
  static TimeAxis Months(const Published& data, Date first, Date last);
  // The months of a period that has several; otherwise the days.
  static TimeAxis Steps(const Published& data, const PagePeriod& period);
  // Up to `count` months, ending with the period's last.
  static TimeAxis History(const Published& data, const PagePeriod& period, int count);

  // "day" or "month".
  const char* unit() const { return monthly_ ? "month" : "day"; }
  bool monthly() const { return monthly_; }
  // The published dates or months, and the day or rollup of each.
  const std::vector<std::string>& ids() const { return ids_; }
  const std::vector<Json>& rows() const { return rows_; }
  // The last row that is published; missing if none is.
  Json Latest() const;

  // The same axis over the items of another list, which give their date or month in `key`.
  TimeAxis Over(const Json& list, absl::string_view key) const;

  std::vector<page::Value> Values(absl::string_view path) const;
  // `value` and `holds` are asked only about rows that are published.
  std::vector<page::Value> Values(const std::function<page::Value(const Json&)>& value) const;
  TimeAxis Marked(const std::string& mark, const std::function<bool(const Json&)>& holds) const;
  // The same for the days or months whose figures may still change.
  TimeAxis MarkedUnsettled(const Published& data) const;

  // Gives the chart this axis, with its marks.
  page::Chart Plot(page::Chart chart) const;

 private:
  bool monthly_ = false;
  std::vector<std::string> ids_;
  std::vector<Json> rows_;
  std::vector<std::string> labels_;
  std::vector<std::string> ticks_;
  std::vector<std::string> marks_;
};

}  // namespace daybook::site
