#include "history/event.hpp"

#include <fmt/format.h>

#include <tuple>

#include "counters/ethernet.hpp"
#include "counters/table.hpp"

namespace pmad {
namespace {

std::string_view headline_of(EventKind kind) {
  switch (kind) {
    case EventKind::first_seen: return "first seen";
    case EventKind::unwatched: return "not watched";
    case EventKind::rebooted: return "host was rebooted";
    case EventKind::lost: return "nothing is known";
    case EventKind::seen_again: return "first seen in this boot";
    case EventKind::replaced: return "another adapter took its place";
    case EventKind::lent: return "device was lent to another network namespace";
    case EventKind::bonding: return "device joined or left a bond";
    case EventKind::pcie_changed: return "PCIe link changed";
    case EventKind::forgotten: return "the present was accepted as right, by pmactl forget";
    case EventKind::device_added: return "device came back";
    case EventKind::link_down: return "link went down";
    case EventKind::member_down: return "went down";
    case EventKind::member_up: return "came up";
    case EventKind::gid_moved: return "an address moved";
    case EventKind::setup_changed: return "set-up changed";
    case EventKind::device_removed: return "device was removed";
    case EventKind::link_up: return "link came up";
    case EventKind::rate_changed: return "rate changed";
    case EventKind::lid_changed: return "LID changed";
    case EventKind::reset: return "someone else reset the hardware's counters";
    case EventKind::saturated:
    case EventKind::set:
    case EventKind::congestion:
    case EventKind::errors: break;
  }
  return {};
}

}  // namespace

void Occurrence::absorb(const Occurrence& later) {
  first = std::min(first, later.first);
  last = later.last;
  count = saturating_add(count, later.count);
  unwatched = later.unwatched;
  detail = later.detail;
}

bool happened_before(const Event& a, const Event& b) {
  return std::tie(a.occurrence.first, a.topic) < std::tie(b.occurrence.first, b.topic);
}

std::string event_text(const Event& event) {
  const auto& [topic, occurrence] = event;
  const auto span = std::chrono::floor<Millis>(occurrence.last - occurrence.first);
  if (topic.kind == EventKind::saturated) {
    return topic.counter +
           " is saturated at its source and counts no further; see clear_saturated in pmad.toml(5)";
  }
  if (topic.kind == EventKind::set) {
    if (occurrence.count == 1) return occurrence.detail;
    return fmt::format("{} (one of {} in {})", occurrence.detail, occurrence.count, span_text(span));
  }
  std::string text(headline_of(topic.kind));
  if (topic.kind == EventKind::member_down || topic.kind == EventKind::member_up)
    text = fmt::format("bond member {} {}", topic.counter, text);
  if (topic.kind == EventKind::errors || topic.kind == EventKind::congestion) {
    const auto counter = EthernetCounter::parse(topic.counter);
    text = fmt::format("{} +{}{}", counter.measure, occurrence.count, counter.place());
  } else if (occurrence.count > 1) {
    text += fmt::format(" {} times", occurrence.count);
  }
  if (occurrence.unwatched) {
    text += " while not watched";
  } else if ((topic.kind == EventKind::unwatched || topic.kind == EventKind::lost) && occurrence.count == 1) {
    text += " for " + span_text(span);
  } else if (span > 0ms) {
    text += " in " + span_text(span);
  }
  return occurrence.detail.empty() ? text : text + ": " + occurrence.detail;
}

}  // namespace pmad
