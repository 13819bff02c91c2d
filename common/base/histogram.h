// A mergeable histogram of whole seconds, whose percentiles lie within 1% of the exact ones.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace daybook {

// Values below 128 have a bucket each; above, each power of two is cut into 64. Bucket numbers
// are stored, so they never change.
class Histogram {
 public:
  // `value` is not negative.
  static uint32_t BucketOf(int64_t value);

  void Add(int64_t value) { AddToBucket(BucketOf(value), 1); }
  // A bucket that no value has is taken as the last one.
  void AddToBucket(uint32_t bucket, int64_t count);

  int64_t samples() const { return samples_; }
  // Indexed by bucket.
  const std::vector<int64_t>& counts() const { return counts_; }
  // Interpolated at (n - 1) x `share`; none without samples.
  std::optional<double> Percentile(double share) const;

 private:
  double ValueAtRank(int64_t rank) const;

  std::vector<int64_t> counts_;
  int64_t samples_ = 0;
};

}  // namespace daybook
