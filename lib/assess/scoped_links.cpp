#include "assess/scoped_links.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include "assess/links_used.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "model/directory.hpp"

namespace pmad {

const Port& asked_port(const FabricSnapshot& snapshot, const FabricScope& scope) {
  const Directory directory(snapshot.ports, snapshot.routes.lmc);
  return directory.find_one(scope.names.empty() ? to_string(snapshot.local_lid) : scope.names.front(),
                            scope.port);
}

std::array<PortList, 2> asked_ends(const FabricSnapshot& snapshot, const FabricScope& scope) {
  if (are_listed(snapshot.ports))
    fail("a list of RoCE hosts has no routes, since its switches cannot be read");
  const Directory directory(snapshot.ports, snapshot.routes.lmc);
  return {directory.find(scope.names.at(0)).ports, directory.find(scope.names.at(1)).ports};
}

ScopedLinks::ScopedLinks(Timeline& timeline, const Question& question, Report& report)
    : timeline_(timeline),
      window_(question.window),
      is_whole_fabric_(question.scope.kind == ScopeKind::fabric) {
  const FabricSnapshot& snapshot = *report.snapshot;
  if (question.scope.kind == ScopeKind::hosts) find_hosts(question.scope.names, report);
  if (question.scope.kind == ScopeKind::cable) {
    report.asked_port = &asked_port(snapshot, question.scope);
    add_own_cables(report.asked_port->self);
  }
  if (question.scope.kind != ScopeKind::paths) return;
  const auto [a, b] = asked_ends(snapshot, question.scope);
  report.paths = paths_between(snapshot.ports, timeline.routes_at(window_.until), a, b);
  for (const TracedPath& path : report.paths) {
    for (const Port* exit : path.exits) own_.insert({exit->self, exit->peer.value_or(exit->self)});
  }
}

void ScopedLinks::add_own_cables(const PortRef& port) {
  own_.insert(port);
  for (const auto& change : held_in(timeline_.ports.at(port).links, window_)) {
    if (change.value.peer) own_.insert(*change.value.peer);
  }
}

// The directory has each port that had a cable in the window, under each name that it had then.
void ScopedLinks::find_hosts(const std::vector<std::string>& names, Report& report) {
  Ports cabled;
  for (const auto& [port, past] : timeline_.ports) {
    const auto held = held_in(past.links, window_);
    const auto has_cable = [is_listed = port.node->is_listed()](const auto& one) {
      return is_listed ? one.value.is_reached : one.value.peer.has_value();
    };
    if (std::ranges::none_of(held, has_cable)) continue;
    Port& entry = cabled.emplace_back(
        Port{.self = timeline_.port_at(port, window_.until), .lid = held.back().value.lid});
    const auto known = timeline_.nodes.find(port.node->guid);
    if (known == timeline_.nodes.end() || held_in(known->second, window_).size() < 2) continue;
    auto node = std::make_shared<Node>(*entry.self.node);
    for (const Dated<NodePtr>& earlier : held_in(known->second, window_)) {
      node->aliases.push_back(earlier.value->name);
      node->aliases.insert(node->aliases.end(), earlier.value->aliases.begin(), earlier.value->aliases.end());
    }
    entry.self.node = node;
  }
  const Directory directory(cabled);
  std::set<std::vector<PortRef>> found;
  for (const std::string& name : names) {
    PortList ports = directory.of_host(name);
    if (ports.empty()) ports = directory.look_up(name).ports;
    std::vector<PortRef> host;
    for (const Port* port : ports) {
      if (port->self.node->is_switch()) fail("\"{}\" is a switch, and no host", printable(name));
      add_own_cables(host.emplace_back(port->self));
    }
    if (host.empty()) {
      report.unknown_hosts.push_back(name);
    } else {
      found.insert(std::move(host));
    }
  }
  hosts.assign(found.begin(), found.end());
  report.hosts = hosts.size();
}

WallTime ScopedLinks::epoch_of(WallTime time) const {
  const auto next = std::ranges::upper_bound(epochs_, std::min(time, window_.until));
  return next == epochs_.begin() ? std::max(window_.since, timeline_.first_round()) : *std::prev(next);
}

void ScopedLinks::follow_routes(std::vector<WallTime> moments) {
  if (hosts.empty()) return;
  for (const auto& [port, past] : timeline_.ports) {
    for (const auto& change : held_in(past.links, window_)) epochs_.push_back(change.when.until);
  }
  for (const auto& reroute : timeline_.reroutes(window_)) epochs_.push_back(reroute.when.until);
  std::erase_if(epochs_, [&](WallTime time) { return time <= window_.since; });
  std::ranges::sort(epochs_);

  moments.insert(moments.end(), {window_.since, window_.until});
  for (const WallTime moment : moments) by_epoch_[epoch_of(moment)];
  for (auto& [epoch, uses] : by_epoch_) {
    const Ports ports = timeline_.snapshot_at(epoch).ports;
    std::vector<PortList> present(hosts.size());
    for (size_t host = 0; host < hosts.size(); ++host) {
      for (const PortRef& ref : hosts[host]) {
        if (const Port* port = find_port(ports, ref)) present[host].push_back(port);
      }
    }
    for (const auto& [end, use] : links_used(ports, timeline_.routes_at(epoch), present)) {
      uses.emplace_back(end, use);
      LinkUse& surest = ever_.try_emplace(end, use).first->second;
      if (use.is_surer_than(surest)) surest = use;
    }
  }
}

std::optional<LinkUse> ScopedLinks::use_of(const std::vector<PortRef>& ends,
                                           std::optional<Period> when) const {
  if (hosts.empty()) return std::nullopt;
  std::optional<LinkUse> surest;
  const auto keep_surer = [&](LinkUse use) {
    if (!surest || use.is_surer_than(*surest)) surest = use;
  };
  for (const PortRef& end : ends) {
    if (own_.contains(end)) return LinkUse{LinkUse::Certainty::own_cable};
    if (!ever_.contains(end)) continue;
    if (!when) keep_surer(ever_.at(end));
    if (!when) continue;
    const auto last = by_epoch_.upper_bound(epoch_of(when->until));
    for (auto epoch = by_epoch_.lower_bound(epoch_of(when->since)); epoch != last; ++epoch) {
      const auto& uses = epoch->second;
      const auto found = std::ranges::lower_bound(uses, end, {}, &std::pair<PortRef, LinkUse>::first);
      if (found != uses.end() && found->first == end) keep_surer(found->second);
    }
  }
  return surest;
}

}  // namespace pmad
