#include "render/traffic_text.hpp"

#include "judge/finding_text.hpp"
#include "model/congestion.hpp"

namespace pmad {

std::vector<std::string> traffic_of(const Report& report, const Port& port) {
  const auto change = change_since(report.previous, port);
  if (!change || port.is_down()) return {};
  return {"sent " + change->rate_text(kXmitData), "received " + change->rate_text(kRcvData)};
}

std::optional<BusiestPort> busiest_port(const Report& report) {
  const Port* busiest = nullptr;
  Change most;
  for (const Port& port : report.snapshot->ports) {
    const auto change = change_since(report.previous, port);
    if (!change || (!port.peer && !port.self.node->is_listed()) ||
        change->per_second(kXmitData) <= most.per_second(kXmitData).value_or(0))
      continue;
    busiest = &port;
    most = *change;
  }
  if (busiest == nullptr) return std::nullopt;
  std::vector<std::string> facts{most.rate_text(kXmitData)};
  if (const auto load = share_sending(*busiest, most)) facts.push_back("load " + percent(*load));
  return BusiestPort{busiest, facts};
}

}  // namespace pmad
