#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

namespace pmad {

// How a request reached us.
enum class Ingress : uint8_t { qp1, ud, discovery };
inline constexpr std::array<std::string_view, 3> kIngressNames{"qp1", "ud", "discovery"};

// Why a datagram got no reply.
enum class Drop : uint8_t {
  too_short,
  base_version,
  other_class,
  not_a_request,
  bad_source,
  overloaded,
  no_sample,
  no_route,
  partition_changed,
  send_failed,
};
inline constexpr std::array<std::string_view, 10> kDropNames{
    "too_short",  "base_version", "other_class", "not_a_request",     "bad_source",
    "overloaded", "no_sample",    "no_route",    "partition_changed", "send_failed"};

// Written by one thread and read by any, so counting needs no locked instruction.
class Tally {
 public:
  void add(uint64_t count) { value_.store(read() + count, std::memory_order_relaxed); }
  uint64_t read() const { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<uint64_t> value_ = 0;
};

struct Tallies {
  std::array<Tally, kIngressNames.size()> requests;
  std::array<Tally, kDropNames.size()> drops;
  Tally sets;
  Tally qp_recoveries;

  void count(Ingress ingress) { requests[static_cast<size_t>(ingress)].add(1); }
  void count(Drop reason, uint64_t times = 1) { drops[static_cast<size_t>(reason)].add(times); }
};

}  // namespace pmad
