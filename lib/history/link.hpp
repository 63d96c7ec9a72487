#pragma once

#include "mad/ids.hpp"
#include "mad/link.hpp"

namespace pmad {

// From `down` on, these are PortInfo's numbers.
enum class LinkState : uint8_t { missing, down, init, armed, active };
inline constexpr auto kLinkStateNames =
    std::to_array<std::string_view>({"missing", "down", "init", "armed", "active"});

struct Link {
  LinkState state = LinkState::missing;
  std::optional<LinkRate> rate;
  Lid lid{};  // 0 on RoCE

  bool is_active() const { return state == LinkState::active; }
  bool operator==(const Link&) const = default;
};

// "400 Gb/s (4X NDR)".
inline std::string rate_text(const LinkRate& rate) {
  return fmt::format("{:g} Gb/s ({})", rate.gbps(), rate.name());
}

}  // namespace pmad
