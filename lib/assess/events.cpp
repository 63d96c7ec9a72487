#include "assess/events.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "assess/cable_changes.hpp"

namespace pmad {
namespace {

class EventFinder {
 public:
  EventFinder(Timeline& timeline, const Question& question, const ScopedLinks& links,
              const PortCounts& counts)
      : timeline_(timeline), question_(question), links_(links), counts_(counts) {}

  std::vector<FabricEvent> find(const Port* asked) {
    if (asked == nullptr) {
      add_managers();
      add_reroutes();
    }
    std::vector<PortRef> with_modules;
    for (const auto& [port, past] : timeline_.ports) {
      if (!links_.includes(port)) continue;
      for (const Period& restart : past.restarts)
        add_for_node(lost_link(past, restart) ? Kind::restart : Kind::clear, port, restart);
      if (asked != nullptr && port == asked->self) add_link_changes(port, past);
      if (question_.scope.kind == ScopeKind::fabric) add_arrivals_and_departures(port, past);
      if (!past.modules.empty()) with_modules.push_back(port);
    }
    add_congestion();
    std::ranges::move(cable_changes(timeline_, with_modules, question_), std::back_inserter(events_));
    for (FabricEvent& event : events_) {
      for (std::optional<PortRef>* end : {&event.port, &event.peer}) {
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
  bool lost_link(const PortTimeline& past, Period when) const {
    const auto is_interruption = [&](const Dated<SeenLink>& change) {
      return change.value.state != LinkState::active && change.when.until > when.since &&
             change.when.until <= when.until;
    };
    if (std::ranges::any_of(past.links, is_interruption)) return true;
    const SeenLink* status = value_at(past.links, when.until);
    const auto far = status != nullptr && status->peer ? counts_.find(*status->peer) : counts_.end();
    const CounterFacts* downs = far != counts_.end() ? far->second.find(kCounters[kLinkDowns].name) : nullptr;
    return downs != nullptr && sum_in(downs->rises, when).possible > 0;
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
        events_.push_back({Kind::link, when, port, status.peer, now.first});
    }
  }

  bool has_a_link(const PortRef& end, WallTime time) const {
    for (auto port = timeline_.ports.lower_bound(end.whole_node());
         port != timeline_.ports.end() && port->first.node->guid == end.node->guid; ++port) {
      if (timeline_.link_at(port->first, time).is_up()) return true;
    }
    return false;
  }

  void add_arrivals_and_departures(const PortRef& port, const PortTimeline& past) {
    for (const auto& [when, status] : past.links) {
      if (!overlap(when, question_.window) || when.since < timeline_.first_round()) continue;
      const bool is_there = has_a_link(port, when.until);
      if (is_there != has_a_link(port, when.since))
        add_for_node(is_there ? Kind::came : Kind::went, port, when);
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
  std::vector<FabricEvent> events_;
  std::set<std::tuple<Kind, Guid, WallTime>> told_;
};

}  // namespace

std::vector<FabricEvent> events_in(Timeline& timeline, const Question& question, const ScopedLinks& links,
                                   const PortCounts& counts, const Port* asked) {
  return EventFinder(timeline, question, links, counts).find(asked);
}

}  // namespace pmad
