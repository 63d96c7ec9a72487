#include "model/like_links.hpp"

#include <algorithm>

#include "judge/measures.hpp"

namespace pmad {
namespace {

bool joins_switches(const PortRef& a, const PortRef& b) { return a.node->is_switch() && b.node->is_switch(); }

}  // namespace

std::optional<LinkRate> enabled_rate(const Port& port, const Port* far) {
  if (far == nullptr || !port.link || !far->link) return std::nullopt;
  return best_common_rate(*port.link, *far->link);
}

LikeLinks::LikeLinks(const Ports& ports, const PortList& far_ends) {
  for (size_t index = 0; const Port& port : ports) {
    const Port* far = far_ends[index++];
    if (!port.peer || !port.link || !port.link->rate) continue;
    if (far != nullptr && far->link && far->link->rate && far->self < port.self) continue;
    const PortRef& cable = std::min(port.self, *port.peer);
    count(by_class_[class_of(port, *port.peer, far)], *port.link->rate, cable);
    count(by_tier_[joins_switches(port.self, *port.peer)], *port.link->rate, cable);
  }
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
  const double gbps = port.link->rate->gbps();
  const auto like = by_class_.find(class_of(port, *port.peer, far));
  if (like == by_class_.end() || !like->second.contains(gbps)) return std::nullopt;
  const Population& alike = like->second.at(gbps);
  size_t faster = 0;
  for (auto other = like->second.upper_bound(gbps); other != like->second.end(); ++other)
    faster += other->second.links;

  using enum ExpectedRate::Source;
  const LinkRate of_its_like = median_of(like->second);
  if (gbps < of_its_like.gbps() && are_few(alike.links, faster))
    return ExpectedRate::of(like_links, of_its_like);
  if (alike.first != std::min(port.self, *port.peer)) return std::nullopt;
  const LinkRate of_its_tier = median_of(by_tier_.at(joins_switches(port.self, *port.peer)));
  if (gbps < of_its_tier.gbps()) return ExpectedRate{usual, of_its_tier.gbps(), of_its_tier, alike.links};
  const auto best = enabled_rate(port, far);
  if (best && gbps < best->gbps()) return ExpectedRate{enabled, best->gbps(), best, alike.links};
  return std::nullopt;
}

}  // namespace pmad
