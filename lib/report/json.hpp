#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>

#include "report/port_report.hpp"
#include "report/rates.hpp"

namespace pmad {

using Json = nlohmann::ordered_json;

// ASCII only, so that other people's text cannot act on a terminal; bytes that are not UTF-8 are replaced.
std::string to_text(const Json& json, int indent = -1);

// Keyed by perfquery's names. Absent counters are left out.
Json counters_json(const Readings& readings);
// In wire units a second.
Json rates_json(const Change& change);
// What `pmactl status --json` prints.
Json status_json(const DaemonReport& daemon, Time now);

}  // namespace pmad
