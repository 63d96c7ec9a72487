// Host lists as Slurm writes them, such as gpu[017-032,040],login1.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pmad {

inline constexpr size_t kMostExpandedHosts = 65536;

// Sorted, with each name once. Only a number that ends a name goes into a range, as Slurm requires.
std::string fold_hosts(std::vector<std::string> names);

// The names in the order of the list, each once. Commas or white space separate entries, and an entry may
// have several ranges, as in rack[1-2]n[01-18]. Throws if the list is malformed or has more than `most`
// names.
std::vector<std::string> expand_hosts(std::string_view list, size_t most = kMostExpandedHosts);

// The host that an adapter belongs to: the first word of its name, as in "gpu017 mlx5_0". Empty if the name
// is one that many hosts share, such as the firmware's default or "localhost".
std::string_view host_of(std::string_view node_name);

// Compares numbers by their value, so that leaf2 comes before leaf10.
bool natural_less(std::string_view a, std::string_view b);

}  // namespace pmad
