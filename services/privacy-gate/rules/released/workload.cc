#include "services/privacy-gate/rules/released/workload.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <map>
#include <utility>
#include <vector>

#include <absl/types/span.h>

#include "common/base/packed.h"
#include "services/privacy-gate/figures/sums.h"
#include "services/privacy-gate/rules/people.h"
#include "services/privacy-gate/rules/released/day_figures.h"
#include "services/privacy-gate/rules/released/pooled_waits.h"

namespace daybook::gate {
namespace {

constexpr std::array<int32_t, 6> kEdgesByGpus = {0, 1, 2, 5, 9, 17};
constexpr std::array<int32_t, 7> kEdgesByNodes = {1, 2, 5, 9, 17, 65, 257};

struct ReleasedSizeBin {
  // The lower edge of the last class that it takes in.
  int32_t last = 0;
  // The days' bins of those classes, each with its day.
  std::vector<std::pair<const v1::WorkloadBin*, const v1::Day*>> parts;
};
// By lower edge.
using SizeBins = std::map<int32_t, ReleasedSizeBin>;

void AddBins(const google::protobuf::RepeatedPtrField<v1::WorkloadBin>& of_day, const v1::Day& day,
             SizeBins& bins) {
  for (const v1::WorkloadBin& part : of_day) {
    if (part.jobs() == 0) continue;
    ReleasedSizeBin& bin = bins[part.from()];
    bin.last = part.from();
    bin.parts.emplace_back(&part, &day);
  }
}

bool HasEnoughPeople(const ReleasedSizeBin& bin, const Rules& rules) {
  People people;
  for (const auto& [part, day] : bin.parts) {
    for (const uint64_t person : part->people()) people.Add(day->secret_fingerprint(), person);
    const PackedColumn has_row(part->has_row());
    const auto& rows = day->usage().person();
    for (int row = 0; row < std::min<int64_t>(rows.size(), has_row.size()); ++row) {
      if (has_row[row] != 0) people.Add(day->secret_fingerprint(), rows[row]);
      if (rules.Enough(people.AtLeast())) return true;
    }
  }
  return rules.Enough(people.AtLeast());
}

// A thin bin joins the one above it, and the last one the one below.
void JoinThinBins(const Rules& rules, SizeBins& bins) {
  for (auto bin = bins.begin(); bin != bins.end();) {
    if (HasEnoughPeople(bin->second, rules)) {
      ++bin;
      continue;
    }
    if (bins.size() == 1) return bins.clear();
    if (std::next(bin) == bins.end()) --bin;
    const ReleasedSizeBin& above = std::next(bin)->second;
    bin->second.last = above.last;
    bin->second.parts.insert(bin->second.parts.end(), above.parts.begin(), above.parts.end());
    bins.erase(std::next(bin));
  }
}

double TwoDigits(double value) {
  if (value <= 0) return 0;
  const double step = std::pow(10, std::floor(std::log10(value)) - 1);
  return std::round(value / step) * step;
}

void SetBinFigures(const ReleasedSizeBin& bin, const Rules& rules, v1::BinFigures& figures) {
  using Field = int64_t (v1::WorkloadBin::*)() const;
  const auto sum = [&](Field field) {
    int64_t total = 0;
    for (const auto& [part, day] : bin.parts) total += (part->*field)();
    return total;
  };
  const auto shown = [&](double value) { return rules.differencing() ? TwoDigits(value) : value; };

  figures.set_jobs(sum(&v1::WorkloadBin::jobs));
  figures.set_used_hours(shown(Hours(sum(&v1::WorkloadBin::used_seconds))));
  const int64_t samples = sum(&v1::WorkloadBin::wait_samples);
  if (const auto mean = Ratio(sum(&v1::WorkloadBin::wait_seconds), samples)) {
    figures.set_mean_wait_seconds(shown(*mean));
    figures.set_mean_wait_hours(shown(*mean / kSecondsPerHour));
  }
  const int64_t requested = sum(&v1::WorkloadBin::limited_requested_seconds);
  if (sum(&v1::WorkloadBin::limited_jobs) > 0) figures.set_requested_hours(shown(Hours(requested)));
  if (const auto share = Ratio(sum(&v1::WorkloadBin::limited_used_seconds), requested)) {
    figures.set_request_used_share(shown(*share));
  }
  Histogram waits;
  for (const auto& [part, day] : bin.parts) waits.AddPacked(part->wait_counts());
  // Days of format 1 have no histogram.
  if (samples > 0 && waits.samples() == samples) SetPooled(waits, *figures.mutable_waits());
}

void ReleaseBins(SizeBins& bins, absl::Span<const int32_t> edges, const Rules& rules,
                 google::protobuf::RepeatedPtrField<v1::BinFigures>& table) {
  if (rules.differencing()) JoinThinBins(rules, bins);
  for (const auto& [from, bin] : bins) {
    v1::BinFigures& figures = *table.Add();
    figures.set_from(from);
    const auto* above = std::upper_bound(edges.begin(), edges.end(), bin.last);
    if (above != edges.end()) figures.set_to(*above - 1);
    if (HasEnoughPeople(bin, rules)) SetBinFigures(bin, rules, figures);
  }
}

}  // namespace

v1::WorkloadFigures WorkloadOf(const StoredMonth& month, const Rules& rules) {
  SizeBins by_gpus;
  SizeBins by_nodes;
  SizeBins by_cores;
  bool lacks_cores = false;
  for (const StoredDay& stored : month.days) {
    const v1::Day& day = stored.record;
    if (IsThin(day, rules)) continue;
    AddBins(day.workload_by_gpus(), day, by_gpus);
    AddBins(day.workload_by_nodes(), day, by_nodes);
    AddBins(day.workload_by_cores(), day, by_cores);
    lacks_cores |= day.workload_by_cores().empty() && !day.workload_by_gpus().empty();
  }
  v1::WorkloadFigures figures;
  figures.set_first(FirstDayNumber(month.month));
  ReleaseBins(by_gpus, kEdgesByGpus, rules, *figures.mutable_by_gpus());
  ReleaseBins(by_nodes, kEdgesByNodes, rules, *figures.mutable_by_nodes());
  if (!lacks_cores) ReleaseBins(by_cores, kCoreEdges, rules, *figures.mutable_by_cores());
  return figures;
}

}  // namespace daybook::gate
