// Puts the faults that a recorder follows into reports.
#pragma once

#include "model/report.hpp"

namespace pmad {

// A host is listed as free to return for this long after its fault has closed.
inline constexpr Millis kReturnWindow = 24h * 7;

// Sets the `life` of a sweep's subjects, and adds the open faults that its window no longer shows.
void add_followed_faults(Report& report, const Timeline& timeline);

// The open faults, and those that closed in kReturnWindow. It needs only the facts' `watched`, `longest_gap`,
// `comments`, `faults` and `coverage`, with the comments applied. Its snapshot has no ports.
Report report_of_faults(const TimelineFacts& facts, WallTime now, Zone zone);

// What a report from this record says about the record itself.
RecordState state_of(const TimelineFacts& facts, WallTime now);

}  // namespace pmad
