#include "model/timeline.hpp"

#include "model/name_forms.hpp"

namespace pmad {

std::optional<double> ModuleStatus::raw_ber() const {
  const auto found = std::ranges::find(measurements, kRawBer, &Measurement::measure);
  return found != measurements.end() ? std::optional(found->value) : std::nullopt;
}

std::vector<Period> Timeline::gaps_in(Period period) const {
  std::vector<Period> gaps;
  const auto add = [&](Period gap) {
    if (gap.since >= gap.until) return;
    if (gaps.empty() || gaps.back().until != gap.since) gaps.push_back(gap);
    gaps.back().until = gap.until;
  };
  for (const Period& stretch : watched) {
    if (stretch.until <= period.since || stretch.since >= period.until) continue;
    add({period.since, stretch.since});
    period.since = stretch.until;
  }
  add(period);
  return gaps;
}

Millis Timeline::time_watched(Period period) const {
  Millis time = std::max(period.length(), 0ms);
  for (const Period& gap : gaps_in(period)) time -= gap.length();
  return time;
}

const SeenLink& PortTimeline::link_at(WallTime time) const {
  static const SeenLink kUnknown;
  const SeenLink* link = value_at(links, time);
  return link != nullptr ? *link : kUnknown;
}

const SeenLink& PortTimeline::link_read_at(WallTime time) const {
  const auto next = std::ranges::lower_bound(links, time, {}, [](const auto& one) { return one.when.since; });
  if (links.empty()) return link_at(time);
  return (next == links.begin() ? next : std::prev(next))->value;
}

const PortTimeline& Timeline::past_of(const PortRef& port) const {
  static const PortTimeline kNone;
  const auto found = ports.find(port);
  return found != ports.end() ? found->second : kNone;
}

PortRef Timeline::port_at(const PortRef& port, WallTime time) const {
  const auto known = ports.find(port);
  PortRef then = known != ports.end() ? known->first : port;
  // An entry of a list may be an address, so it is also known by the name that its host gave.
  if (const auto host = listed.find(port); host != listed.end() && !is_nameless(host->second.host)) {
    auto node = std::make_shared<Node>(*then.node);
    node->aliases = {host->second.host};
    then.node = std::move(node);
  }
  if (const auto node = nodes.find(port.node->guid); node != nodes.end()) {
    const NodePtr* named = value_at(node->second, time);
    then.node = named != nullptr ? *named : node->second.front().value;
    if (node->second.size() > 1 && then.node == node->second.front().value && is_unnamed_adapter(*then.node))
      then.node = node->second[1].value;
  }
  return then;
}

FabricSnapshot Timeline::snapshot_at(WallTime time) const {
  FabricSnapshot then{.taken = {.wall = time}};
  for (const auto& [ref, past] : ports) {
    const SeenLink* status = value_at(past.links, time);
    if (status == nullptr || *status == SeenLink{}) continue;
    Port& port = then.ports.emplace_back(Port{.self = port_at(ref, time),
                                              .lid = status->lid,
                                              .discovered = status->is_reached,
                                              .unexplored = status->unexplored,
                                              .error = status->is_read ? "" : "it was not read"});
    if (status->peer) port.peer = port_at(*status->peer, time);
    if (status->state != LinkState::missing)
      port.link = LinkInfo{PortState{raw(status->state)}, status->rate};
  }
  if (const SubnetStatus* settings = value_at(subnet, time)) then.routes.lmc = settings->lmc;
  return then;
}

void Timeline::name_nodes(const NodeNames& names) {
  for (auto& [guid, changes] : nodes) {
    for (Dated<NodePtr>& change : changes) change.value = named_by(names, change.value);
  }
}

}  // namespace pmad
