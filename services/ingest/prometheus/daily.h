// What the daily readings from Prometheus share.
#pragma once

#include <map>
#include <set>
#include <string>

#include <absl/status/status.h>
#include <absl/strings/str_cat.h>

#include "common/base/calendar.h"
#include "common/base/reporter.h"
#include "daybook/v1/readings.pb.h"

namespace daybook::ingest {

// The days from `since` up to, but not including, `until`.
struct Days {
  Calendar calendar;
  Date since;
  Date until;
};

using ReadingsByDate = std::map<Date, v1::DayReadings>;

// Of a source that gave `some` readings, or `all` that it was asked for.
inline v1::SourceState StateOf(bool some, bool all) {
  if (!some) return v1::SOURCE_STATE_UNAVAILABLE;
  return all ? v1::SOURCE_STATE_OK : v1::SOURCE_STATE_PARTIAL;
}

// Warns of each different fault once, however many requests meet it.
class FaultLog {
 public:
  FaultLog(absl::string_view source, Reporter& reporter) : source_(source), reporter_(reporter) {}

  // `key` names the query in the configuration.
  void Add(absl::string_view key, const absl::Status& fault) {
    if (messages_.emplace(fault.message()).second) {
      reporter_.Warn(absl::StrCat(source_, ": ", key, ": ", fault.message()));
    }
  }
  bool empty() const { return messages_.empty(); }

 private:
  std::string source_;
  Reporter& reporter_;
  std::set<std::string> messages_;
};

}  // namespace daybook::ingest
