// What shows that a cable's fault is over.
#pragma once

#include <array>
#include <optional>

#include "model/timeline.hpp"

namespace pmad {

// Whether it says that a cable is bad, and not only that it was hot, miswired or left in Init.
bool is_damage(const Finding& finding);
// Whether the fault stays open when this finding has ended.
bool needs_evidence(const Finding& finding, const Fault& fault);
// Whether a count began as the link went down, or while it was.
bool is_counted_in(const Finding& count, const Finding& down);

// Keeps the serial and part numbers that the cable had when it failed.
void note_modules(Fault& fault, const Timeline& timeline);
// What somebody has done to the fault's cable by the last round, if anything.
std::optional<Life::End> repair_seen(const Fault& fault, const Timeline& timeline);
// Where a recabled fault's cable may be now, in the order of its old ends. Empty unless it made errors or
// flapped.
std::optional<std::array<PortRef, 2>> new_ends_of(const Fault& fault, const Timeline& timeline);

// Adds the last round's traffic, and returns whether the cable has now carried enough without a fault.
bool count_clean_traffic(Fault& fault, const Timeline& timeline);

}  // namespace pmad
