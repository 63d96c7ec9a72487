#include "assess/events.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "assess/cable_changes.hpp"
#include "assess/uplinks.hpp"

namespace pmad {
namespace {

class EventFinder {
 public:
  EventFinder(Timeline& timeline, const Question& question, const ScopedLinks& links,
              const PortCounts& counts, const std::vector<Restart>& restarts)
      : timeline_(timeline), question_(question), links_(links), counts_(counts) {
    for (const Restart& restart : restarts) {
      if (restart.of == Restart::Of::switch_)
        of_switches_.emplace(restart.parts.front().loss.near.whole_node(), restart.period());
    }
  }

  std::vector<FabricEvent> find(const Port* asked) {
    if (asked == nullptr) {
      add_managers();
      add_reroutes();
    }
    std::vector<PortRef> with_modules;
    for (const auto& [port, past] : timeline_.ports) {
      if (!links_.includes(port)) continue;
      if (port.node->is_listed()) {
        if (question_.scope.kind != ScopeKind::hosts) add_restarts_of_listed(port, past);
        continue;
      }
      if (!past.restarts.empty()) add_restarts_and_clears(port, past);
      add_if_new(port, past);
      if (asked != nullptr && port == asked->self) add_link_changes(port, past);
      if (question_.scope.kind == ScopeKind::fabric) add_arrivals_and_departures(port, past);
      if (!past.modules.empty()) with_modules.push_back(port);
    }
    if (asked == nullptr) add_downtimes();
    std::ranges::move(uplink_shortages(timeline_, links_, question_.window), std::back_inserter(events_));
    add_congestion();
    std::ranges::move(cable_changes(timeline_, with_modules, question_), std::back_inserter(events_));
    for (FabricEvent& event : events_) {
      for (std::optional<PortRef>* end : {&event.port, &event.peer, &event.replaced}) {
        if (*end) *end = timeline_.port_at(**end, event.when.until);
      }
    }
    std::ranges::stable_sort(events_, {}, [](const FabricEvent& event) { return event.when.until; });
    return std::move(events_);
  }

 private:
  using Kind = FabricEvent::Kind;

  // Once for all the node's ports.
  void add_for_node(Kind kind, const PortRef& port, Period when) {
    if (overlap(when, question_.window) && told_.emplace(kind, port.node->guid, when.until).second)
      events_.push_back({kind, when, port});
  }

  // Counters also begin again when someone clears them. Only a restart takes the link down.
  void add_restarts_and_clears(const PortRef& port, const PortTimeline& past) {
    std::vector<Period> restarts;
    for (auto [entry, last] = of_switches_.equal_range(port.whole_node()); entry != last; ++entry)
      restarts.push_back(entry->second);
    if (!port.node->is_switch()) {
      for (const LinkLoss& loss : losses_of(timeline_, counts_, port, question_.window.since)) {
        if (loss.began_again && loss.is_certain()) restarts.push_back(loss.period());
      }
    }
    for (const Period& when : past.restarts) {
      // An older record has such an entry for each port that was new.
      if (!overlap(when, question_.window) || past.link_at(when.since) == SeenLink{}) continue;
      const bool is_restart =
          std::ranges::any_of(restarts, [&](Period restart) { return overlap(restart, when); });
      add_for_node(is_restart ? Kind::restart : Kind::clear, port, when);
    }
  }

  // pmad's totals begin again with each boot.
  void add_restarts_of_listed(const PortRef& port, const PortTimeline& past) {
    for (const Period& when : past.restarts) {
      if (overlap(when, question_.window)) events_.push_back({Kind::restart, when, port});
    }
  }

  // A new node is reported as a replacement if another node was on its cable and has gone.
  void add_if_new(const PortRef& port, const PortTimeline& past) {
    if (past.links.empty() || port.node->is_aggregation()) return;
    const auto& [when, link] = past.links.front();
    if (!is_first_seen(port, when) || !link.peer || !overlap(when, question_.window)) return;
    const SeenLink& far = timeline_.link_at(*link.peer, when.since);
    // Discovery may only have failed to see it before.
    if (far.unexplored != Unexplored::no) return;
    const bool replaces = far.peer && far.peer->whole_node() != port.whole_node() &&
                          far.peer->node->is_switch() == port.node->is_switch() &&
                          !timeline_.link_at(*far.peer, when.until).is_reached;
    if (told_.emplace(Kind::added, port.node->guid, when.until).second)
      events_.push_back(
          {replaces ? Kind::replaced : Kind::added, when, port, {}, replaces ? far.peer : std::nullopt});
  }

  bool is_first_seen(const PortRef& port, Period round) const {
    const auto names = timeline_.nodes.find(port.node->guid);
    return round.since >= timeline_.first_round() && names != timeline_.nodes.end() &&
           names->second.front().when == round;
  }

  void add_managers() {
    for (size_t index = 1; index < timeline_.subnet.size(); ++index) {
      const auto& [when, subnet] = timeline_.subnet[index];
      if (subnet.manager && subnet.manager != timeline_.subnet[index - 1].value.manager)
        add_for_node(Kind::manager, *subnet.manager, when);
    }
  }

  size_t hosts_among(const std::vector<Lid>& lids, WallTime time) const {
    const SubnetStatus* subnet = value_at(timeline_.subnet, time);
    const unsigned lids_each = 1U << (subnet != nullptr ? subnet->lmc : 0);
    const auto is_among = [&](const PortRef& port) {
      const Lid lid = timeline_.link_at(port, time).lid;
      const auto next = std::ranges::lower_bound(lids, lid);
      return is_unicast(lid) && next != lids.end() && raw(*next) < raw(lid) + lids_each;
    };
    return std::ranges::count_if(links_.hosts,
                                 [&](const auto& ports) { return std::ranges::any_of(ports, is_among); });
  }

  void add_reroutes() {
    for (const auto& [when, lids] : timeline_.reroutes(question_.window)) {
      const size_t count =
          question_.scope.kind == ScopeKind::hosts ? hosts_among(lids, when.until) : lids.size();
      if (count > 0) events_.push_back({.kind = Kind::reroute, .when = when, .count = count});
    }
  }

  void add_link_changes(const PortRef& port, const PortTimeline& past) {
    std::optional<std::pair<Link, std::optional<PortRef>>> last;
    for (const auto& [when, status] : past.links) {
      const std::pair now{Link{status.state, status.rate, status.lid}, status.peer};
      if (std::exchange(last, now) != now && when.until >= question_.window.since &&
          when.since <= question_.window.until)
        events_.push_back({Kind::link, when, port, status.peer, {}, now.first});
    }
  }

  // A node has gone if one of its links is down and none is up. Empty if discovery merely did not reach it.
  std::optional<bool> is_there(const PortRef& end, WallTime time) const {
    std::optional<bool> there;
    bool is_silent = false;
    for (auto port = timeline_.ports.lower_bound(end.whole_node());
         port != timeline_.ports.end() && port->first.node->guid == end.node->guid; ++port) {
      const SeenLink& link = port->second.link_at(time);
      if (link.is_up()) return true;
      if (link.peer && link.state == LinkState::down) there = false;
      is_silent |= link.peer && timeline_.link_at(*link.peer, time).is_up();
    }
    return is_silent ? std::nullopt : there;
  }

  void add_arrivals_and_departures(const PortRef& port, const PortTimeline& past) {
    if (past.links.size() < 2) return;
    std::optional<bool> was_there;
    for (const auto& [when, status] : past.links) {
      if (when.since >= question_.window.until) break;
      const std::optional<bool> there = is_there(port, when.until);
      if (!there) continue;
      if (was_there && was_there != there) add_for_node(*there ? Kind::came : Kind::went, port, when);
      was_there = there;
    }
  }

  void add_downtimes() {
    for (const Comment& comment : timeline_.comments) {
      const auto is_covered = [&](const auto& entry) {
        return links_.includes(entry.first) &&
               comment.covers(*timeline_.port_at(entry.first, comment.when.until).node);
      };
      if (comment.is(Comment::Kind::downtime) && overlap(comment.when, question_.window) &&
          std::ranges::any_of(timeline_.ports, is_covered))
        events_.push_back({.kind = Kind::downtime, .when = comment.when, .comment = comment});
    }
  }

  void add_congestion() {
    for (const auto& [port, when, share] : timeline_.congestion(question_.window)) {
      if (!links_.includes(port)) continue;
      events_.push_back({.kind = Kind::congestion,
                         .when = when,
                         .port = port,
                         .peer = timeline_.link_at(port, when.until).peer,
                         .share = share,
                         .use = links_.use_of({port})});
    }
  }

  Timeline& timeline_;
  const Question& question_;
  const ScopedLinks& links_;
  const PortCounts& counts_;
  std::multimap<PortRef, Period> of_switches_;  // their restarts
  std::vector<FabricEvent> events_;
  std::set<std::tuple<Kind, Guid, WallTime>> told_;
};

}  // namespace

std::vector<FabricEvent> events_in(Timeline& timeline, const Question& question, const ScopedLinks& links,
                                   const PortCounts& counts, const std::vector<Restart>& restarts,
                                   const Port* asked) {
  return EventFinder(timeline, question, links, counts, restarts).find(asked);
}

}  // namespace pmad
