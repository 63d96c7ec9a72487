#include "model/like_links.hpp"

#include <algorithm>

#include "judge/measures.hpp"
#include "model/name_forms.hpp"

namespace pmad {
namespace {

bool joins_switches(const PortRef& a, const PortRef& b) { return a.node->is_switch() && b.node->is_switch(); }

}  // namespace

std::optional<LinkRate> enabled_rate(const Port& port, const Port* far) {
  if (far == nullptr || !port.link || !far->link) return std::nullopt;
  return best_common_rate(*port.link, *far->link);
}

LikeLinks::LikeLinks(const Ports& ports, const PortList& far_ends, const RateOf& earlier_rate) {
  const auto rate_of = [&](const Port& port) {
    return port.link && port.link->rate ? port.link->rate : earlier_rate(port.self);
  };
  std::vector<std::pair<const PortRef*, LinkRate>> adapters;
  for (const Port& port : ports) {
    if (!port.peer || port.self.node->role != Role::adapter) continue;
    if (const auto rate = rate_of(port)) adapters.emplace_back(&port.self, *rate);
  }
  find_slow_rails(adapters);
  for (size_t index = 0; const Port& port : ports) {
    const Port* far = far_ends[index++];
    if (!port.peer || (far != nullptr && far->self < port.self && rate_of(*far))) continue;
    const auto rate = rate_of(port);
    if (!rate || slow_rails_.contains(port.self) || slow_rails_.contains(*port.peer)) continue;
    const PortRef& cable = std::min(port.self, *port.peer);
    count(by_class_[class_of(port, *port.peer, far)], *rate, cable);
    count(by_tier_[joins_switches(port.self, *port.peer)], *rate, cable);
  }
}

// Every host may have a slower adapter for storage, so a rail is also compared with that of similar hosts.
void LikeLinks::find_slow_rails(const std::vector<std::pair<const PortRef*, LinkRate>>& adapters) {
  const auto differ = [](const auto& a, const auto& b) { return a.second != b.second; };
  if (std::ranges::adjacent_find(adapters, differ) == adapters.end()) return;
  const auto host_of_port = [](const PortRef& port) {
    return std::pair(host_of(port.node->name), port.node->device_id);
  };
  const auto rail_of_port = [](const PortRef& port) {
    return std::pair(name_stem(host_of(port.node->name)), adapter_name(port.node->name));
  };
  std::map<std::pair<std::string_view, uint16_t>, LinkRate> fastest;
  std::map<std::pair<std::string, std::string_view>, Populations> by_rail;
  for (const auto& [port, rate] : adapters) {
    if (is_nameless(port->node->name)) continue;
    LinkRate& best = fastest.try_emplace(host_of_port(*port), rate).first->second;
    if (rate.gbps() > best.gbps()) best = rate;
    count(by_rail[rail_of_port(*port)], rate, *port);
  }
  for (const auto& [port, rate] : adapters) {
    const auto best = fastest.find(host_of_port(*port));
    if (best == fastest.end() || best->second.gbps() <= rate.gbps()) continue;
    const Populations& alike = by_rail.at(rail_of_port(*port));
    if (are_few(alike.at(rate.gbps()).links, count_faster(alike, rate.gbps())))
      slow_rails_[*port] = best->second;
  }
}

size_t LikeLinks::count_faster(const Populations& populations, double gbps) {
  size_t faster = 0;
  for (auto other = populations.upper_bound(gbps); other != populations.end(); ++other)
    faster += other->second.links;
  return faster;
}

LikeLinks::LinkClass LikeLinks::class_of(const Port& port, const PortRef& peer, const Port* far) {
  const auto device_of = [](const Node& node) {
    return Device{node.vendor_id, node.device_id, node.is_switch()};
  };
  const Device own = device_of(*port.self.node);
  const Device other = device_of(*peer.node);
  const auto enabled = enabled_rate(port, far);
  return {std::min(own, other), std::max(own, other), enabled && enabled->lanes == 2};
}

void LikeLinks::count(Populations& populations, LinkRate rate, const PortRef& cable) {
  ++populations.try_emplace(rate.gbps(), Population{rate, 0, cable}).first->second.links;
}

LinkRate LikeLinks::median_of(const Populations& populations) {
  size_t all = 0;
  for (const auto& [gbps, population] : populations) all += population.links;
  size_t so_far = 0;
  for (const auto& [gbps, population] : populations) {
    so_far += population.links;
    if (2 * so_far >= all) return population.rate;
  }
  return {};
}

std::optional<ExpectedRate> LikeLinks::expected_of(const Port& port, const Port* far) const {
  if (!port.peer || !port.link || !port.link->rate) return std::nullopt;
  using enum ExpectedRate::Source;
  for (const PortRef& end : {port.self, *port.peer}) {
    if (const auto slow = slow_rails_.find(end); slow != slow_rails_.end())
      return ExpectedRate::of(rails, slow->second);
  }
  const double gbps = port.link->rate->gbps();
  const auto like = by_class_.find(class_of(port, *port.peer, far));
  if (like == by_class_.end() || !like->second.contains(gbps)) return std::nullopt;
  const Population& alike = like->second.at(gbps);
  const LinkRate of_its_like = median_of(like->second);
  if (gbps < of_its_like.gbps() && are_few(alike.links, count_faster(like->second, gbps)))
    return ExpectedRate::of(like_links, of_its_like);
  if (alike.first != std::min(port.self, *port.peer)) return std::nullopt;
  const LinkRate of_its_tier = median_of(by_tier_.at(joins_switches(port.self, *port.peer)));
  if (gbps < of_its_tier.gbps()) return ExpectedRate{usual, of_its_tier.gbps(), of_its_tier, alike.links};
  const auto best = enabled_rate(port, far);
  if (best && gbps < best->gbps()) return ExpectedRate{enabled, best->gbps(), best, alike.links};
  return std::nullopt;
}

}  // namespace pmad
