// Keeps a window of equal requests in flight and times the replies.
#pragma once

#include "client/latency_histogram.hpp"
#include "client/transport.hpp"

namespace pmad {

struct BenchPlan {
  Mad request{};
  Address to;
  uint32_t window = 1;
  Duration duration{};
  uint64_t max_requests = UINT64_MAX;
  Duration timeout{};
};

struct BenchResult {
  uint64_t sent = 0;
  uint64_t lost = 0;
  uint64_t refused = 0;  // answered with an error status
  Duration elapsed{};
  LatencyHistogram latencies;  // of the good replies

  double rate() const {
    return elapsed > 0s ? static_cast<double>(latencies.count()) / to_seconds(elapsed) : 0;
  }
};

inline constexpr uint32_t kMaxBenchWindow = 512;

BenchResult run_bench(Transport& transport, const BenchPlan& plan);

}  // namespace pmad
