// How a port is set up, in the respects in which like ports should agree.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace pmad {

enum class SetupItem : uint8_t { mtu, ipv4_gid, ipv6_gid, gids, pfc, trust, fec, firmware, pcie };

struct SetupItemInfo {
  enum class Peers : uint8_t { none, same_model, any_model };

  SetupItem id;
  std::string_view name;  // in JSON and metrics
  std::string_view words;
  Peers compared_with;
};

inline constexpr auto kSetupItems = std::to_array<SetupItemInfo>({
    {SetupItem::mtu, "mtu", "MTU", SetupItemInfo::Peers::any_model},
    {SetupItem::ipv4_gid, "ipv4_gid", "IPv4 GID index", SetupItemInfo::Peers::any_model},
    {SetupItem::ipv6_gid, "ipv6_gid", "IPv6 GID index", SetupItemInfo::Peers::any_model},
    // A second address is no mistake, so only the two indexes above are compared.
    {SetupItem::gids, "gids", "GIDs", SetupItemInfo::Peers::none},
    {SetupItem::pfc, "pfc", "PFC", SetupItemInfo::Peers::any_model},
    {SetupItem::trust, "trust", "trust", SetupItemInfo::Peers::any_model},
    {SetupItem::fec, "fec", "FEC", SetupItemInfo::Peers::same_model},
    {SetupItem::firmware, "firmware", "firmware", SetupItemInfo::Peers::same_model},
    {SetupItem::pcie, "pcie", "PCIe", SetupItemInfo::Peers::same_model},
});

// The name itself, if it is from a newer pmad.
constexpr std::string_view words_for_item(std::string_view name) {
  const auto* item = std::ranges::find(kSetupItems, name, &SetupItemInfo::name);
  return item == kSetupItems.end() ? name : item->words;
}

// Each value is as it is printed, and empty if it is not available.
struct RailSetup {
  std::array<std::string, kSetupItems.size()> values;

  std::string& operator[](SetupItem item) { return values.at(static_cast<size_t>(item)); }
  const std::string& operator[](SetupItem item) const { return values.at(static_cast<size_t>(item)); }
  bool operator==(const RailSetup&) const = default;
};

struct Rail {
  std::string port;
  std::string model;  // of the adapter
  RailSetup setup;

  bool operator==(const Rail&) const = default;
};

}  // namespace pmad
