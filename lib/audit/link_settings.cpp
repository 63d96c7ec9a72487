#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <string>

#include "audit/rules.hpp"
#include "base/text.hpp"
#include "judge/measures.hpp"

namespace pmad {
namespace {

struct SetLink {
  const Port* port = nullptr;  // the lesser end
  PortSettings near;
  PortSettings far;
};

void compare_ends(Audit& audit, const SetLink& link) {
  const auto add = [&](const std::string& own, const std::string& other) {
    audit.add_on_cable(*link.port, {.kind = "link_settings"_kind,
                                    .severity = Severity::fault,
                                    .detail = fmt::format("has {}, and the other end {}", own, other)});
  };
  if (link.near.mtu != link.far.mtu) add(fmt::format("MTU {}", link.near.mtu), std::to_string(link.far.mtu));
  if (link.near.vls != link.far.vls) add(counted(link.near.vls, "VL"), std::to_string(link.far.vls));
}

void find_small_mtus(Audit& audit, const std::vector<SetLink>& links) {
  std::map<uint16_t, PortList> by_mtu;
  for (const SetLink& link : links) {
    if (link.near.mtu == link.far.mtu) by_mtu[link.near.mtu].push_back(link.port);
  }
  if (by_mtu.empty()) return;
  const auto& [usual, most] =
      *std::ranges::max_element(by_mtu, {}, [](const auto& one) { return one.second.size(); });
  for (const auto& [mtu, ports] : by_mtu) {
    if (mtu >= usual || !are_few(ports.size(), most.size())) continue;
    for (const Port* port : ports)
      audit.add_on_cable(
          *port, {.kind = "small_mtu"_kind, .severity = Severity::warning, .count = mtu, .usual = usual});
  }
}

// A site may drop an SL everywhere on purpose. That is a fault only if paths use it.
void find_dropped_sls(Audit& audit, const PortList& mapped) {
  std::map<uint16_t, PortList> by_sls;
  for (const Port* port : mapped) {
    if (const uint16_t dropped = port->setup->dropped_sls(); dropped != 0) by_sls[dropped].push_back(port);
  }
  for (const auto& [dropped, ports] : by_sls) {
    std::vector<unsigned> sls;
    for (unsigned sl = 0; sl < kServiceLevels; ++sl) {
      if (((dropped >> sl) & 1U) != 0) sls.push_back(sl);
    }
    const std::string name = fmt::format("SL {}", fmt::join(sls, ","));
    const bool is_used = (dropped & (audit.snapshot.sls_in_use | 1U)) != 0;
    const bool is_odd = are_few(ports.size(), mapped.size() - ports.size());
    Finding finding{.kind = "dropped_sl"_kind,
                    .severity = is_used || is_odd ? Severity::fault : Severity::warning,
                    .detail = name};
    if (ports.size() <= kMostToldApart) {
      for (const Port* port : ports) audit.add_on_cable(*port, finding);
      continue;
    }
    finding.count = ports.size();
    finding.subnet = {.hosts = owners_of(ports)};
    audit.add(name, finding, is_odd ? ports : PortList());
  }
}

}  // namespace

void check_link_settings(Audit& audit) {
  const Ports& ports = audit.snapshot.ports;
  const PortList far_ends = far_ends_of(ports);
  std::vector<SetLink> links;
  PortList mapped;
  PortList unread;
  for (size_t index = 0; const Port& port : ports) {
    const Port* far = far_ends[index++];
    if (far == nullptr || !port.discovered || !port.has_cable() || !port.is_active() || !far->is_active())
      continue;
    const bool is_mapped = port.setup && !port.setup->vl_mappings.empty();
    if (is_mapped) mapped.push_back(&port);
    // An adapter, or a port with one VL, need not have such a table.
    if (!port.settings || (!is_mapped && port.self.node->is_switch() && port.settings->vls > 1))
      unread.push_back(&port);
    if (port.settings && far->settings && port.self < far->self)
      links.push_back({&port, *port.settings, *far->settings});
  }
  for (const SetLink& link : links) compare_ends(audit, link);
  find_small_mtus(audit, links);
  find_dropped_sls(audit, mapped);
  audit.add_unread("MTUs and VLs", unread);
}

}  // namespace pmad
