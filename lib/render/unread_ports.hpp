// The ports that a round could not read, or could not look beyond.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/report.hpp"

namespace pmad {

// Neighbouring ports of a node that have one reason. It may be other people's text.
struct UnreadPorts {
  PortList ports;
  std::string_view reason;

  // "port 1" or "ports 1,2".
  std::string numbers_text() const;
};

struct UnreadParts {
  std::vector<std::string> outages;  // such as "19 nodes in the outage of leaf1"
  std::vector<UnreadPorts> missing;  // without the nodes of those outages
  std::vector<UnreadPorts> unexplored;
};
UnreadParts unread_parts(const Report& report);

}  // namespace pmad
