#include "mad/link.hpp"

#include <fmt/format.h>

namespace pmad {

std::optional<LinkRate> LinkRate::parse(std::string_view text) {
  // Old kernels leave the name of SDR out.
  if (text.ends_with("X)")) return parse(fmt::format("{} SDR)", text.substr(0, text.size() - 1)));
  for (const uint8_t lanes : std::to_array<uint8_t>({1, 2, 4, 8, 12})) {
    for (size_t speed = 0; speed < kSpeeds.size(); ++speed) {
      const LinkRate rate{lanes, static_cast<Speed>(speed)};
      if (text.ends_with("(" + rate.name() + ")")) return rate;
    }
  }
  return std::nullopt;
}

std::string LinkRate::name() const { return fmt::format("{}X {}", lanes, info_of(speed).name); }

}  // namespace pmad
