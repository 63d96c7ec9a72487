// Makes one event of the hosts that restarted together, and marks what such events leave behind.
#pragma once

#include <vector>

#include "assess/layout_history.hpp"
#include "assess/scoped_links.hpp"

namespace pmad {

// The report has its subjects and its events.
void group_restarts(Report& report, const std::vector<LayoutFault>& layout, const ScopedLinks& links,
                    const Timeline& timeline);

}  // namespace pmad
