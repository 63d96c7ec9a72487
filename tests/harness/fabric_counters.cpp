#include "harness/fabric_counters.hpp"

#include <nlohmann/json.hpp>
#include <sstream>

namespace lab {
namespace {

std::pair<uint64_t, unsigned> key_of(const nlohmann::json& port) {
  return {std::stoull(port.at("guid").get<std::string>(), nullptr, 16), port.at("port")};
}

}  // namespace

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

// Lines read: 0x1 "name" LID 2[  ] ==( 4X 2.5 Gbps Active/  LinkUp)==> 0x2 LID 3[  ] "name" ( )
FabricLinks parse_iblinkinfo(const std::string& one_line_each) {
  FabricLinks links;
  std::istringstream lines(one_line_each);
  for (std::string line; std::getline(lines, line);) {
    const size_t open = line.find("==(");
    if (open == std::string::npos) continue;
    const auto port_at = [&](size_t from) {
      return std::stoul(line.substr(line.rfind(' ', line.find('[', from))));
    };
    std::string& link = links[{std::stoull(line, nullptr, 16), port_at(0)}];
    std::string width;
    double lane_gbps = 0;
    std::istringstream(line.substr(open + 3)) >> width >> lane_gbps;
    const size_t close = line.find(")==>") + 4;
    link = line.find("Active/") == std::string::npos
               ? "down"
               : fmt::format("active {} {} to {:#x} port {}", width, lane_gbps,
                             std::stoull(line.substr(close), nullptr, 16), port_at(close));
  }
  return links;
}

FabricLinks parse_sweep_links(const std::string& json) {
  FabricLinks links;
  const auto sweep = nlohmann::json::parse(json);
  for (const auto& port : sweep.at("ports")) {
    const auto& link = port.at("link");
    std::string& text = links[key_of(port)] = link.at("state");
    if (text == "down") continue;
    const std::string width = link.at("width");
    const auto [peer, peer_port] = key_of(port.at("peer"));
    text += fmt::format(" {} {} to {:#x} port {}", width, link.at("gbps").get<double>() / std::stod(width),
                        peer, peer_port);
  }
  return links;
}

FabricCounters parse_sweep_faults(const std::string& json) {
  FabricCounters fabric;
  const auto sweep = nlohmann::json::parse(json);
  for (const auto& finding : sweep.at("findings")) {
    const std::string near =
        fmt::format("{} port {}", finding.at("node").get<std::string>(), finding.at("port").get<int>());
    for (const auto& cause : finding.at("findings")) {
      if (cause.at("severity") != "fault" || cause.at("counter").is_null()) continue;
      fabric[key_of(cause.at("port") == near ? finding : finding.at("peer"))][cause.at("counter")] =
          cause.at("count");
    }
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
