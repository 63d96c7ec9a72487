#include <utility>

#include "health/explained_links.hpp"

namespace pmad {
namespace {

class EventFinder {
 public:
  EventFinder(RecordedFabric& fabric, const ExplainQuestion& question, const ExplainedLinks& links,
              const RecordedCounts& counts)
      : fabric_(fabric), question_(question), links_(links), counts_(counts) {}

  std::vector<FabricEvent> find() {
    if (!question_.port) {
      add_managers();
      add_reroutes();
    }
    for (const auto& [key, port] : fabric_.ports) {
      if (!links_.includes(key)) continue;
      for (const Period& restart : port.restarts)
        add_for_node(lost_link(port, restart) ? Kind::restart : Kind::clear, key, restart);
      if (key == question_.port) add_link_changes(key, port);
    }
    if (question_.hosts.empty() && !question_.port) add_arrivals_and_departures();
    add_congestion();
    add_cable_news();
    std::ranges::stable_sort(events_, {}, [](const FabricEvent& event) { return event.when.until; });
    return std::move(events_);
  }

 private:
  using Kind = FabricEvent::Kind;

  // Once for all the node's ports.
  void add_for_node(Kind kind, PortKey port, Period when) {
    if (overlap(when, question_.window) && told_.emplace(kind, port.first, when.until).second)
      events_.push_back({kind, when, links_.named(port, when.until)});
  }

  // Counters also begin again when someone clears them. Only a restart takes the link down.
  bool lost_link(const RecordedPort& port, Period when) const {
    const auto is_interruption = [&](const Dated<RecordedLink>& change) {
      return change.value.state != LinkState::active && change.when.until > when.since &&
             change.when.until <= when.until;
    };
    if (std::ranges::any_of(port.changes, is_interruption)) return true;
    const RecordedLink* status = value_at(port.changes, when.until);
    const auto far = status != nullptr && status->peer ? counts_.find(*status->peer) : counts_.end();
    return far != counts_.end() && std::ranges::any_of(far->second, [&](const CounterFacts& counter) {
             return counter.name == kCounters[kLinkDowns].name && sum_in(counter.rises, when).possible > 0;
           });
  }

  void add_managers() {
    for (size_t index = 1; index < fabric_.subnet.size(); ++index) {
      const auto& [when, subnet] = fabric_.subnet[index];
      if (subnet.manager && subnet.manager != fabric_.subnet[index - 1].value.manager)
        add_for_node(Kind::manager, *subnet.manager, when);
    }
  }

  size_t hosts_among(const std::vector<Lid>& lids, WallTime time) const {
    const RecordedSubnet* subnet = value_at(fabric_.subnet, time);
    const unsigned lids_each = 1U << (subnet != nullptr ? subnet->lmc : 0);
    const auto is_among = [&](PortKey port) {
      const RecordedLink* status = value_at(fabric_.ports.at(port).changes, time);
      if (status == nullptr) return false;
      const auto next = std::ranges::lower_bound(lids, status->lid);
      return next != lids.end() && raw(*next) < raw(status->lid) + lids_each;
    };
    return std::ranges::count_if(links_.hosts,
                                 [&](const auto& ports) { return std::ranges::any_of(ports, is_among); });
  }

  void add_reroutes() {
    for (const auto& [when, lids] : fabric_.reroutes(question_.window)) {
      const size_t count = question_.hosts.empty() ? lids.size() : hosts_among(lids, when.until);
      if (count > 0) events_.push_back({.kind = Kind::reroute, .when = when, .count = count});
    }
  }

  void add_link_changes(PortKey key, const RecordedPort& port) {
    std::optional<std::pair<Link, std::optional<PortKey>>> last;
    for (const auto& [when, status] : port.changes) {
      const std::pair now{Link{status.state, status.rate, status.lid}, status.peer};
      if (std::exchange(last, now) == now || when.until < question_.window.since ||
          when.since > question_.window.until)
        continue;
      events_.push_back({Kind::link, when, links_.named(key, when.until),
                         status.peer ? std::optional(links_.named(*status.peer, when.until)) : std::nullopt,
                         now.first});
    }
  }

  bool is_reached(Guid node, WallTime time) const {
    for (auto port = fabric_.ports.lower_bound({node, 0});
         port != fabric_.ports.end() && port->first.first == node; ++port) {
      const RecordedLink* status = value_at(port->second.changes, time);
      if (status != nullptr && status->state > LinkState::down) return true;
    }
    return false;
  }

  void add_arrivals_and_departures() {
    for (const auto& [key, port] : fabric_.ports) {
      for (const auto& [when, status] : port.changes) {
        if (!overlap(when, question_.window) || when.since < fabric_.watched.front().since) continue;
        const bool is_there = is_reached(key.first, when.until);
        if (is_there != is_reached(key.first, when.since))
          add_for_node(is_there ? Kind::came : Kind::went, key, when);
      }
    }
  }

  void add_cable_news() {
    std::vector<PortKey> ports;
    for (const auto& [key, port] : fabric_.ports) {
      if (!port.modules.empty() && links_.includes(key)) ports.push_back(key);
    }
    for (const CableNews& news : cable_news(fabric_, ports, question_.window, question_.thresholds))
      events_.push_back({.kind = Kind::cable,
                         .when = news.when,
                         .port = links_.named(news.port, news.when.until),
                         .cable = news});
  }

  void add_congestion() {
    for (const auto& [port, when, share] : fabric_.congestion(question_.window)) {
      if (!links_.includes(port)) continue;
      FabricEvent event{Kind::congestion, when, links_.named(port, when.until)};
      const RecordedLink* status = value_at(fabric_.ports.at(port).changes, when.until);
      if (status != nullptr && status->peer) event.peer = links_.named(*status->peer, when.until);
      event.share = share;
      event.use = links_.use_of(port);
      events_.push_back(std::move(event));
    }
  }

  RecordedFabric& fabric_;
  const ExplainQuestion& question_;
  const ExplainedLinks& links_;
  const RecordedCounts& counts_;
  std::vector<FabricEvent> events_;
  std::set<std::tuple<Kind, Guid, WallTime>> told_;
};

}  // namespace

std::vector<FabricEvent> events_in(RecordedFabric& fabric, const ExplainQuestion& question,
                                   const ExplainedLinks& links, const RecordedCounts& counts) {
  return EventFinder(fabric, question, links, counts).find();
}

}  // namespace pmad
