// A link's width and speed, as PortInfo, verbs and sysfs name them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pmad {

// Slowest first.
enum class Speed : uint8_t { sdr, ddr, qdr, fdr10, fdr, edr, hdr, ndr, xdr };

struct SpeedInfo {
  std::string_view name;
  double lane_gbps;   // nominal, as sysfs and ibstat give it
  double lane_gbaud;  // bits on the wire
};

inline constexpr std::array<SpeedInfo, 9> kSpeeds{{
    {"SDR", 2.5, 2.5},
    {"DDR", 5, 5},
    {"QDR", 10, 10},
    {"FDR10", 10, 10.3125},
    {"FDR", 14, 14.0625},
    {"EDR", 25, 25.78125},
    {"HDR", 50, 53.125},
    {"NDR", 100, 106.25},
    {"XDR", 200, 212.5},
}};

constexpr const SpeedInfo& info_of(Speed speed) { return kSpeeds[static_cast<size_t>(speed)]; }

struct LinkRate {
  uint8_t lanes = 1;
  Speed speed = Speed::sdr;

  // From sysfs: "400 Gb/sec (4X NDR)". Unlike verbs, that knows XDR with any rdma-core.
  static std::optional<LinkRate> parse(std::string_view text);

  constexpr double gbps() const { return lanes * info_of(speed).lane_gbps; }
  // "4X NDR".
  std::string name() const;
  bool operator==(const LinkRate&) const = default;
};

inline constexpr LinkRate kFastestLink{12, Speed::xdr};

}  // namespace pmad
