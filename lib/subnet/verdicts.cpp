#include "subnet/verdicts.hpp"

#include <set>

#include "model/listed_hosts.hpp"

namespace pmad {

void share_out_verdicts(const Ports& ports, HostVerdicts& verdicts) {
  std::set<std::pair<std::string, std::string>> asked;  // host and port
  for (const auto& [key, findings] : verdicts) {
    const PmadFacts& own = *find_port(ports, key)->pmad;
    asked.emplace(own.host, own.port);
  }
  const std::set<std::string> namesakes = namesakes_among(ports);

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

void keep_rails_once(Ports& ports) {
  const std::set<std::string> namesakes = namesakes_among(ports);
  std::set<std::string> hosts;
  for (Port& port : ports) {
    if (!port.pmad || !port.pmad->judged_until || namesakes.contains(port.pmad->host) ||
        hosts.insert(port.pmad->host).second)
      continue;
    const auto& [totals_id, host, own, judged_until, rails] = *port.pmad;
    port.pmad = std::make_shared<PmadFacts>(PmadFacts{totals_id, host, own, judged_until});
  }
}

}  // namespace pmad
