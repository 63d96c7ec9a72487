// OpenSM's PerfMgr, and the totals that it keeps.
#pragma once

#include "harness/fabric.hpp"

namespace lab {

inline SubnetOptions with_perf_manager(std::string_view more_config = "") {
  return {.config =
              fmt::format("perfmgr TRUE\nperfmgr_sweep_time_s 1\nperfmgr_log_errors TRUE\n{}", more_config)};
}

// The sum over all ports. OpenSM logs each step of an error counter's total.
inline uint64_t counted_by_manager(const Subnet& subnet, std::string_view counter = "SymbolErrorCounter") {
  const std::string step = fmt::format("{} : ", counter);
  const std::string log = subnet.log();
  uint64_t sum = 0;
  for (size_t at = log.find(step); at != std::string::npos; at = log.find(step, at + 1))
    sum += std::stoull(log.substr(at + step.size(), 20));
  return sum;
}

}  // namespace lab
