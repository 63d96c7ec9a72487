// Which devices and ports the configuration asks for, out of those that the host has now.
#pragma once

#include <map>
#include <span>

#include "config/settings.hpp"
#include "watch/recorders.hpp"

namespace pmad {

struct DevicePlan {
  uint64_t instance = 0;
  std::string location;           // with a port's GUID and number, it says whose totals these are
  bool guid_is_shared = false;    // with another device of the plan
  std::vector<PortInfo> counted;  // every port that has counters
  std::vector<PortInfo> watched;  // those that have a history
  std::vector<PortInfo> served;   // those of them that get an agent

  // False once it has been removed and added again, or is no longer complete.
  bool is_same_device(const DevicePlan& other) const {
    return instance == other.instance && counted == other.counted;
  }
};

// A port or device that the configuration asks for, and that cannot be served.
struct Shortfall {
  std::string message;
  std::optional<PortId> port_without_files;  // if that is the cause
  uint64_t instance = 0;                     // of that port's device
};

struct HostPlan {
  std::map<std::string, DevicePlan> devices;
  std::vector<PresentPort> present;
  std::vector<PortInfo> left_out;  // by the configuration
  std::vector<Shortfall> shortfalls;
};

HostPlan plan_devices(const Config& config, std::span<const DeviceInfo> devices);

}  // namespace pmad
