#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>

#include "audit/rules.hpp"

namespace pmad {

// A model is a device ID and a PSID, since each board has its own firmware.
void check_firmware(Audit& audit) {
  std::map<std::string, std::map<std::string, PortList>> by_model;
  for (const Port& port : audit.snapshot.ports) {
    if (!port.setup || port.setup->firmware.version.empty()) continue;
    const auto& [version, psid] = port.setup->firmware;
    by_model[fmt::format("model {:#06x} {}", port.self.node->device_id, psid)][version].push_back(&port);
  }
  for (const auto& [model, by_version] : by_model) {
    const auto& [usual, most] =
        *std::ranges::max_element(by_version, {}, [](const auto& one) { return one.second.size(); });
    for (const auto& [version, ports] : by_version) {
      if (version == usual) continue;
      audit.add(model, {.kind = "mixed_firmware"_kind,
                        .severity = Severity::note,
                        .count = ports.size(),
                        .usual = most.size(),
                        .detail = fmt::format("{} in place of {}", version, usual),
                        .subnet = SubnetEvidence{.hosts = owners_of(ports)}});
    }
  }
}

}  // namespace pmad
