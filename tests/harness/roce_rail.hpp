// A RoCE port whose interface has mlx5's ethtool and DCB operations. tests/lab/README.md lists the settings.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lab {

// Rail 1 is rxe1 on eth1, at 198.18.1.1. It has MTU 9000 and PFC on priority 3. A bond's members are eth1a
// and eth1b.
class RoceRail {
 public:
  enum class Kind : uint8_t { single, bond };

  explicit RoceRail(int number, Kind kind = Kind::single);
  ~RoceRail();
  RoceRail(const RoceRail&) = delete;
  RoceRail& operator=(const RoceRail&) = delete;

  // Waits until the port has a GID for it.
  void await_address(const std::string& wanted) const;

  const std::string device;
  const std::string interface;
  const std::string address;

 private:
  std::vector<std::string> cabled_;
};

void set_on_interface(std::string_view interface, std::string_view setting, uint64_t value, int priority = 0);
void plug_module(std::string_view interface, std::string_view memory);

}  // namespace lab
