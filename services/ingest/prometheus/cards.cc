#include "services/ingest/prometheus/cards.h"

#include <algorithm>
#include <set>
#include <tuple>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

namespace daybook::ingest {
namespace {

// 2^47 and above: DCGM's blank floating-point and 64-bit values.
constexpr double kFirstWideBlank = 140737488355328;

bool IsBlank(double value) {
  return value >= kFirstWideBlank || value == 4294967295 ||
         (value >= 0x7ffffff0 && value <= 0x7ffffff3);
}

struct SliceSample {
  double time = 0;
  // Empty for the whole card.
  absl::string_view slice;
  double value = 0;
  double size = 1;
};

// The 3 of "3g.20gb" or "1c.3g.20gb".
double SizeOfProfile(absl::string_view profile) {
  for (absl::string_view part : absl::StrSplit(profile, '.')) {
    int size = 0;
    if (absl::ConsumeSuffix(&part, "g") && absl::SimpleAtoi(part, &size) && size > 0) return size;
  }
  return 1;
}

// `scrape` is sorted by slice, and has each once.
double CombineSlices(absl::Span<const SliceSample> scrape, CardMetric::Slices rule) {
  if (scrape.front().slice.empty() || rule == CardMetric::Slices::kEachIsTheWhole) {
    return scrape.front().value;
  }
  double sum = 0;
  double weighted = 0;
  double size = 0;
  for (const SliceSample& sample : scrape) {
    sum += sample.value;
    weighted += sample.value * sample.size;
    size += sample.size;
  }
  return rule == CardMetric::Slices::kAddUp ? sum : weighted / size;
}

std::vector<Sample> MergeCard(std::vector<SliceSample>& samples, CardMetric::Slices rule) {
  const auto key = [](const SliceSample& sample) { return std::tie(sample.time, sample.slice); };
  const auto same = [&](const SliceSample& a, const SliceSample& b) { return key(a) == key(b); };
  if (!std::ranges::is_sorted(samples, {}, key)) std::ranges::stable_sort(samples, {}, key);
  samples.erase(std::unique(samples.begin(), samples.end(), same), samples.end());

  std::vector<Sample> merged;
  for (size_t first = 0, last = 0; first < samples.size(); first = last) {
    while (last < samples.size() && samples[last].time == samples[first].time) ++last;
    merged.push_back({samples[first].time, CombineSlices({&samples[first], last - first}, rule)});
  }
  return merged;
}

}  // namespace

CardMetrics::CardMetrics(const DcgmConfig& config)
    : sm_active{"sm_active", config.sm_active, 1, CardMetric::Slices::kAverageBySize},
      utilization{"gpu_util", config.gpu_util, 1, CardMetric::Slices::kAverageBySize},
      memory{"mem_used", config.mem_used, config.max_memory_gb * 1e9, CardMetric::Slices::kAddUp},
      power{"power_watts", config.power_watts, config.max_watts},
      energy{"energy", config.energy, kFirstWideBlank} {}

std::string CardOf(const TimeSeries& series, const DcgmConfig& config) {
  if (const absl::string_view card = series.Label(config.card_label); !card.empty()) {
    return std::string(card);
  }
  const absl::string_view index = series.Label(config.index_label);
  if (index.empty()) return "";
  for (const std::string& label : config.host_labels) {
    if (!series.Label(label).empty()) return absl::StrCat(series.Label(label), "/", index);
  }
  const absl::string_view instance = series.Label("instance");
  return instance.empty() ? "" : absl::StrCat(instance, "/", index);
}

std::vector<Sample> CountCards(const std::vector<TimeSeries>& all, const DcgmConfig& config) {
  std::map<double, std::set<std::string>> cards;
  for (const TimeSeries& series : all) {
    const std::string card = CardOf(series, config);
    for (const Sample sample : series.samples) cards[sample.time].insert(card);
  }
  std::vector<Sample> counts;
  counts.reserve(cards.size());
  for (const auto& [time, names] : cards)
    counts.push_back({time, static_cast<double>(names.size())});
  return counts;
}

std::map<std::string, std::vector<Sample>> MergeByCard(const std::vector<TimeSeries>& all,
                                                       const CardMetric& metric,
                                                       const DcgmConfig& config) {
  std::map<std::string, std::vector<SliceSample>> by_card;
  for (const TimeSeries& series : all) {
    const std::string card = CardOf(series, config);
    if (card.empty()) continue;
    const absl::string_view slice = series.Label(config.slice_label);
    const double size = SizeOfProfile(series.Label(config.profile_label));
    std::vector<SliceSample>& samples = by_card[card];
    for (const Sample sample : series.samples) {
      const double value = sample.value * metric.query.scale;
      if (IsBlank(sample.value) || value < 0 || value > metric.limit) continue;
      samples.push_back({sample.time, slice, value, size});
    }
  }
  std::map<std::string, std::vector<Sample>> merged;
  for (auto& [card, samples] : by_card) {
    if (!samples.empty()) merged[card] = MergeCard(samples, metric.slices);
  }
  return merged;
}

}  // namespace daybook::ingest
