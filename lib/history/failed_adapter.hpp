#pragma once

#include <string>

#include "base/time.hpp"

namespace pmad {

// A PCI function that should have an RDMA device, and has none.
struct FailedAdapter {
  std::string function;  // its folder under /sys/devices
  std::string address;
  bool has_driver = false;
  Time since;  // when that was first seen
};

}  // namespace pmad
