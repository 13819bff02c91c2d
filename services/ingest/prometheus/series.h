// Time series, and what they add up to. Times are Unix seconds.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>
#include <absl/types/span.h>

namespace daybook::ingest {

struct Sample {
  double time = 0;
  double value = 0;
};

struct TimeSeries {
  // Empty if the series has no such label.
  absl::string_view Label(const std::string& name) const;

  std::map<std::string, std::string> labels;
  // Finite, and in ascending time.
  std::vector<Sample> samples;
};

// From `from` up to, but not including, `to`.
struct TimeSpan {
  double length() const { return to - from; }
  // The seconds that lie in both.
  double Overlap(TimeSpan other) const;

  double from = 0;
  double to = 0;
};

// The samples that lie in `period`.
absl::Span<const Sample> Within(absl::Span<const Sample> samples, TimeSpan period);

// The seconds that lie in any of them.
double CoveredLength(std::vector<TimeSpan> periods);

// A rate that held for a while.
struct HeldLevel {
  TimeSpan period;
  double value = 0;
};

// Turns the samples of a period into levels. Only samples inside the period count, since those
// outside describe another day or another job. Each holds until the next, and the first and last
// reach the period's edges, unless that is further than `longest_gap`.
class GaugeReader {
 public:
  GaugeReader(TimeSpan period, double longest_gap) : period_(period), longest_gap_(longest_gap) {}

  // Appends the levels that `samples` complete. They follow those of the call before.
  void Add(absl::Span<const Sample> samples, std::vector<HeldLevel>& levels);
  void Finish(std::vector<HeldLevel>& levels);

 private:
  void HoldUntil(double time, std::vector<HeldLevel>& levels);

  TimeSpan period_;
  double longest_gap_;
  std::optional<Sample> last_;
  double spacing_ = 0;
};

// The same for samples that are all at hand.
std::vector<HeldLevel> GaugeLevels(absl::Span<const Sample> samples, TimeSpan period,
                                   double longest_gap);

struct CounterRules {
  double longest_gap = 0;
  // A faster rise is a bad reading, and leaves a gap.
  double max_rate = 0;
  // After a fall the counter is taken to have passed this value, if it is not zero.
  double wraps_at = 0;
  // The counter never wraps: a fall is a restart from zero, and a rise over a long gap is real.
  bool only_resets = false;
};

// Turns a counter's samples into its rates during a period. Give it the samples up to
// `longest_gap` outside the period too.
class CounterReader {
 public:
  CounterReader(TimeSpan period, CounterRules rules) : period_(period), rules_(rules) {}

  void Add(absl::Span<const Sample> samples, std::vector<HeldLevel>& levels);
  // The seconds of its levels that span a gap.
  double bridged_seconds() const { return bridged_seconds_; }

 private:
  std::optional<double> Rise(Sample before, Sample after) const;

  TimeSpan period_;
  CounterRules rules_;
  std::optional<Sample> last_;
  double bridged_seconds_ = 0;
};

struct Integral {
  void Add(const Integral& other);
  void Add(absl::Span<const HeldLevel> levels);

  // Value times seconds.
  double area = 0;
  double seconds = 0;
  double peak = 0;
};

}  // namespace daybook::ingest
