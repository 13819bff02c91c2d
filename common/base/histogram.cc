#include "common/base/histogram.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace daybook {
namespace {

constexpr uint32_t kBucketsPerDoubling = 64;

double MiddleOfBucket(uint32_t bucket) {
  if (bucket < 2 * kBucketsPerDoubling) return bucket;
  const double width = std::ldexp(1.0, static_cast<int>(bucket / kBucketsPerDoubling) - 1);
  return (kBucketsPerDoubling + bucket % kBucketsPerDoubling) * width + (width - 1) / 2;
}

}  // namespace

uint32_t Histogram::BucketOf(int64_t value) {
  const auto bits = static_cast<uint64_t>(value);
  if (bits < 2 * kBucketsPerDoubling) return bits;
  const uint32_t shift = std::bit_width(bits) - 7;
  return shift * kBucketsPerDoubling + (bits >> shift);
}

void Histogram::AddToBucket(uint32_t bucket, int64_t count) {
  bucket = std::min(bucket, BucketOf(std::numeric_limits<int64_t>::max()));
  if (bucket >= counts_.size()) counts_.resize(bucket + 1);
  counts_[bucket] += count;
  samples_ += count;
}

std::optional<double> Histogram::Percentile(double share) const {
  if (samples_ <= 0) return std::nullopt;
  const double position = static_cast<double>(samples_ - 1) * share;
  const auto below = static_cast<int64_t>(position);
  const double low = ValueAtRank(below);
  const double high = ValueAtRank(std::min(below + 1, samples_ - 1));
  return low + (high - low) * (position - static_cast<double>(below));
}

double Histogram::ValueAtRank(int64_t rank) const {
  uint32_t bucket = 0;
  while (bucket + 1 < counts_.size() && (rank -= counts_[bucket]) >= 0) ++bucket;
  return MiddleOfBucket(bucket);
}

}  // namespace daybook
