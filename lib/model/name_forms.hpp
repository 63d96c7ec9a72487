// The ways in which people and firmware write the names of nodes.
#pragma once

#include <string>
#include <string_view>

namespace pmad {

// Of the name's first word. An address stays whole.
std::string without_domain(std::string name);
// What two spellings of a name have in common: printable, in lower case, and with single spaces.
std::string name_key(std::string_view name);
// The same for each way to write one node's name: also without a domain, and without a switch's model.
std::string node_key(std::string_view node_name);
// The same for "GPU1.example.org mlx5_0" and "gpu1". Empty for a nameless adapter.
std::string host_key(std::string_view node_name);
// The name without its digits, which hosts or adapters of one kind share: "gpu" for gpu017.
std::string name_stem(std::string_view name);

// "leaf1" for "MF0;leaf1:MQM8700/U1", which is how a managed switch describes itself. Other names stay whole.
std::string_view switch_name(std::string_view node_name);
// "mlx5_0" for "gpu017 mlx5_0".
std::string_view adapter_name(std::string_view node_name);

// Whether the name is the firmware's default or the like, which does not tell nodes apart.
bool is_nameless(std::string_view node_name);
bool is_aggregation_node(std::string_view node_name);

}  // namespace pmad
