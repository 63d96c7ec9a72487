// The leaves that had fewer uplinks than usual when a job began.
#pragma once

#include <vector>

#include "assess/scoped_links.hpp"

namespace pmad {

// One event for all leaves that were alike. An uplink that is lost during the job is a fault instead.
std::vector<FabricEvent> uplink_shortages(const Timeline& timeline, const ScopedLinks& links, Period job);

}  // namespace pmad
