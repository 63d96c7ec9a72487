#include "mad/subnet_setup.hpp"

#include <algorithm>

namespace pmad {
namespace {

constexpr Field kIsSm{190, 1};
constexpr Field kNeighborMtu{288, 4};
constexpr Field kOperationalVls{344, 4};
constexpr Field kEnforcementBothWays{348, 2};
constexpr Field kEnforcementCap{112, 16};
constexpr Field kManagerPriority{160, 4};
constexpr Field kManagerState{164, 4};

}  // namespace

PortSettings decode_port_settings(const SmpData& port_info) {
  constexpr auto kMtus = std::to_array<uint16_t>({0, 256, 512, 1024, 2048, 4096});
  constexpr auto kVls = std::to_array<uint8_t>({0, 1, 2, 4, 8, 15});
  const auto known = [&](const auto& values, Field field) {
    return values.at(get(port_info, field) < values.size() ? get(port_info, field) : 0);
  };
  return {known(kMtus, kNeighborMtu), known(kVls, kOperationalVls),
          get(port_info, kEnforcementBothWays) != 0};
}

bool runs_manager(const SmpData& port_info) { return get<bool>(port_info, kIsSm); }

ManagerInfo decode_manager_info(const SmpData& sm_info) {
  const auto state = get<uint8_t>(sm_info, kManagerState);
  return {
      state <= raw(ManagerInfo::State::master) ? ManagerInfo::State{state} : ManagerInfo::State::not_active,
      get<uint8_t>(sm_info, kManagerPriority)};
}

uint16_t decode_enforcement_cap(const SmpData& switch_info) {
  return get<uint16_t>(switch_info, kEnforcementCap);
}

void add_pkeys(const SmpData& block, size_t slots, std::vector<uint16_t>& pkeys) {
  for (size_t slot = 0; slot < std::min(slots, kPKeysPerBlock); ++slot) {
    const auto pkey = get<uint16_t>(block, Field{0, 16}.nth(slot));
    if ((pkey & ~kFullMember) != 0) pkeys.push_back(pkey);
  }
}

VlsBySl decode_sl_to_vl(const SmpData& table) { return get(table, Field{0, 64}); }

}  // namespace pmad
