// A finding as JSON, which is the same for check, in-band verdicts and the sweep.
#pragma once

#include "json/json.hpp"
#include "judge/finding.hpp"

namespace pmad {

// A status is a severity as `check` names it.
inline constexpr auto kStatusNames =
    std::to_array<std::string_view>({"healthy", "warning", "unknown", "unhealthy"});

Json finding_json(const Finding& finding);
// Throws with the reason.
Finding read_finding(const Json& json);

// In seconds; a time counts from the Unix epoch.
Json seconds_json(Millis span);
Json wall_json(WallTime time);
Millis read_seconds(const Json& value, double least, double most);
WallTime read_wall(const Json& value);
double read_gbps(const Json& value);
// An empty text is null.
Json name_or_null(const std::string& name);
std::string read_text(const Json& value);

}  // namespace pmad
