#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <tuple>
#include <utility>

#include "model/directory.hpp"
#include "model/host_ranges.hpp"
#include "page/entries.hpp"
#include "render/report_text.hpp"
#include "render/traffic_text.hpp"

namespace pmad {
namespace {

using EventKind = FabricEvent::Kind;
using Events = std::vector<const FabricEvent*>;

bool is_of_a_cable(EventKind kind) {
  return kind == EventKind::link || kind == EventKind::cable || kind == EventKind::congestion;
}

std::string_view label_of(EventKind kind) {
  return kind == EventKind::congestion ? "congested" : FabricEvent::kKindNames.at(raw(kind));
}

// Groups the events: one entry for a node's going and coming, and one for all subnet manager changes.
auto story_of(const FabricEvent& event) {
  std::optional<PortRef> port = event.kind == EventKind::manager ? std::nullopt : event.port;
  if (port && !is_of_a_cable(event.kind)) port = port->whole_node();
  return std::tuple(event.kind == EventKind::came ? EventKind::went : event.kind, port,
                    event.comment ? event.comment->id : fold_hosts(event.leaves), event.is_of_a_restart);
}

std::string title_for(const Report& report, const FabricEvent& event) {
  if (event.kind == EventKind::manager) return "The subnet manager";
  if (event.comment) return event.comment->subject;
  if (event.port) return is_of_a_cable(event.kind) ? "" : report.name_of(*event.port->node);
  return event.kind == EventKind::reroute ? "The routes" : fold_hosts(event.leaves);
}

// A node's going and coming is left off the time line if its link's fault is shown there.
bool is_told_by_a_fault(const Report& report, const FabricEvent& event) {
  if (!event.port || (event.kind != EventKind::went && event.kind != EventKind::came)) return false;
  const auto is_of_the_node = [node = event.port->whole_node()](const PortRef& end) {
    return end.whole_node() == node;
  };
  const auto meets = [&](const Incident& fault) { return overlap(fault.when, event.when); };
  return std::ranges::any_of(report.subjects, [&](const Subject& subject) {
    return std::ranges::any_of(subject.faults, meets) &&
           std::ranges::any_of(ends_of(subject), is_of_the_node);
  });
}

PageEntry::Place place_for(const Report& report, const Events& story) {
  if (story.front()->is_of_a_restart) return PageEntry::Place::restarts;
  const auto is_told = [&](const FabricEvent* event) { return is_told_by_a_fault(report, *event); };
  return std::ranges::all_of(story, is_told) ? PageEntry::Place::list : PageEntry::Place::lane;
}

PageEntry story_entry(const Report& report, Events events) {
  std::ranges::stable_sort(events, {}, [](const FabricEvent* event) { return event->when.until; });
  const FabricEvent& last = *events.back();
  PageEntry entry{.kind = label_of(events.front()->kind),
                  .mark = last.kind == EventKind::congestion ? Mark::congested : Mark::note,
                  .place = place_for(report, events),
                  .key = label_of(events.front()->kind),
                  .title = title_for(report, last),
                  .parts = {{}}};
  if (last.port && is_of_a_cable(last.kind)) {
    entry.cables = {last.peer ? CableEnds::of(*last.port, last.peer) : CableEnds::at(report, *last.port)};
  } else if (last.port) {
    entry.nodes = {last.port->node};
  }
  for (const FabricEvent* event : events) {
    entry.parts.front().lines.push_back(
        {event_text(report, *event), period_text(report, event->when), event->when, entry.mark});
  }
  return entry;
}

// Nodes that have the same story in the same rounds, as those of a new rack do, share an entry.
std::vector<PageEntry> with_like_stories_joined(std::vector<PageEntry> entries) {
  std::vector<PageEntry> joined;
  std::map<std::tuple<std::string_view, PageEntry::Place, std::vector<WallTime>>, size_t> places;
  for (PageEntry& entry : entries) {
    std::vector<WallTime> rounds;
    for (const PageLine& line : entry.parts.front().lines)
      rounds.push_back(line.period.value_or(Period{}).until);
    const size_t place =
        entry.nodes.empty()
            ? joined.size()
            : places.try_emplace({entry.kind, entry.place, rounds}, joined.size()).first->second;
    if (place == joined.size()) {
      joined.push_back(std::move(entry));
      continue;
    }
    joined[place].nodes.push_back(entry.nodes.front());
    std::ranges::move(entry.parts.front().lines, std::back_inserter(joined[place].parts.front().lines));
  }
  for (PageEntry& entry : joined) {
    std::vector<std::string> names;
    for (const NodePtr& node : entry.nodes) {
      const std::string_view host = node->is_switch() ? "" : host_of(node->name);
      names.push_back(host.empty() ? short_name(*node) : std::string(host));
    }
    if (names.size() > 1) entry.title = fold_hosts(std::move(names));
  }
  return joined;
}

// As in the text, the worst congestion comes first, and of other kinds the latest.
void add_stories(const Report& report, std::vector<PageEntry>& entries) {
  Events events;
  for (const FabricEvent& event : std::views::reverse(report.events)) events.push_back(&event);
  std::ranges::stable_sort(events, std::greater(), [](const FabricEvent* event) {
    return std::pair(!event->is_of_a_restart, event->share);
  });
  NoteLimit limit;
  std::map<decltype(story_of(FabricEvent())), size_t> places;
  std::vector<Events> stories;
  for (const FabricEvent* event : events) {
    if (!limit.admits(label_of(event->kind))) continue;
    const auto [place, is_new] = places.try_emplace(story_of(*event), stories.size());
    (is_new ? stories.emplace_back() : stories[place->second]).push_back(event);
  }
  std::vector<PageEntry> told;
  told.reserve(stories.size());
  for (Events& story : stories) {
    std::ranges::reverse(story);
    told.push_back(story_entry(report, std::move(story)));
  }
  std::ranges::move(with_like_stories_joined(std::move(told)), std::back_inserter(entries));
  limit.tell_of_the_rest(entries);
}

void add_restart_groups(const Report& report, std::vector<PageEntry>& entries) {
  if (report.restarts.empty()) return;
  const Directory directory(report.snapshot->ports);
  for (const RestartGroup& restarts : std::views::reverse(report.restarts)) {
    PageEntry& entry = entries.emplace_back(PageEntry{
        .kind = "restarted",
        .place = has_time_line(report) ? PageEntry::Place::lane : PageEntry::Place::list,
        .key = "restarted",
        .title = fold_hosts(restarts.hosts),
        .parts = {
            {.lines = {{"restarted", period_text(report, restarts.when, false, " to "), restarts.when}}}}});
    for (const std::string& host : restarts.hosts) {
      if (const PortList ports = directory.of_host(host); !ports.empty())
        entry.nodes.push_back(ports.front()->self.node);
    }
  }
}

}  // namespace

std::vector<PageEntry> event_entries(const Report& report) {
  std::vector<PageEntry> entries;
  add_restart_groups(report, entries);
  add_stories(report, entries);
  if (const auto busiest = busiest_port(report)) {
    const PortRef& port = busiest->port->self;
    const std::string text =
        fmt::format("{}: sent {}", report.name_of(port), fmt::join(busiest->facts, ", "));
    entries.push_back({.kind = "busiest",
                       .key = "busiest",
                       .cables = {CableEnds::at(report, port)},
                       .parts = {{.lines = {{text}}}}});
  }
  return entries;
}

}  // namespace pmad
