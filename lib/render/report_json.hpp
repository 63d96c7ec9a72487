// The JSON that a report's outputs share.
#pragma once

#include <fmt/format.h>

#include <string_view>
#include <utility>
#include <vector>

#include "format/prometheus.hpp"
#include "json/fields.hpp"
#include "json/finding_json.hpp"
#include "model/report.hpp"

namespace pmad {

// The one shape of a cable's end. What is not known is null.
Json end_json(const PortRef& end);
Json findings_json(const std::vector<Finding>& findings);
Json node_json(const Node& node);
// The ID of the subject's fault, how it ended, and its ack or downtime. Null if no recorder follows it.
Json life_json(const Subject& subject);
Json comment_json(const Comment& comment);
// The nodes, the links and the hosts.
Json outage_json(const Outage& outage);

// An object that is left open, for lists to follow.
void write_json_head(const Json& head, const TextSink& sink);

// A large fabric has tens of thousands of entries, so they are written one by one. Null entries are left out.
void write_json_list(std::string_view key, const auto& items, const auto& to_json, const TextSink& sink) {
  sink(fmt::format(",\"{}\":[", key));
  for (const char* separator = ""; const auto& item : items) {
    if (const Json entry = to_json(item); !entry.is_null())
      sink(std::exchange(separator, ",") + to_text(entry));
  }
  sink("]");
}

}  // namespace pmad
