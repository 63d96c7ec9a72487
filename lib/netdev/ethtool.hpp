// The kernel's ethtool and DCB requests about one interface. None of them changes anything. Each throws
// std::system_error if a driver that has the operation fails it.
#pragma once

#include <string>
#include <vector>

#include "mad/access_register.hpp"
#include "netdev/interface_facts.hpp"
#include "netdev/netlink.hpp"

namespace pmad {

class Ethtool {
 public:
  explicit Ethtool(std::string interface);

  // Of the statistics it gives those that `is_wanted` accepts.
  InterfaceFacts facts(bool (*is_wanted)(std::string_view));
  FecFacts fec();
  // Such as "no cable". It is empty if the link is up, or if the driver gives no reason.
  std::string_view down_reason();
  // It needs CAP_NET_ADMIN. The result may be short, and is empty if the driver reads no module.
  std::optional<std::vector<uint8_t>> module_memory(ModuleBytes bytes);

 private:
  nlmsghdr* begin(uint8_t command, uint32_t flags = 0);
  Attributes ask(uint8_t command, uint32_t flags, const char* what);
  PauseCounts global_pauses();

  std::string interface_;
  Netlink generic_{NETLINK_GENERIC};
  std::optional<uint16_t> family_;  // Linux has had it since 5.6
};

inline constexpr std::string_view kNoCable = "no cable";

}  // namespace pmad
