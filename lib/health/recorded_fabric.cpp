#include "health/recorded_fabric.hpp"

#include "health/fabric_rates.hpp"

namespace pmad {

std::vector<RecordedLink> link_statuses(const Ports& ports, const FabricHistory& history) {
  const FabricRates rates(ports);
  std::vector<RecordedLink> statuses;
  statuses.reserve(ports.size());
  for (const FabricPort& port : ports) {
    RecordedLink& status = statuses.emplace_back(RecordedLink{
        .lid = port.lid, .is_read = port.error.empty(), .saturated = port.counters.saturated & kErrorGroup});
    if (port.peer) status.peer = port.peer->key();
    if (!port.link) continue;
    status.state = LinkState{raw(port.link->state)};
    status.rate = port.link->rate;
    if (!status.rate) continue;
    const FabricPort* far = far_end_of(ports, port);
    if (const auto enabled = enabled_rate(port, far)) status.enabled_lanes = enabled->lanes;
    if (const auto expected = rates.expected_of(port, far)) status.expected.push_back(expected->rate);
    const PortHistory* earlier = history.find(port.key());
    if (earlier != nullptr && earlier->best_rate && earlier->best_rate != status.rate)
      status.expected.push_back(ExpectedRate::of(ExpectedRate::Source::earlier, *earlier->best_rate));
  }
  return statuses;
}

std::string RecordedNode::name_at(WallTime time) const {
  const std::string* name = value_at(names, time);
  if (name != nullptr) return *name;
  return names.empty() ? "" : names.front().value;
}

std::string RecordedFabric::name_of(Guid node, WallTime time) const {
  const auto found = nodes.find(node);
  const std::string name = found != nodes.end() ? found->second.name_at(time) : "";
  return name.empty() ? to_string(node) : name;
}

Ports RecordedFabric::ports_at(WallTime time) const {
  std::map<Guid, std::shared_ptr<const Node>> made;
  const auto end_of = [&](PortKey key) {
    std::shared_ptr<const Node>& node = made[key.first];
    if (!node) node = std::make_shared<Node>(Node{key.first, name_of(key.first, time), is_switch(key.first)});
    return CableEnd{.node = node, .port = key.second};
  };
  Ports then;
  for (const auto& [key, recorded] : ports) {
    const RecordedLink* status = value_at(recorded.changes, time);
    if (status == nullptr || *status == RecordedLink{}) continue;
    FabricPort& port = then.emplace_back(FabricPort{.self = end_of(key), .lid = status->lid});
    if (status->peer) port.peer = end_of(*status->peer);
    if (status->state != LinkState::missing)
      port.link = LinkInfo{PortState{raw(status->state)}, status->rate};
  }
  return then;
}

std::vector<Period> RecordedFabric::gaps_in(Period period) const {
  std::vector<Period> gaps;
  for (const Period& stretch : watched) {
    if (stretch.until <= period.since || stretch.since >= period.until) continue;
    if (stretch.since > period.since) gaps.push_back({period.since, stretch.since});
    period.since = stretch.until;
  }
  if (period.since < period.until) gaps.push_back(period);
  return gaps;
}

WallTime RecordedFabric::present(WallTime now) const {
  return now - watched.back().until <= longest_gap ? watched.back().until : now;
}

}  // namespace pmad
