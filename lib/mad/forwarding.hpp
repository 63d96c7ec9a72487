// What subnet management says about routing, apart from the tables themselves.
#pragma once

#include "mad/smp.hpp"

namespace pmad {

// From SwitchInfo. A switch forwards no LID above this, whatever its table holds there.
inline Lid decode_linear_fdb_top(const SmpData& switch_info) { return get<Lid>(switch_info, Field{48, 16}); }

inline Lid decode_manager_lid(const SmpData& port_info) { return get<Lid>(port_info, Field{144, 16}); }
inline uint8_t decode_lmc(const SmpData& port_info) { return get<uint8_t>(port_info, Field{277, 3}); }

}  // namespace pmad
