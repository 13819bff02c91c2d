#include "services/aggregate/days/waits.h"

#include <algorithm>
#include <utility>

#include "common/base/histogram.h"

namespace daybook::aggregate {
namespace {

// The samples grouped by bucket, which leaves little to sort when a rank is wanted.
class BucketedWaits {
 public:
  explicit BucketedWaits(const std::vector<uint32_t>& seconds) : grouped_(seconds.size()) {
    std::vector<uint16_t> buckets(seconds.size());
    std::transform(seconds.begin(), seconds.end(), buckets.begin(), Histogram::BucketOf);
    ends_.resize(*std::max_element(buckets.begin(), buckets.end()) + 1);
    for (const uint16_t bucket : buckets) ++ends_[bucket];
    uint32_t start = 0;
    for (uint32_t& end : ends_) start += std::exchange(end, start);
    for (size_t i = 0; i < seconds.size(); ++i) grouped_[ends_[buckets[i]]++] = seconds[i];
  }

  // Interpolated at (n - 1) x `percent` / 100, in integers until the one division.
  double Percentile(int64_t percent) {
    const int64_t position = (static_cast<int64_t>(grouped_.size()) - 1) * percent;
    const int64_t below = AtRank(position / 100);
    const int64_t above = AtRank((position + 99) / 100);
    return static_cast<double>(below * 100 + (above - below) * (position % 100)) / 100;
  }

  void WriteBuckets(v1::Waits& waits) const {
    for (uint32_t bucket = 0; bucket < ends_.size(); ++bucket) {
      if (ends_[bucket] == Start(bucket)) continue;
      waits.add_buckets(bucket);
      waits.add_counts(ends_[bucket] - Start(bucket));
    }
  }

 private:
  uint32_t Start(size_t bucket) const { return bucket == 0 ? 0 : ends_[bucket - 1]; }

  int64_t AtRank(int64_t rank) {
    const size_t bucket = std::upper_bound(ends_.begin(), ends_.end(), rank) - ends_.begin();
    const auto first = grouped_.begin();
    std::nth_element(first + Start(bucket), first + rank, first + ends_[bucket]);
    return grouped_[rank];
  }

  std::vector<uint32_t> grouped_;
  std::vector<uint32_t> ends_;
};

}  // namespace

v1::Waits SummariseWaits(const std::vector<uint32_t>& seconds) {
  v1::Waits waits;
  if (seconds.empty()) return waits;
  BucketedWaits bucketed(seconds);
  waits.set_samples(static_cast<int64_t>(seconds.size()));
  waits.set_p50(bucketed.Percentile(50));
  waits.set_p90(bucketed.Percentile(90));
  waits.set_p99(bucketed.Percentile(99));
  bucketed.WriteBuckets(waits);
  return waits;
}

}  // namespace daybook::aggregate
