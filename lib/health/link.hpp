#pragma once

#include "mad/ids.hpp"
#include "mad/link.hpp"

namespace pmad::health {

// From `down` on, these are PortInfo's numbers.
enum class State : uint8_t { missing, down, init, armed, active };
inline constexpr auto kStateNames =
    std::to_array<std::string_view>({"missing", "down", "init", "armed", "active"});

struct Link {
  State state = State::missing;
  std::optional<LinkRate> rate;
  Lid lid{};  // 0 on RoCE

  bool is_active() const { return state == State::active; }
  bool operator==(const Link&) const = default;
};

// "400 Gb/s (4X NDR)".
inline std::string rate_text(const LinkRate& rate) {
  return fmt::format("{:g} Gb/s ({})", rate.gbps(), rate.name());
}

}  // namespace pmad::health
