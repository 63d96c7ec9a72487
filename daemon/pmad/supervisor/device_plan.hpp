// Which devices and ports the configuration asks for, out of those that the host has now.
#pragma once

#include <map>

#include "config/settings.hpp"

namespace pmad {

struct DevicePlan {
  uint64_t instance = 0;
  bool has_verbs = false;
  std::vector<PortInfo> counted;  // every port that has counters
  std::vector<PortInfo> served;   // those that get an agent

  // False once it has been removed and added again, or is no longer complete.
  bool is_same_device(const DevicePlan& other) const {
    return instance == other.instance && has_verbs == other.has_verbs && counted == other.counted;
  }
};

std::map<std::string, DevicePlan> plan_devices(const Config& config);
// One message for each thing that the configuration asks for in vain.
std::vector<std::string> shortfalls(const Config& config, const std::map<std::string, DevicePlan>& plans);

}  // namespace pmad
