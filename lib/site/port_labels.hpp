// The ways in which a cabling plan names ports.
// The port that a label such as "3", "P3", "IB1/3" or "2/1" means on a switch with so many ports. For a
// switch that is not in the fabric, `port_count` is 0.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pmad {

std::optional<uint8_t> switch_port_number(std::string_view label, unsigned port_count);

// A host's port as a plan gives it: "1", "mlx5_0", "mlx5_0/1" or "ib0".
struct HostPortLabel {
  std::string adapter;
  std::optional<uint8_t> number;

  static HostPortLabel parse(std::string_view label);
};

}  // namespace pmad
