// The ways in which people and firmware write the names of nodes and ports.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace pmad {

// What two spellings of a name have in common: printable, in lower case, and with single spaces.
std::string name_key(std::string_view name);
// The name without its digits, which hosts or adapters of one kind share: "gpu" for gpu017.
std::string name_stem(std::string_view name);

// "leaf1" for "MF0;leaf1:MQM8700/U1", which is how a managed switch describes itself. Other names stay whole.
std::string_view switch_name(std::string_view node_name);
// "mlx5_0" for "gpu017 mlx5_0".
std::string_view adapter_name(std::string_view node_name);
bool is_aggregation_node(std::string_view node_name);

// The port that a label such as "3", "P3", "IB1/3" or "2/1" means on a switch with so many ports. For a
// switch that is not in the fabric, `port_count` is 0.
std::optional<uint8_t> switch_port_number(std::string_view label, unsigned port_count);

// A host's port as a plan gives it: "1", "mlx5_0", "mlx5_0/1" or "ib0".
struct HostPortLabel {
  std::string adapter;
  std::optional<uint8_t> number;

  static HostPortLabel parse(std::string_view label);
};

}  // namespace pmad
