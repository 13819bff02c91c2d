#include "services/ingest/prometheus/series.h"

#include <algorithm>
#include <utility>

namespace daybook::ingest {

absl::string_view TimeSeries::Label(const std::string& name) const {
  const auto label = labels.find(name);
  return label == labels.end() ? absl::string_view() : label->second;
}

double TimeSpan::Overlap(TimeSpan other) const {
  return std::max(0.0, std::min(to, other.to) - std::max(from, other.from));
}

absl::Span<const Sample> Within(absl::Span<const Sample> samples, TimeSpan period) {
  const Sample* first = std::ranges::lower_bound(samples, period.from, {}, &Sample::time);
  const Sample* last = std::ranges::lower_bound(first, samples.end(), period.to, {}, &Sample::time);
  return absl::MakeConstSpan(first, last);
}

double CoveredLength(std::vector<TimeSpan> periods) {
  std::ranges::sort(periods, {}, &TimeSpan::from);
  std::vector<TimeSpan> joined;
  for (const TimeSpan period : periods) {
    if (!joined.empty() && period.from <= joined.back().to) {
      joined.back().to = std::max(joined.back().to, period.to);
    } else {
      joined.push_back(period);
    }
  }
  double seconds = 0;
  for (const TimeSpan period : joined) seconds += period.length();
  return seconds;
}

void GaugeReader::Add(absl::Span<const Sample> samples, std::vector<HeldLevel>& levels) {
  for (const Sample sample : Within(samples, period_)) {
    if (last_) {
      HoldUntil(sample.time, levels);
    } else if (sample.time > period_.from && sample.time - period_.from <= longest_gap_) {
      levels.push_back({{period_.from, sample.time}, sample.value});
    }
    last_ = sample;
  }
}

void GaugeReader::Finish(std::vector<HeldLevel>& levels) {
  if (last_) HoldUntil(period_.to, levels);
  last_.reset();
}

void GaugeReader::HoldUntil(double time, std::vector<HeldLevel>& levels) {
  if (time - last_->time <= longest_gap_) {
    spacing_ = time - last_->time;
  } else {
    time = last_->time + spacing_;
  }
  levels.push_back({{last_->time, time}, last_->value});
}

std::vector<HeldLevel> GaugeLevels(absl::Span<const Sample> samples, TimeSpan period,
                                   double longest_gap) {
  GaugeReader reader(period, longest_gap);
  std::vector<HeldLevel> levels;
  reader.Add(samples, levels);
  reader.Finish(levels);
  return levels;
}

std::optional<double> CounterReader::Rise(Sample before, Sample after) const {
  if (after.time - before.time > rules_.longest_gap) {
    // Where in a gap the rise came is unknown, so a gap across the period's edge stays one.
    const bool inside = before.time >= period_.from && after.time <= period_.to;
    if (!rules_.only_resets || !inside || after.value < before.value) return std::nullopt;
  }
  if (after.value >= before.value) return after.value - before.value;
  if (rules_.only_resets) return after.value;
  if (rules_.wraps_at >= before.value) return rules_.wraps_at - before.value + after.value;
  return std::nullopt;
}

void CounterReader::Add(absl::Span<const Sample> samples, std::vector<HeldLevel>& levels) {
  for (const Sample sample : samples) {
    const std::optional<Sample> before = std::exchange(last_, sample);
    if (!before) continue;
    const double seconds = sample.time - before->time;
    const TimeSpan part{std::max(before->time, period_.from), std::min(sample.time, period_.to)};
    const std::optional<double> rise = Rise(*before, sample);
    if (part.length() <= 0 || !rise || *rise > rules_.max_rate * seconds) continue;
    levels.push_back({part, *rise / seconds});
    if (seconds > rules_.longest_gap) bridged_seconds_ += seconds;
  }
}

void Integral::Add(const Integral& other) {
  area += other.area;
  seconds += other.seconds;
  peak = std::max(peak, other.peak);
}

void Integral::Add(absl::Span<const HeldLevel> levels) {
  for (const auto& [period, value] : levels)
    Add(Integral{value * period.length(), period.length(), value});
}

}  // namespace daybook::ingest
