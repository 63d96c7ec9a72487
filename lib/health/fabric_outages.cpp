#include "health/fabric_outages.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "topology/host_ranges.hpp"
#include "topology/name_forms.hpp"
#include "topology/node_index.hpp"

namespace pmad {
namespace {

// What discovery found at the near end of a lost cable. The order is that of Outage::links.
enum class NearEnd : uint8_t { down, silent, occupied, absent };

// A cable to a port that discovery did not reach, which is the second end.
struct LostCable {
  std::array<CableEnd, 2> ends;
  NearEnd near = NearEnd::absent;
  bool is_planned = false;
  bool is_explained = false;
};

// Adapters without a host's name stand for themselves.
std::string host_or_guid(const Node& node) {
  return is_nameless(node.name) ? to_string(node.guid) : std::string(host_of(node.name));
}

class OutageSearch {
 public:
  OutageSearch(const Ports& ports, const MatchedPlan* plan) : ports_(ports), plan_(plan) {}

  void expect(const CableEnd& a, const CableEnd& b, bool is_planned) {
    const FabricPort* near = reached(a);
    const FabricPort* far = reached(b);
    if (near != nullptr && far != nullptr) return;
    if (far != nullptr || (near == nullptr && b.node->is_switch && !a.node->is_switch))
      return expect(b, a, is_planned);
    if (is_aggregation_node(b.node->name) || seen_.contains(a.key()) || seen_.contains(b.key())) return;
    seen_.insert({a.key(), b.key()});

    LostCable cable{{near != nullptr ? near->self : a, b}, NearEnd::absent, is_planned};
    if (near != nullptr) cable.near = near->is_down() ? NearEnd::down : NearEnd::occupied;
    if (near != nullptr && !near->unexplored.empty()) cable.near = NearEnd::silent;
    for (const CableEnd& end : cable.ends) {
      if (end.node->is_switch && reached(end) == nullptr) of_switch_[end.node->guid].push_back(lost_.size());
    }
    if (!b.node->is_switch) of_host_[name_key(host_or_guid(*b.node))].push_back(lost_.size());
    lost_.push_back(std::move(cable));
  }

  std::vector<Outage> outages() {
    if (lost_.empty()) return {};
    for (const FabricPort& port : ports_) {
      if (port.discovered && !port.self.node->is_switch)
        live_hosts_.insert(host_key(host_or_guid(*port.self.node)));
    }
    for (const auto& [host, cables] : of_host_) add_host_that_is_off(cables);
    for (const auto& [guid, cables] : of_switch_) add_switches_from(guid);
    for (const auto& [host, cables] : of_host_) add_displaced_host(cables);
    std::ranges::stable_sort(outages_, [](const Outage& a, const Outage& b) {
      return a.links.size() != b.links.size() ? a.links.size() > b.links.size()
                                              : natural_less(a.nodes[0]->name, b.nodes[0]->name);
    });
    return std::move(outages_);
  }

 private:
  const FabricPort* reached(const CableEnd& end) const {
    const FabricPort* port = find_port(ports_, end.key());
    return port != nullptr && port->discovered ? port : nullptr;
  }

  bool is_live(const Node& adapter) const { return live_hosts_.contains(host_key(host_or_guid(adapter))); }

  // Then the cable is miswired, and that finding names the adapter that belongs there.
  bool has_stranger(const CableEnd& end) const {
    const FabricPort* port = reached(end);
    return port != nullptr && port->peer && plan_ != nullptr && plan_->cable_at(port->peer->key()) == nullptr;
  }

  size_t count(const std::vector<size_t>& cables, NearEnd near) const {
    return std::ranges::count(cables, near, [&](size_t cable) { return lost_[cable].near; });
  }

  Outage& add_outage(std::vector<size_t> cables) {
    std::ranges::sort(cables, {},
                      [&](size_t cable) { return std::pair(lost_[cable].near, lost_[cable].ends[0].key()); });
    Outage& outage = outages_.emplace_back();
    const bool touches_fabric = lost_[cables.front()].near != NearEnd::absent;
    std::set<Guid> named;
    for (const size_t number : cables) {
      LostCable& cable = lost_[number];
      cable.is_explained = true;
      outage.links.push_back(cable.ends);
      const auto& node =
          cable.ends[cable.near == NearEnd::absent && cable.ends[0].node->is_switch ? 0 : 1].node;
      if ((cable.near != NearEnd::absent || !touches_fabric) && named.insert(node->guid).second)
        outage.nodes.push_back(node);
    }
    std::ranges::sort(outage.nodes,
                      [](const auto& a, const auto& b) { return natural_less(a->name, b->name); });
    return outage;
  }

  // A host with one link is simply a link that is down.
  void add_host_that_is_off(const std::vector<size_t>& cables) {
    const Node& adapter = *lost_[cables.front()].ends[1].node;
    const bool has_down = count(cables, NearEnd::down) > 0;
    const bool has_silent = count(cables, NearEnd::silent) > 0;
    if (cables.size() < 2 || is_live(adapter) || has_down == has_silent) return;
    Outage& outage = add_outage(cables);
    outage.host = host_or_guid(adapter);
    outage.is_silent = has_silent;
  }

  // A planned adapter whose port on the switch has another cable in it has no link that could be called down.
  void add_displaced_host(std::vector<size_t> cables) {
    std::erase_if(cables, [&](size_t number) {
      const LostCable& cable = lost_[number];
      return cable.is_explained || !cable.is_planned || cable.near < NearEnd::occupied ||
             has_stranger(cable.ends[0]);
    });
    if (cables.empty()) return;
    const Node& adapter = *lost_[cables.front()].ends[1].node;
    Outage& outage = add_outage(cables);
    if (!is_live(adapter)) outage.host = host_or_guid(adapter);
  }

  // The cables of an absent switch, and of all absent switches that it is cabled to.
  std::vector<size_t> cables_around(Guid first, std::vector<Guid>& switches) {
    std::set<size_t> cables;
    if (visited_.insert(first).second) switches.push_back(first);
    for (size_t next = 0; next < switches.size(); ++next) {
      for (const size_t number : of_switch_.at(switches[next])) {
        if (!lost_[number].is_explained) cables.insert(number);
        for (const CableEnd& end : lost_[number].ends) {
          if (of_switch_.contains(end.node->guid) && visited_.insert(end.node->guid).second)
            switches.push_back(end.node->guid);
        }
      }
    }
    return {cables.begin(), cables.end()};
  }

  void add_switches_from(Guid first) {
    std::vector<Guid> switches;
    const std::vector<size_t> cables = cables_around(first, switches);
    const bool is_silent = count(cables, NearEnd::silent) > 0;
    const bool is_planned =
        std::ranges::any_of(cables, [&](size_t cable) { return lost_[cable].is_planned; });
    // Otherwise another switch has taken its place, which only a plan can object to.
    const bool is_gone = count(cables, NearEnd::down) > count(cables, NearEnd::occupied);
    if (!is_silent && !is_planned && !is_gone) return;

    Outage& outage = add_outage(cables);
    outage.is_silent = is_silent && count(cables, NearEnd::silent) >= count(cables, NearEnd::down);
    outage.switches_beyond = switches.size() - std::min(switches.size(), outage.nodes.size());
    std::set<std::string> listed;
    for (const auto& [near, far] : outage.links) {
      if (far.node->is_switch || !listed.insert(host_or_guid(*far.node)).second) continue;
      (is_live(*far.node) ? outage.hosts_weakened : outage.hosts_cut_off).push_back(host_or_guid(*far.node));
    }
    std::ranges::sort(outage.hosts_cut_off, natural_less);
    std::ranges::sort(outage.hosts_weakened, natural_less);
  }

  const Ports& ports_;
  const MatchedPlan* plan_;
  std::vector<LostCable> lost_;
  std::unordered_set<PortKey, PortKeyHash> seen_;
  std::map<Guid, std::vector<size_t>> of_switch_;
  std::map<std::string, std::vector<size_t>> of_host_;
  std::unordered_set<std::string> live_hosts_;
  std::set<Guid> visited_;
  std::vector<Outage> outages_;
};

}  // namespace

std::vector<Outage> find_outages(const Ports& ports, const MatchedPlan* plan, const Ports* baseline) {
  OutageSearch search(ports, plan);
  if (plan != nullptr) {
    for (const ExpectedCable& cable : plan->cables) search.expect(cable.ends[0], cable.ends[1], true);
  }
  if (baseline != nullptr) {
    for (const FabricPort& old : *baseline) {
      if (old.peer && old.is_up()) search.expect(old.self, *old.peer, false);
    }
  }
  for (const FabricPort& port : ports) {
    // What was already gone in the baseline is not new.
    const FabricPort* old = baseline != nullptr ? find_port(*baseline, port.key()) : nullptr;
    const bool is_old = baseline != nullptr && (old != nullptr ? !old->is_up() : !port.discovered);
    if (port.peer && !is_old && (!port.discovered || !port.is_up() || !port.unexplored.empty()))
      search.expect(port.self, *port.peer, false);
  }
  return search.outages();
}

}  // namespace pmad
