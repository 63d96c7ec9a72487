#include <algorithm>
#include <tuple>

#include "base/fail.hpp"
#include "host/host_verdict.hpp"

namespace pmad {
namespace {

constexpr size_t kMaxBurstsListed = 200;

std::vector<Event> events_within(const History& history, Time start, Time end) {
  std::vector<Event> events;
  for (const auto& [topic, series] : history.series) {
    if (is_routine(topic.counter)) continue;
    auto recent = ending_after(series, start);
    recent = {recent.begin(), std::ranges::find_if(recent, [&](auto& next) { return next.first > end; })};
    const bool comes_in_bursts = topic.kind == EventKind::errors || topic.kind == EventKind::congestion ||
                                 topic.kind == EventKind::set;
    for (Occurrence& occurrence :
         comes_in_bursts ? in_bursts(recent, kMaxBurstsListed) : Series(recent.begin(), recent.end())) {
      events.push_back({topic, std::move(occurrence)});
    }
  }
  return events;
}

void require_named_ports(const Inquiry& inquiry, const Evidence& evidence) {
  for (const PortPattern& pattern : inquiry.ports) {
    const auto is_named = [&](const PortLabel& port) { return port.matches(pattern); };
    if (std::ranges::any_of(evidence.watched, is_named, &HostPort::label)) continue;
    fail("{}: {}", pattern.text(),
         std::ranges::any_of(evidence.passed_over, is_named) ? "is not watched; see pmactl doctor"
                                                             : "device or port is missing");
  }
}

}  // namespace

EventList list_events(const Inquiry& inquiry, const Evidence& evidence) {
  require_named_ports(inquiry, evidence);
  const Instant now = evidence.now;
  std::vector<std::pair<Event, const HostPort*>> found;
  for (const HostPort& port : evidence.watched) {
    if (!inquiry.names(port.label)) continue;
    const WallClock& clock = port.history.clock;
    const Time end = inquiry.end_on(clock, now);
    const Time start = inquiry.since ? start_of(*inquiry.since, clock, now) : end - kDefaultWindow;
    for (Event& event : events_within(port.history, start, end)) found.emplace_back(std::move(event), &port);
  }
  std::ranges::sort(found, {}, [](const auto& entry) {
    return std::tie(entry.first.occurrence.first, entry.second, entry.first.topic);
  });
  EventList list{.cursor = now.time};
  for (const auto& [event, port] : found) {
    const auto& [first, last, count, unwatched, detail] = event.occurrence;
    const WallClock& clock = port->history.clock;
    // A gap begins just after the last moment of the earlier boot.
    const bool follows_a_boot =
        event.topic.kind == EventKind::lost || event.topic.kind == EventKind::rebooted;
    list.events.push_back({port->label.name(), std::string(kind_info(event.topic.kind).name),
                           event_text(event), event.topic.counter, detail, count, unwatched,
                           clock.reading_at(follows_a_boot ? first - 1ns : first, now),
                           clock.reading_at(last, now)});
  }
  return list;
}

}  // namespace pmad
