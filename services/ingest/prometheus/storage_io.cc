#include "services/ingest/prometheus/storage_io.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include <absl/strings/match.h>

#include "common/base/status.h"
#include "services/ingest/prometheus/promql.h"
#include "services/ingest/prometheus/turnout.h"

namespace daybook::ingest {
namespace {

constexpr int kDaysPerQuery = 7;
// 100 TB/s. No file system is near it, and a day of it still fits 64 bits.
constexpr double kFastestTransfer = 1e14;
// A server's reboot lowers coverage, but is not worth a warning.
constexpr double kShortfallBorne = 0.005;

std::vector<HeldLevel> SumOverSeries(const std::vector<TimeSeries>& all, int64_t step) {
  std::map<double, double> sums;
  for (const TimeSeries& series : all) {
    for (const Sample sample : series.samples) {
      if (sample.value >= 0) sums[sample.time] += sample.value;
    }
  }
  std::vector<HeldLevel> levels;
  for (const auto& [time, sum] : sums) {
    if (sum <= kFastestTransfer) levels.push_back({{time - static_cast<double>(step), time}, sum});
  }
  return levels;
}

// Reads the days of one query.
class TransferReader {
 public:
  TransferReader(Prometheus& prometheus, absl::string_view key, const std::string& query,
                 const Days& days, FaultLog& faults)
      : prometheus_(prometheus), key_(key), query_(query), days_(days), faults_(faults) {
    for (const std::string& selector : SelectorsOf(query)) {
      turnouts_.push_back(TurnoutOfServers(prometheus, days.calendar, selector));
    }
  }

  std::map<Date, v1::Transfer> Read() && {
    if (query_.empty()) return {};
    if (const absl::Status status = CheckGivesRate(query_); !status.ok()) {
      faults_.Add(key_, status);
      return {};
    }
    bool failed = false;
    // Newest first: if time runs out, it is the oldest days that go without.
    for (Date until = days_.until; until > days_.since; until -= kDaysPerQuery) {
      const absl::Status status = ReadDays(std::max(days_.since, until - kDaysPerQuery), until);
      if (!status.ok()) faults_.Add(key_, status);
      failed = failed || !status.ok();
    }
    if (!failed && !transfers_.contains(days_.until - 1)) {
      faults_.Add(key_, Failure("no data for ", FormatDate(days_.until - 1),
                                "; check sources.prometheus.queries.", key_));
    }
    return std::move(transfers_);
  }

 private:
  absl::Status ReadDays(Date since, Date until) {
    // Steps lie on one grid whatever the window, so that a day's figure is the same in every run.
    const int64_t step = prometheus_.config().step;
    const Instant first = (days_.calendar.Start(since) / step + 1) * step;
    const Instant last = (days_.calendar.Start(until) + step - 1) / step * step;
    ASSIGN_OR_RETURN(const std::vector<TimeSeries> all,
                     prometheus_.Evaluate(query_, first, last, step));
    const std::vector<HeldLevel> levels = SumOverSeries(all, step);
    for (Date date = until - 1; date >= since; --date) RETURN_IF_ERROR(AddDay(date, levels));
    return absl::OkStatus();
  }

  absl::Status AddDay(Date date, const std::vector<HeldLevel>& levels) {
    const TimeSpan day{static_cast<double>(days_.calendar.Start(date)),
                       static_cast<double>(days_.calendar.Start(date + 1))};
    double bytes = 0;
    double seconds = 0;
    for (const HeldLevel& level : levels) {
      const double overlap = day.Overlap(level.period);
      bytes += level.value * overlap;
      seconds += overlap;
    }
    if (seconds == 0) return absl::OkStatus();
    const double share_of_time = std::min(1.0, seconds / day.length());
    double coverage = share_of_time;
    for (Turnout& turnout : turnouts_) {
      ASSIGN_OR_RETURN(const double share, turnout.Share(date));
      coverage = std::min(coverage, share);
    }
    transfers_[date].set_bytes(std::llround(bytes));
    transfers_[date].set_coverage(coverage);
    if (date == days_.until - 1 && coverage < share_of_time - kShortfallBorne) {
      faults_.Add(key_, Failure("fewer servers than usual reported on ", FormatDate(date),
                                ", which lowers its coverage; check their exporters"));
    }
    return absl::OkStatus();
  }

  Prometheus& prometheus_;
  absl::string_view key_;
  const std::string& query_;
  const Days& days_;
  FaultLog& faults_;
  std::vector<Turnout> turnouts_;
  std::map<Date, v1::Transfer> transfers_;
};

}  // namespace

absl::Status CheckGivesRate(absl::string_view query) {
  // MetricsQL's rate() needs no range, and recording rules have "rate" in their names.
  if (absl::StrContains(query, '[') || absl::StrContains(query, "rate")) return absl::OkStatus();
  for (const std::string& selector : SelectorsOf(query)) {
    const std::string name = selector.substr(0, selector.find('{'));
    for (const char* ending : {"_total", "_nread", "_nwritten"}) {
      if (!absl::EndsWith(name, ending)) continue;
      return Failure(name, " is a counter, and the query must give bytes a second; ",
                     "put it in rate(...[5m])");
    }
  }
  return absl::OkStatus();
}

bool ReadsStorageIo(const PrometheusConfig& config) {
  return config.enabled &&
         !(config.storage_read_bytes.empty() && config.storage_write_bytes.empty());
}

v1::SourceState ReadStorageIo(Prometheus& prometheus, const Days& days, ReadingsByDate& readings,
                              Reporter& reporter) {
  const PrometheusConfig& config = prometheus.config();
  FaultLog faults("storage I/O", reporter);
  const std::map<Date, v1::Transfer> read =
      TransferReader(prometheus, "storage_read_bytes", config.storage_read_bytes, days, faults)
          .Read();
  const std::map<Date, v1::Transfer> written =
      TransferReader(prometheus, "storage_write_bytes", config.storage_write_bytes, days, faults)
          .Read();
  for (const auto& [date, transfer] : read) *readings[date].mutable_read() = transfer;
  for (const auto& [date, transfer] : written) *readings[date].mutable_written() = transfer;
  return StateOf(!read.empty() || !written.empty(), faults.empty());
}

}  // namespace daybook::ingest
