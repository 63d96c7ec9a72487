#pragma once

#include <string>

#include "history/port_pattern.hpp"

namespace pmad {

// Enough to name a port, and to tell whether it is still wanted, once its device is gone.
struct PortLabel {
  std::string device;
  uint8_t number = 0;
  Guid guid{};
  std::string location;  // on the bus; empty for a device that is made in software
  bool is_roce = false;
  bool is_virtual_function = false;
  std::string model;  // of the adapter

  std::string name() const { return fmt::format("{}/{}", device, number); }
  bool matches(const PortPattern& pattern) const { return pattern.matches(device, number, guid); }
  // A new name does not make it another.
  bool is_same_port(const PortLabel& other) const {
    return guid == other.guid && number == other.number && location == other.location;
  }
  bool operator==(const PortLabel&) const = default;
};

}  // namespace pmad
