// What a round's ports say about keys: whose key lies beyond each cable, and why nodes may have been silent.
#pragma once

#include "client/m_keys.hpp"
#include "model/port.hpp"

namespace pmad {

// The cables whose far end has a known port GUID.
Neighbors neighbors_in(const Ports& ports);

// One sentence for each reason why the M_Key may have stopped discovery, with the first such port.
std::vector<std::string> m_key_clues(const Ports& ports, const MKeys& keys);

// Whether several ports answered discovery, and no agent answered PerfMgt.
bool are_all_agents_silent(const Ports& ports);

}  // namespace pmad
