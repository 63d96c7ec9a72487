#include "harness/fabric_counters.hpp"

#include <nlohmann/json.hpp>
#include <sstream>

namespace lab {

// Lines read: GUID 0x1 port 2: [PortXmitData == 3 (12.000B)] [PortRcvData == ...
FabricCounters parse_ibqueryerrors(const std::string& text) {
  FabricCounters fabric;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string word;
    std::string guid;
    unsigned port = 0;
    if (!(words >> word >> guid) || word != "GUID" || !(words >> word >> port)) continue;
    Counters& counters = fabric[{std::stoull(guid, nullptr, 16), port}];
    for (std::string name; words >> name;) {
      if (name.starts_with('[')) words >> word >> counters[name.substr(1)];
    }
  }
  return fabric;
}

FabricCounters parse_sweep(const std::string& json) {
  FabricCounters fabric;
  const auto sweep = nlohmann::json::parse(json);
  for (const auto& port : sweep.at("ports")) {
    fabric[{std::stoull(port.at("node_guid").get<std::string>(), nullptr, 16), port.at("port")}] =
        port.at("counters");
  }
  return fabric;
}

std::vector<std::string> disagreements(const FabricCounters& before, const FabricCounters& swept,
                                       const FabricCounters& after) {
  std::vector<std::string> found;
  if (before.size() != swept.size())
    found.push_back(fmt::format("{} ports, not {}", swept.size(), before.size()));
  for (const auto& [port, counters] : before) {
    const std::string where = fmt::format("{:#x} port {}", port.first, port.second);
    if (!swept.contains(port) || counters.empty()) {
      found.push_back(where + " has no counters");
      continue;
    }
    for (const auto& [name, least] : counters) {
      const uint64_t value = swept.at(port).at(name);
      const uint64_t most = after.at(port).at(name);
      if (value < least || value > most)
        found.push_back(fmt::format("{} {}: {}, not {} to {}", where, name, value, least, most));
    }
  }
  return found;
}

}  // namespace lab
