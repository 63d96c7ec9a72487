// A small fat tree for ibsim, with the names and GUIDs of a real one.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lab {

inline std::string managed(std::string_view name) { return fmt::format("MF0;{}:MQM8700/U1", name); }
inline std::string gpu(int number) { return fmt::format("gpu{:03} mlx5_0", number); }

// gpu001 to gpu008 are in ports 1 to 8 of leaf1, and so on. Ports 21 and 22 of each leaf lead to two spines.
inline std::string managed_tree(int leaf_count = 4) {
  constexpr uint64_t kFirstAdapter = 0xb859'9f03'00a1'b200;
  constexpr uint64_t kFirstSwitch = 0x0c42'a103'005d'd800;
  const auto line = [](int port, const std::string& to, int its_port) {
    return fmt::format("[{}] \"{}\"[{}] # lid 0 4xHDR\n", port, to, its_port);
  };
  const auto head = [&](uint64_t number, const std::string& name) {
    return fmt::format("\nswitchguid={:#018x}\nSwitch 40 \"{}\"\n", kFirstSwitch + (0x20 * number),
                       managed(name));
  };
  std::string hosts;
  std::string leaves;
  std::vector spines{head(0, "spine1"), head(1, "spine2")};
  for (int leaf = 1; leaf <= leaf_count; ++leaf) {
    const std::string name = fmt::format("leaf{}", leaf);
    leaves += head(leaf + 1, name);
    for (int port = 1; port <= 8; ++port) {
      const int host = (8 * (leaf - 1)) + port;
      hosts += fmt::format("caguid={:#018x}\nHca 1 \"{}\"\n{}\n", kFirstAdapter + (uint64_t{0x10} * host),
                           gpu(host), line(1, managed(name), port));
      leaves += line(port, gpu(host), 1);
    }
    for (int spine = 0; spine < 2; ++spine) {
      leaves += line(21 + spine, managed(fmt::format("spine{}", spine + 1)), leaf);
      spines[spine] += line(leaf, managed(name), 21 + spine);
    }
  }
  return hosts + leaves + spines[0] + spines[1];
}

}  // namespace lab
