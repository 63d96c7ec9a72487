#include "health/explained_links.hpp"

#include "topology/host_ranges.hpp"

namespace pmad {
namespace {

// The values that held in some part of the period.
template <typename Value>
std::span<const Dated<Value>> held_in(const std::vector<Dated<Value>>& changes, Period period) {
  auto first =
      std::ranges::upper_bound(changes, period.since, {}, [](const auto& one) { return one.when.until; });
  if (first != changes.begin()) --first;
  return {first, std::find_if(first, changes.end(),
                              [&](const auto& one) { return one.when.since >= period.until; })};
}

void keep_surer(std::optional<LinkUse>& best, LinkUse use) {
  if (!best || use.is_surer_than(*best)) best = use;
}

}  // namespace

ExplainedLinks::ExplainedLinks(RecordedFabric& fabric, const ExplainQuestion& question)
    : fabric_(fabric), question_(question) {
  find_hosts();
  std::vector<PortKey> asked;
  if (question.port) asked.push_back(*question.port);
  for (const auto& host : hosts) asked.insert(asked.end(), host.begin(), host.end());
  for (const PortKey& port : asked) {
    own_.insert(port);
    for (const auto& change : held_in(fabric.ports.at(port).changes, question.window)) {
      if (const auto& peer = change.value.peer) own_.insert(*peer);
    }
  }
}

void ExplainedLinks::find_hosts() {
  std::map<std::string, std::set<PortKey>, std::less<>> ports_of;
  for (const std::string& host : question_.hosts) ports_of[host];
  const auto add = [&](std::string_view node_name, PortKey port) {
    const std::string_view word = host_of(node_name);
    for (const std::string_view name : {word, word.substr(0, word.find('.'))}) {
      if (const auto host = ports_of.find(name); host != ports_of.end()) host->second.insert(port);
    }
  };
  for (const auto& [key, port] : fabric_.ports) {
    const RecordedNode& node = fabric_.nodes.at(key.first);
    const auto has_cable = [](const Dated<RecordedLink>& change) { return change.value.peer.has_value(); };
    if (node.is_switch || std::ranges::none_of(held_in(port.changes, question_.window), has_cable)) continue;
    for (const auto& name : held_in(node.names, question_.window)) add(name.value, key);
    if (question_.mapped_names.contains(key.first)) add(question_.mapped_names.at(key.first), key);
  }
  for (const auto& [name, ports] : ports_of) {
    if (ports.empty()) {
      unknown_hosts.push_back(name);
    } else {
      hosts.emplace_back(ports.begin(), ports.end());
    }
  }
}

WallTime ExplainedLinks::epoch_of(WallTime time) const {
  const auto next = std::ranges::upper_bound(
      fabric_.epochs, std::clamp(time, question_.window.since, question_.window.until));
  return next == fabric_.epochs.begin() ? fabric_.watched.front().since : *std::prev(next);
}

void ExplainedLinks::follow_routes(std::vector<WallTime> moments) {
  if (hosts.empty()) return;
  moments.insert(moments.end(), {question_.window.since, question_.window.until});
  for (const WallTime moment : moments) by_epoch_[epoch_of(moment)];
  for (auto& [epoch, uses] : by_epoch_) {
    const Ports ports = fabric_.ports_at(epoch);
    std::vector<HostPorts> present(hosts.size());
    for (size_t host = 0; host < hosts.size(); ++host) {
      for (const PortKey& key : hosts[host]) {
        if (const FabricPort* port = find_port(ports, key)) present[host].push_back(port);
      }
    }
    for (const auto& [end, use] : links_used(ports, fabric_.routes_at(epoch), present)) {
      uses.emplace_back(end, use);
      LinkUse& surest = ever_.try_emplace(end, use).first->second;
      if (use.is_surer_than(surest)) surest = use;
    }
  }
}

bool ExplainedLinks::depends_on_routes(const RecordedCable& cable) const {
  return !question_.hosts.empty() && fabric_.is_switch(cable.near.first);
}

std::optional<LinkUse> ExplainedLinks::use_of(PortKey end, std::optional<Period> when) const {
  if (question_.hosts.empty()) return std::nullopt;
  if (own_.contains(end)) return LinkUse{LinkUse::Certainty::own_cable};
  if (!ever_.contains(end)) return std::nullopt;
  if (!when) return ever_.at(end);
  std::optional<LinkUse> surest;
  for (const WallTime moment : {when->since, when->until}) {
    const auto& uses = by_epoch_.at(epoch_of(moment));
    const auto found = std::ranges::lower_bound(uses, end, {}, &std::pair<PortKey, LinkUse>::first);
    if (found != uses.end() && found->first == end) keep_surer(surest, found->second);
  }
  return surest;
}

bool ExplainedLinks::includes(PortKey end) const {
  return (question_.hosts.empty() && !question_.port) || own_.contains(end) || ever_.contains(end);
}

NamedPort ExplainedLinks::named(PortKey port, WallTime time) const {
  const auto mapped = question_.mapped_names.find(port.first);
  return {port, mapped != question_.mapped_names.end() ? mapped->second : fabric_.name_of(port.first, time)};
}

}  // namespace pmad
