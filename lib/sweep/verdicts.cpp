#include "sweep/verdicts.hpp"

#include <set>

namespace pmad {

void share_out_verdicts(Ports& ports) {
  std::set<std::pair<std::string, std::string>> asked;  // host and port
  std::set<std::string> namesakes;  // hosts that cannot be told apart, such as "localhost"
  for (const FabricPort& port : ports) {
    if (!port.pmad || !port.pmad->verdict) continue;
    if (!asked.emplace(port.pmad->host, port.pmad->port).second) namesakes.insert(port.pmad->host);
  }

  std::set<std::tuple<std::string, std::string, std::string>> told;
  for (FabricPort& port : ports) {
    if (!port.pmad) continue;
    PmadFacts& own = *port.pmad;
    if (!own.verdict) continue;
    std::erase_if(*own.verdict, [&](const HostFinding& finding) {
      if (finding.port == own.port || namesakes.contains(own.host)) return false;
      return asked.contains({own.host, finding.port}) ||
             !told.emplace(own.host, finding.port, finding.text).second;
    });
  }
}

}  // namespace pmad
