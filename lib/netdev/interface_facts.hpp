// What ethtool and DCB say of one network interface. What its driver lacks is empty.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace pmad {

inline constexpr uint8_t kPriorities = 8;

struct FecFacts {
  std::string_view mode;  // that is active, as ethtool prints it
  std::optional<uint64_t> corrected_bits;
  std::optional<uint64_t> uncorrectable_blocks;
};

struct PauseCounts {
  std::optional<uint64_t> received;
  std::optional<uint64_t> sent;
};

struct DcbFacts {
  uint8_t pfc_mask = 0;
  std::array<PauseCounts, kPriorities> pauses;
  bool trusts_dscp = false;
};

// As `ethtool -S` lists them.
using Statistics = std::map<std::string, uint64_t, std::less<>>;

struct InterfaceFacts {
  Statistics statistics;
  FecFacts fec;
  PauseCounts global_pauses;
  std::optional<DcbFacts> dcb;
};

}  // namespace pmad
