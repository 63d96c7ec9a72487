// The record's tables of faults and of the last round's coverage.
#pragma once

#include "model/live_timeline.hpp"
#include "store/sqlite.hpp"

namespace pmad {

// Only `watched` and `longest_gap`.
TimelineFacts read_rounds(const Database& database);
// Only the watched time, the comments, the faults and the coverage, which is quick on any
// fabric. Faults that have ended by themselves are left out after a week. Throws SqliteError.
TimelineFacts read_fault_facts(const Database& database);

// Writes those that are open or have closed since the timeline was last stored.
void write_faults(Database& database, const LiveTimeline& timeline);

}  // namespace pmad
