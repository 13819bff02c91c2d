#include "services/ingest/prometheus/gpu_telemetry.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "common/base/status.h"
#include "services/ingest/prometheus/cards.h"
#include "services/ingest/prometheus/turnout.h"

namespace daybook::ingest {
namespace {

using IntegralByCard = std::map<std::string, Integral>;

// Reads the metrics of one day. One whose query fails has no cards.
class GpuDayReader {
 public:
  GpuDayReader(Prometheus& prometheus, const DcgmConfig& config, Instant start, Instant end,
               FaultLog& faults)
      : prometheus_(prometheus),
        config_(config),
        day_{static_cast<double>(start), static_cast<double>(end)},
        faults_(faults) {}

  IntegralByCard Gauge(const CardMetric& metric) {
    std::map<std::string, GaugeReader> readers;
    IntegralByCard cards = Read(metric, 0, GaugeReader(day_, longest_gap()), readers);
    for (auto& [card, integral] : cards) {
      std::vector<HeldLevel> levels;
      readers.at(card).Finish(levels);
      integral.Add(levels);
    }
    return WithData(std::move(cards));
  }

  IntegralByCard Counter(const CardMetric& metric) {
    const CounterRules rules{
        .longest_gap = longest_gap(), .max_rate = config_.max_watts, .only_resets = true};
    std::map<std::string, CounterReader> readers;
    IntegralByCard cards = Read(metric, longest_gap(), CounterReader(day_, rules), readers);
    for (auto& [card, integral] : cards) integral.seconds -= readers.at(card).bridged_seconds();
    return WithData(std::move(cards));
  }

 private:
  static IntegralByCard WithData(IntegralByCard cards) {
    std::erase_if(cards, [](const auto& card) { return card.second.seconds <= 0; });
    return cards;
  }

  double longest_gap() const { return static_cast<double>(prometheus_.config().longest_gap); }

  template <typename Reader>
  IntegralByCard Read(const CardMetric& metric, double margin, const Reader& fresh,
                      std::map<std::string, Reader>& readers) {
    IntegralByCard cards;
    if (metric.query.text.empty()) return cards;
    bool by_card = true;
    const auto take = [&](const std::vector<TimeSeries>& piece) {
      for (const TimeSeries& series : piece) by_card = by_card && !CardOf(series, config_).empty();
      for (const auto& [card, samples] : MergeByCard(piece, metric, config_)) {
        std::vector<HeldLevel> levels;
        readers.try_emplace(card, fresh).first->second.Add(samples, levels);
        cards[card].Add(levels);
      }
    };
    absl::Status status =
        prometheus_.Stream(metric.query.text, static_cast<Instant>(day_.from - margin) - 1,
                           static_cast<Instant>(day_.to + margin), take);
    if (status.ok() && !by_card) status = NotByCard(config_);
    if (status.ok()) return cards;
    faults_.Add(metric.key, status);
    return {};
  }

  Prometheus& prometheus_;
  const DcgmConfig& config_;
  TimeSpan day_;
  FaultLog& faults_;
};

Integral SumOverCards(const IntegralByCard& cards) {
  Integral sum;
  for (const auto& [card, integral] : cards) sum.Add(integral);
  return sum;
}

IntegralByCard BestEnergy(IntegralByCard counted, const IntegralByCard& power) {
  for (const auto& [card, integral] : power) {
    // A counter loses an interval at each end of its samples, and is still the better source.
    if (counted[card].seconds < 0.98 * integral.seconds) counted[card] = integral;
  }
  return counted;
}

std::optional<v1::GpuTelemetry> ReadGpuDay(GpuDayReader& reader, const CardMetrics& metrics,
                                           int64_t day_length) {
  const IntegralByCard activity = reader.Gauge(metrics.sm_active);
  const IntegralByCard memory = reader.Gauge(metrics.memory);
  const IntegralByCard power = reader.Gauge(metrics.power);
  const IntegralByCard energy = BestEnergy(reader.Counter(metrics.energy), power);

  std::set<std::string> cards;
  std::optional<double> least_seconds;
  for (const IntegralByCard* figure : {&activity, &memory, &power, &energy}) {
    if (figure->empty()) continue;
    for (const auto& card : *figure) cards.insert(card.first);
    const double seconds = SumOverCards(*figure).seconds;
    least_seconds = std::min(seconds, least_seconds.value_or(seconds));
  }
  if (!least_seconds) return std::nullopt;

  v1::GpuTelemetry day;
  day.set_gpus(static_cast<int32_t>(cards.size()));
  day.set_coverage(std::min(1.0, *least_seconds / static_cast<double>(day.gpus() * day_length)));
  if (const Integral sum = SumOverCards(activity); !activity.empty()) {
    day.set_sm_active(std::min(1.0, sum.area / sum.seconds));
    day.set_sm_active_gpu_seconds(sum.seconds);
  }
  if (const Integral sum = SumOverCards(power); !power.empty()) {
    day.set_mean_power_watts(sum.area / sum.seconds);
    day.set_power_gpu_seconds(sum.seconds);
  }
  if (!memory.empty()) day.set_memory_high_water_bytes(SumOverCards(memory).peak);
  if (!energy.empty()) day.set_energy_joules(SumOverCards(energy).area);
  return day;
}

// Each metric, and whether `day` has its figure.
std::vector<std::pair<const CardMetric*, bool>> FiguresOf(const v1::GpuTelemetry& day,
                                                          const CardMetrics& metrics) {
  return {{&metrics.sm_active, day.has_sm_active()},
          {&metrics.memory, day.has_memory_high_water_bytes()},
          {&metrics.power, day.has_mean_power_watts()},
          {&metrics.energy, day.has_energy_joules()}};
}

// Adds to a day's count of cards those that reported lately but were silent all that day, which
// lowers its coverage.
class SilentCards {
 public:
  SilentCards(Prometheus& prometheus, const DcgmConfig& config, const Calendar& calendar,
              const CardMetrics& metrics)
      : metrics_(metrics) {
    for (const auto& figure : FiguresOf({}, metrics)) {
      const std::string& query = figure.first->query.text;
      turnouts_.try_emplace(
          figure.first->key, calendar, kSecondsPerHour, prometheus.config().longest_gap,
          [&prometheus, &config, &query](Instant first, Instant last,
                                         int64_t step) -> absl::StatusOr<std::vector<Sample>> {
            ASSIGN_OR_RETURN(const std::vector<TimeSeries> all,
                             prometheus.Evaluate(query, first, last, step));
            return CountCards(all, config);
          });
    }
  }

  // False if it cannot be told how many there are.
  bool AddTo(v1::GpuTelemetry& day, Date date, FaultLog& faults) {
    const double card_days = day.gpus() * day.coverage();
    for (const auto& [metric, present] : FiguresOf(day, metrics_)) {
      // Energy can come from power alone.
      if (!present || (metric == &metrics_.energy && day.has_mean_power_watts())) continue;
      const absl::StatusOr<double> expected = turnouts_.at(metric->key).Expected(date);
      if (!expected.ok()) {
        faults.Add(metric->key, expected.status());
        return false;
      }
      day.set_gpus(std::max(day.gpus(), static_cast<int32_t>(*expected)));
    }
    day.set_coverage(card_days / day.gpus());
    return true;
  }

 private:
  const CardMetrics& metrics_;
  std::map<std::string, Turnout> turnouts_;
};

void NoteMissingFigures(const v1::GpuTelemetry& day, Date date, const CardMetrics& metrics,
                        FaultLog& faults) {
  for (const auto& [metric, present] : FiguresOf(day, metrics)) {
    if (present || metric->query.text.empty()) continue;
    faults.Add(metric->key, Failure("no data for ", FormatDate(date),
                                    "; check sources.dcgm.queries.", metric->key));
  }
}

}  // namespace

absl::Status NotByCard(const DcgmConfig& config) {
  return Failure("a series has no ", config.card_label, " label, nor a host and ",
                 config.index_label,
                 "; give a query with a series for each card, without sum() or avg()");
}

v1::SourceState ReadGpuTelemetry(Prometheus& prometheus, const DcgmConfig& config, const Days& days,
                                 ReadingsByDate& readings, Reporter& reporter) {
  const CardMetrics metrics(config);
  FaultLog faults("GPU telemetry", reporter);
  SilentCards silent_cards(prometheus, config, days.calendar, metrics);
  bool any = false;
  // Newest first: if time runs out, it is the oldest days that go without.
  for (Date date = days.until - 1; date >= days.since; --date) {
    GpuDayReader reader(prometheus, config, days.calendar.Start(date),
                        days.calendar.Start(date + 1), faults);
    std::optional<v1::GpuTelemetry> day = ReadGpuDay(reader, metrics, days.calendar.Length(date));
    if (day && !silent_cards.AddTo(*day, date, faults)) day.reset();
    if (day) *readings[date].mutable_gpu_telemetry() = *day;
    any = any || day.has_value();
    if (date == days.until - 1 && faults.empty()) {
      NoteMissingFigures(day.value_or(v1::GpuTelemetry()), date, metrics, faults);
    }
    if (prometheus.given_up()) break;
    reporter.Progress("GPU telemetry", days.until - date, days.until - days.since);
  }
  return StateOf(any, faults.empty());
}

}  // namespace daybook::ingest
