#pragma once

#include <string>

#include "mad/ids.hpp"

namespace pmad {

// Enough to name a port, and to tell whether it is still wanted, once its device is gone.
struct PortLabel {
  std::string device;
  uint8_t number = 0;
  Guid guid{};
  std::string location;  // on the bus; empty for a device that is made in software
  bool is_roce = false;
  bool is_virtual_function = false;

  std::string name() const { return fmt::format("{}/{}", device, number); }
  bool operator==(const PortLabel&) const = default;
};

}  // namespace pmad
