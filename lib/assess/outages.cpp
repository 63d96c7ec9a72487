#include "assess/outages.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <tuple>

#include "model/host_ranges.hpp"
#include "model/name_forms.hpp"

namespace pmad {
namespace {

// What discovery found at the near end of a lost cable. The order is that of Outage::links.
enum class NearEnd : uint8_t { down, silent, occupied, absent };

// A cable to a port that discovery did not reach, which is the second end.
struct LostCable {
  std::array<PortRef, 2> ends;
  NearEnd near = NearEnd::absent;
  bool is_planned = false;
  bool is_explained = false;
};

std::string name_for(const std::vector<NodePtr>& nodes) {
  std::vector<std::string> names;
  names.reserve(nodes.size());
  for (const NodePtr& node : nodes) names.push_back(short_name(*node));
  return nodes.size() == 1 ? nodes.front()->name : fold_hosts(std::move(names));
}

}  // namespace

void list_hosts(Outage& outage, size_t end,
                const std::function<bool(const std::array<PortRef, 2>&)>& has_another) {
  std::set<std::string> listed;
  for (const auto& link : outage.links) {
    const Node& node = *link.at(end).node;
    if (!node.is_switch() && listed.insert(host_or_guid(node)).second)
      (has_another(link) ? outage.hosts_weakened : outage.hosts_cut_off).push_back(host_or_guid(node));
  }
  std::ranges::sort(outage.hosts_cut_off, natural_less);
  std::ranges::sort(outage.hosts_weakened, natural_less);
}

class OutageRule::Search {
 public:
  Search(OutageRule& rule, const Moment& at) : rule_(rule), at_(at) {}

  void expect(const PortRef& a, const PortRef& b, bool is_planned) {
    const SeenLink& near = at_[a];
    const bool is_far_reached = at_[b].is_reached;
    if (near.is_reached && is_far_reached) return;
    if (is_far_reached || (!near.is_reached && b.node->is_switch() && !a.node->is_switch()))
      return expect(b, a, is_planned);
    if (b.node->is_aggregation() || seen_.contains(a) || seen_.contains(b)) return;
    seen_.insert({a, b});
    LostCable cable{{at_.named(a), at_.named(b)}, NearEnd::absent, is_planned};
    if (near.is_reached) cable.near = near.state == LinkState::down ? NearEnd::down : NearEnd::occupied;
    if (near.is_reached && near.unexplored != Unexplored::no) cable.near = NearEnd::silent;
    for (const PortRef& end : cable.ends) {
      if (end.node->is_switch() && !at_[end].is_reached) of_switch_[end.whole_node()].push_back(lost_.size());
    }
    if (!b.node->is_switch()) of_host_[name_key(host_or_guid(*cable.ends[1].node))].push_back(lost_.size());
    lost_.push_back(std::move(cable));
  }

  std::vector<Outage> outages() {
    for (const auto& [host, cables] : of_host_) add_host_that_is_off(cables);
    // A switch that has links up is not gone, even if it is cabled to one that is.
    for (const auto& [node, cables] : of_switch_) {
      if (has_links_up(cables)) add_switches_from(node);
    }
    for (const auto& [node, cables] : of_switch_) add_switches_from(node);
    for (const auto& [host, cables] : of_host_) add_displaced_host(cables);
    return std::move(outages_);
  }

 private:
  bool is_live(const Node& adapter) const {
    return std::ranges::any_of(rule_.machines_.ports_of_host(host_or_guid(adapter)),
                               [&](const PortRef& port) { return at_[port].is_reached; });
  }

  // Whether the cable leads to a port that is not in the plan. It is then reported as miswired instead.
  bool has_stranger(const PortRef& end) const {
    const SeenLink& status = at_[end];
    return status.is_reached && status.peer && at_.plan.cable_at(*status.peer) == nullptr;
  }

  size_t count(const std::vector<size_t>& cables, NearEnd near) const {
    return std::ranges::count(cables, near, [&](size_t cable) { return lost_[cable].near; });
  }

  bool has_links_up(const std::vector<size_t>& cables) const {
    return count(cables, NearEnd::silent) >= std::max<size_t>(count(cables, NearEnd::down), 1);
  }

  Outage& add_outage(std::vector<size_t> cables) {
    std::ranges::sort(cables, {},
                      [&](size_t cable) { return std::tie(lost_[cable].near, lost_[cable].ends[0]); });
    Outage& outage = outages_.emplace_back();
    const bool touches_fabric = lost_[cables.front()].near != NearEnd::absent;
    std::set<PortRef> named;
    for (const size_t number : cables) {
      LostCable& cable = lost_[number];
      cable.is_explained = true;
      outage.links.push_back(cable.ends);
      const PortRef& end =
          cable.ends[cable.near == NearEnd::absent && cable.ends[0].node->is_switch() ? 0 : 1];
      if ((cable.near != NearEnd::absent || !touches_fabric) && named.insert(end.whole_node()).second)
        outage.nodes.push_back(end.node);
    }
    std::ranges::sort(outage.nodes,
                      [](const NodePtr& a, const NodePtr& b) { return natural_less(a->name, b->name); });
    outage.name = name_for(outage.nodes);
    return outage;
  }

  // A host with one link in sight is simply a link that is down.
  void add_host_that_is_off(const std::vector<size_t>& cables) {
    const Node& adapter = *lost_[cables.front()].ends[1].node;
    const bool has_down = count(cables, NearEnd::down) > 0;
    const bool has_silent = count(cables, NearEnd::silent) > 0;
    if (count(cables, NearEnd::down) + count(cables, NearEnd::silent) < 2 || has_down == has_silent ||
        is_live(adapter))
      return;
    Outage& outage = add_outage(cables);
    outage.name = host_or_guid(adapter);
    outage.is_host = true;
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
    if (!is_live(adapter)) outage.name = host_or_guid(adapter);
  }

  // The cables of an absent switch, and of all absent switches that it is cabled to.
  std::vector<size_t> cables_around(const PortRef& first, std::vector<PortRef>& switches) {
    std::set<size_t> cables;
    const bool is_silent = has_links_up(of_switch_.at(first));
    if (visited_.insert(first).second) switches.push_back(first);
    for (size_t next = 0; next < switches.size(); ++next) {
      for (const size_t number : of_switch_.at(switches[next])) {
        if (!lost_[number].is_explained) cables.insert(number);
        for (const PortRef& end : lost_[number].ends) {
          const auto other = of_switch_.find(end.whole_node());
          if (other == of_switch_.end() ||
              (is_silent && count(other->second, NearEnd::down) >
                                std::max<size_t>(count(other->second, NearEnd::silent), 1)))
            continue;
          if (visited_.insert(other->first).second) switches.push_back(other->first);
        }
      }
    }
    return {cables.begin(), cables.end()};
  }

  void add_switches_from(const PortRef& first) {
    std::vector<PortRef> switches;
    const std::vector<size_t> cables = cables_around(first, switches);
    const bool is_silent = count(cables, NearEnd::silent) > 0;
    const bool is_planned =
        std::ranges::any_of(cables, [&](size_t cable) { return lost_[cable].is_planned; });
    // If most of its cables lead to another switch now, it was replaced, which is a fault only with a plan.
    const bool is_gone = count(cables, NearEnd::down) > count(cables, NearEnd::occupied);
    if (!is_silent && !is_planned && !is_gone) return;
    Outage& outage = add_outage(cables);
    outage.is_silent = has_links_up(of_switch_.at(first));
    outage.switches_beyond = switches.size() - std::min(switches.size(), outage.nodes.size());
    list_hosts(outage, 1, [&](const auto& link) { return is_live(*link[1].node); });
  }

  OutageRule& rule_;
  const Moment& at_;
  std::vector<LostCable> lost_;
  std::set<PortRef> seen_;
  std::map<PortRef, std::vector<size_t>> of_switch_;
  std::map<std::string, std::vector<size_t>> of_host_;
  std::set<PortRef> visited_;
  std::vector<Outage> outages_;
};

const PortRef* OutageRule::peer_in_baseline(const PortRef& port) const {
  const Port* old = timeline_.baseline ? find_port(timeline_.baseline->ports, port) : nullptr;
  return old != nullptr && old->peer && old->is_up() ? &*old->peer : nullptr;
}

std::vector<Found> OutageRule::find(const Moment& at) {
  Search search(*this, at);
  for (const PortRef& port : at.suspects) {
    if (const ExpectedCable* cable = at.plan.cable_at(port))
      search.expect(cable->ends[0], cable->ends[1], true);
  }
  for (const PortRef& port : at.suspects) {
    if (const PortRef* peer = peer_in_baseline(port)) search.expect(port, *peer, false);
  }
  for (const PortRef& port : at.suspects) {
    const SeenLink& status = at[port];
    // What was already gone in the baseline is not new.
    const Port* old = timeline_.baseline ? find_port(timeline_.baseline->ports, port) : nullptr;
    const bool is_old = timeline_.baseline && (old != nullptr ? !old->is_up() : !status.is_reached);
    if (status.peer && !is_old && !status.is_live()) search.expect(port, *status.peer, false);
  }
  std::vector<Found> found;
  for (Outage& outage : search.outages()) {
    const Finding finding{.kind = "outage"_kind,
                          .severity = outage.is_silent ? Severity::unknown : Severity::fault,
                          .count = outage.links.size()};
    const PortRef node{outage.nodes.front()};
    found.push_back(
        {{.kind = Subject::Kind::outage, .near = node, .outage = std::make_shared<Outage>(std::move(outage))},
         finding});
  }
  return found;
}

}  // namespace pmad
