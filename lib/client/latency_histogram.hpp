// Any number of latencies in a fixed size. Each is kept to within 0.4%.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "base/time.hpp"

namespace pmad {

class LatencyHistogram {
 public:
  void add(Duration latency) {
    const auto ticks = static_cast<uint64_t>(std::max(latency, Duration{}).count());
    const auto shift = static_cast<unsigned>(std::bit_width(ticks / (2 * kSteps)));
    ++buckets_[(shift * kSteps) + (ticks >> shift)];
    ++count_;
  }

  uint64_t count() const { return count_; }

  Duration percentile(double percent) const {
    const double rank = std::max(1.0, std::ceil(percent / 100 * static_cast<double>(count_)));
    uint64_t seen = 0;
    for (size_t bucket = 0; bucket < buckets_.size(); ++bucket) {
      seen += buckets_[bucket];
      if (static_cast<double>(seen) >= rank) return middle_of(bucket);
    }
    return {};
  }

 private:
  static constexpr size_t kSteps = 128;  // buckets from one power of two to the next

  static Duration middle_of(size_t bucket) {
    const size_t shift = std::max<size_t>(bucket / kSteps, 1) - 1;
    return Duration(((bucket - (shift * kSteps)) << shift) + ((size_t{1} << shift) / 2));
  }

  std::vector<uint64_t> buckets_ = std::vector<uint64_t>(64 * kSteps);
  uint64_t count_ = 0;
};

}  // namespace pmad
