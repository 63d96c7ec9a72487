#include "subnet/verdicts.hpp"

#include <set>

namespace pmad {

void share_out_verdicts(const Ports& ports, HostVerdicts& verdicts) {
  std::set<std::pair<std::string, std::string>> asked;  // host and port
  std::set<std::string> namesakes;  // hosts that cannot be told apart, such as "localhost"
  for (const auto& [key, findings] : verdicts) {
    const PmadFacts& own = *find_port(ports, key)->pmad;
    if (!asked.emplace(own.host, own.port).second) namesakes.insert(own.host);
  }

  std::set<std::tuple<std::string, std::string, FindingKind, std::string>> told;
  for (auto& [key, findings] : verdicts) {
    const PmadFacts& own = *find_port(ports, key)->pmad;
    std::erase_if(findings, [&](const Finding& finding) {
      if (finding.port == own.port) return false;
      if (finding.severity == Severity::note) return true;
      return !namesakes.contains(own.host) &&
             (asked.contains({own.host, finding.port}) ||
              !told.emplace(own.host, finding.port, finding.kind, finding.counter).second);
    });
    for (Finding& finding : findings) {
      if (finding.port == own.port) finding.port.clear();
    }
  }
}

}  // namespace pmad
