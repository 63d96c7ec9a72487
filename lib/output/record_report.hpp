// The answers of `pmactl explain` and `pmactl route`, as text, as JSON and as a page.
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
// `title` says what was asked about.
void write_explanation_page(const Explanation& explanation, RecordedFabric& fabric, const std::string& title,
                            Zone zone, const TextSink& sink);

// Parts of the text. The first two may hold other people's text.
std::string link_use_text(const Explanation& explanation, const std::optional<LinkUse>& use);
std::string fabric_event_text(const Explanation& explanation, const FabricEvent& event);
std::string explanation_summary(const Explanation& explanation);

std::string route_text(const RouteVerdict& verdict);
// `time` is empty for the live fabric.
Json route_json(const RouteVerdict& verdict, std::optional<WallTime> time);

// "PortRcvErrors +400, far end: SymbolErrorCounter +3", as seen from `side`.
std::string causes_text(const std::vector<Finding>& findings, Side side);

}  // namespace pmad
