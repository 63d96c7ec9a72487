#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "audit/rules.hpp"
#include "judge/measures.hpp"
#include "model/name_forms.hpp"

namespace pmad {
namespace {

using PKeys = std::vector<uint16_t>;

uint16_t partition_of(uint16_t pkey) { return pkey & ~kFullMember; }
bool has_pkey(const PKeys& pkeys, uint16_t pkey) { return std::ranges::count(pkeys, pkey) > 0; }
bool is_member(const PKeys& pkeys, uint16_t pkey) {
  return has_pkey(pkeys, pkey | kFullMember) || has_pkey(pkeys, partition_of(pkey));
}
std::string pkeys_text(const PKeys& pkeys) {
  return pkeys.empty() ? "none" : fmt::format("{:#06x}", fmt::join(pkeys, " "));
}

// Two limited members cannot talk, so a switch port that is limited stops what its full host could receive.
std::string disagreement(const PKeys& of_host, const PKeys& of_switch) {
  PKeys lacking;
  PKeys spare;
  std::ranges::copy_if(of_host, std::back_inserter(lacking), [&](uint16_t pkey) {
    return (pkey & kFullMember) != 0 ? !has_pkey(of_switch, pkey) : !is_member(of_switch, pkey);
  });
  std::ranges::copy_if(of_switch, std::back_inserter(spare),
                       [&](uint16_t pkey) { return !is_member(of_host, pkey); });
  if (!lacking.empty())
    return fmt::format("has P_Key {}, which its switch port enforces and lacks", pkeys_text(lacking));
  return spare.empty() ? ""
                       : fmt::format("lacks P_Key {}, which its switch port enforces", pkeys_text(spare));
}

class PartitionRules {
 public:
  explicit PartitionRules(Audit& audit) : audit_(audit) {
    for (const Port& port : audit.snapshot.ports) {
      if (is_of_a_live_host(port)) (has_pkeys(port) ? hosts_ : unread_).push_back(&port);
    }
  }

  void run() {
    const bool are_all_read = unread_.empty();
    for (const Port* host : hosts_) compare_with_switch(*host);
    if (are_all_read) find_isolated();
    find_odd_ones();
    audit_.add_unread("P_Keys", unread_);
  }

 private:
  static bool has_pkeys(const Port& port) { return port.setup && port.setup->has_pkeys; }

  // Ports with the same words share a finding if they are many.
  void add_all(const std::map<std::string, PortList>& by_detail, FindingKind kind, Severity severity) {
    for (const auto& [detail, ports] : by_detail) {
      Finding finding{.kind = kind, .severity = severity, .detail = detail};
      told_.insert(ports.begin(), ports.end());
      if (ports.size() <= kMostToldApart) {
        for (const Port* port : ports) audit_.add_on_cable(*port, finding);
        continue;
      }
      finding.count = ports.size();
      finding.subnet = {.hosts = owners_of(ports)};
      audit_.add("P_Keys " + pkeys_text(ports.front()->setup->pkeys), finding, ports);
    }
  }

  void compare_with_switch(const Port& host) {
    const Port* far = far_end_of(audit_.snapshot.ports, host);
    if (far == nullptr || !far->self.node->is_switch() || (far->settings && !far->settings->enforces_pkeys))
      return;
    if (!has_pkeys(*far)) return unread_.push_back(far);
    if (std::string detail = disagreement(host.setup->pkeys, far->setup->pkeys); !detail.empty()) {
      audit_.add_on_cable(
          host, {.kind = "pkeys_differ"_kind, .severity = Severity::fault, .detail = std::move(detail)});
      told_.insert(&host);
    }
  }

  // A subnet manager makes its own port a full member of the default partition. That port does not count as
  // one that a host can talk to.
  void find_isolated() {
    std::map<uint16_t, std::set<std::string>> members;  // two are enough
    std::set<std::string> hosts;
    for (const Port* port : hosts_) {
      const std::string host = owners_of({port});
      if (!port->manager && hosts.size() < 2) hosts.insert(host);
      for (const uint16_t pkey : port->setup->pkeys) {
        if (members[pkey].size() < 2 && !(port->manager && pkey == (kDefaultPKey | kFullMember)))
          members[pkey].insert(host);
      }
    }
    std::map<std::string, PortList> isolated;
    for (const Port* port : hosts_) {
      const PKeys& pkeys = port->setup->pkeys;
      const auto has_another = [&, host = owners_of({port})](uint16_t pkey) {
        return members[pkey].size() > members[pkey].count(host);
      };
      const auto has_partner = [&](uint16_t pkey) {
        return has_another(pkey | kFullMember) ||
               ((pkey & kFullMember) != 0 && has_another(partition_of(pkey)));
      };
      if (hosts.size() < 2 || port->manager || std::ranges::any_of(pkeys, has_partner)) continue;
      const bool is_limited = !pkeys.empty() && pkeys.back() < kFullMember;
      isolated[(is_limited ? "is only a limited member, with P_Key " : "has P_Key ") + pkeys_text(pkeys)]
          .push_back(port);
    }
    add_all(isolated, "isolated"_kind, Severity::fault);
  }

  // Hosts are alike if their names differ in digits alone, and each of their rails is compared apart.
  void find_odd_ones() {
    std::map<std::string, std::map<PKeys, PortList>> by_likeness;
    for (const Port* port : hosts_) {
      const std::string& name = port->self.node->name;
      if (!port->manager && !is_nameless(name))
        by_likeness[fmt::format("{} {} {}", name_stem(host_of(name)), adapter_name(name), port->self.port)]
                   [port->setup->pkeys]
                       .push_back(port);
    }
    std::map<std::string, PortList> odd;
    for (const auto& [likeness, by_pkeys] : by_likeness) {
      const auto& [usual, most] =
          *std::ranges::max_element(by_pkeys, {}, [](const auto& one) { return one.second.size(); });
      size_t others = 0;
      for (const auto& [pkeys, ports] : by_pkeys) others += pkeys != usual ? ports.size() : 0;
      for (const auto& [pkeys, ports] : by_pkeys) {
        if (pkeys == usual || !are_few(others, most.size())) continue;
        std::ranges::copy_if(ports,
                             std::back_inserter(odd[fmt::format("has P_Key {}, and most like hosts have {}",
                                                                pkeys_text(pkeys), pkeys_text(usual))]),
                             [&](const Port* port) { return !told_.contains(port); });
      }
    }
    add_all(odd, "odd_pkeys"_kind, Severity::warning);
  }

  Audit& audit_;
  PortList hosts_;
  PortList unread_;
  std::set<const Port*> told_;
};

}  // namespace

void check_partitions(Audit& audit) { PartitionRules(audit).run(); }

}  // namespace pmad
