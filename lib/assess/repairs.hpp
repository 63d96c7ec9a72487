// What the repair of a cable means for its findings.
#pragma once

#include <optional>
#include <vector>

#include "model/fault.hpp"

namespace pmad {

// A link that is down for a repair is back within this time.
inline constexpr Millis kRepairTime = 30min;

// Oldest first.
using Repairs = std::vector<Life::Closing>;
Repairs repairs_of(const Faults& faults, const PortRef& near, const std::optional<PortRef>& far);
// The epoch if there was none by that time.
WallTime last_repair(const Repairs& repairs, WallTime time);

// Whether the finding is over, and ended before a repair or as the link came up after it.
bool was_before(const Finding& finding, WallTime repair);
bool follows_new_cable(const Finding& finding, const Repairs& repairs);

// A link that is down, or that went down.
bool is_loss(const Finding& finding);
// Whether the link was lost, and all other findings are of that time.
bool are_only_a_loss(const std::vector<Finding>& findings);

// Unplugging a cable that has an open fault becomes a part of that fault. If the subject does not show that
// fault, the unplugging becomes a note, provided that it ended the fault or that the window shows the fault
// at other ports.
void join_repairs(Subject& subject, const Faults& faults, Period window);
// In a report of the past, sets the subject's `life` from its latest fault.
void add_life(Subject& subject, const Faults& faults);

}  // namespace pmad
