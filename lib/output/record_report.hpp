// The answers of `pmactl explain` and `pmactl route`, as text and as JSON.
#pragma once

#include "health/explanation.hpp"
#include "health/route_verdict.hpp"
#include "json/json.hpp"
#include "output/prometheus.hpp"

namespace pmad {

// Every fault, and unless `all` is set only the first notes.
std::string explanation_text(const Explanation& explanation, Zone zone, bool all);
// One object on one line. `job` is empty unless a job was asked about.
void write_explanation_json(const Explanation& explanation, const std::string& job, const TextSink& sink);

std::string route_text(const RouteVerdict& verdict);
// `time` is empty for the live fabric.
Json route_json(const RouteVerdict& verdict, std::optional<WallTime> time);

// "PortRcvErrors +400, far end: SymbolErrorCounter +3", as seen from `side`.
std::string causes_text(const std::vector<Finding>& findings, Side side);

}  // namespace pmad
