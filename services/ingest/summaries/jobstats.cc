#include "services/ingest/summaries/jobstats.h"

#include <algorithm>

namespace daybook::ingest {
namespace {

double UsualSpacing(absl::Span<const Sample> samples, double otherwise) {
  std::vector<double> gaps;
  for (size_t i = 1; i < samples.size(); ++i) gaps.push_back(samples[i].time - samples[i - 1].time);
  if (gaps.empty()) return otherwise;
  const auto middle = gaps.begin() + static_cast<ptrdiff_t>((gaps.size() - 1) / 2);
  std::nth_element(gaps.begin(), middle, gaps.end());
  return *middle;
}

// The amount so far at `time`. `place` is where the last call, for an earlier time, left off.
double AmountAt(const std::vector<Sample>& amounts, double time, size_t& place) {
  while (place < amounts.size() && amounts[place].time <= time) ++place;
  if (place == 0) return 0;
  if (place == amounts.size()) return amounts.back().value;
  const Sample a = amounts[place - 1];
  const Sample b = amounts[place];
  return a.value + (b.value - a.value) * (time - a.time) / (b.time - a.time);
}

}  // namespace

bool JobstatsTally::Add(absl::Span<const Sample> samples, absl::Span<const Sample> scrapes) {
  if (Within(samples, rules_.counted).empty()) return false;
  double spacing = UsualSpacing(samples, rules_.scrape_interval);
  if (spacing > rules_.longest_gap) spacing = rules_.scrape_interval;
  interval_ = std::max(interval_, spacing);

  Sample before{std::min(rules_.start, samples.front().time - spacing), 0};
  double idle_since = before.time;
  for (const Sample& sample : samples) {
    if (sample.time >= rules_.counted.to) break;
    if (sample.value < 0) continue;
    const double gap = sample.time - before.time;
    const absl::Span<const Sample> absences =
        gap < 1.5 * spacing
            ? absl::Span<const Sample>()
            : Within(scrapes, {before.time + spacing / 2, sample.time - spacing / 2});
    // A short absence of a counter that had no time to expire is a hiccup of the exporter.
    const bool expired =
        before.time - idle_since >= rules_.expiry - 2 * spacing && sample.value != before.value;
    const bool dropped =
        !absences.empty() && (expired || absences.back().time - before.time > rules_.longest_gap);
    const bool restarted = dropped || sample.value < before.value || before.value == 0;
    if (sample.time >= rules_.counted.from) {
      Count({restarted && !absences.empty() ? absences.back().time : before.time, sample.time},
            restarted ? sample.value : sample.value - before.value);
    }
    if (dropped || sample.value != before.value) idle_since = sample.time;
    before = sample;
  }
  return true;
}

void JobstatsTally::Count(TimeSpan period, double amount) {
  if (amount == 0) return;
  total_ += amount;
  changes_.push_back({period.from, amount / period.length()});
  changes_.push_back({period.to, -amount / period.length()});
}

// Servers are scraped at different moments, so the plain sum of their rates would overshoot for
// an instant each time that a job moves from one to the next.
double JobstatsTally::PeakRate() const {
  std::vector<Sample> changes = changes_;
  std::ranges::sort(changes, {}, &Sample::time);
  std::vector<Sample> amounts;
  double rate = 0;
  for (const Sample change : changes) {
    if (amounts.empty()) amounts.push_back({change.time, 0});
    if (const Sample last = amounts.back(); change.time > last.time) {
      amounts.push_back({change.time, last.value + rate * (change.time - last.time)});
    }
    rate += change.value;
  }
  double most = 0;
  size_t behind = 0;
  size_t ahead = 0;
  for (const Sample amount : amounts) {
    most = std::max({most, amount.value - AmountAt(amounts, amount.time - interval_, behind),
                     AmountAt(amounts, amount.time + interval_, ahead) - amount.value});
  }
  return most == 0 ? 0 : most / interval_;
}

}  // namespace daybook::ingest
