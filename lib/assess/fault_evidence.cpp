#include "assess/fault_evidence.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "assess/assess.hpp"
#include "assess/link_losses.hpp"
#include "base/text.hpp"
#include "judge/measures.hpp"

namespace pmad {
namespace {

// A link at the limit of one bad bit in 10^12 would make eight errors in so many bytes.
constexpr double kCleanBytes = 1e12;

std::array<PortRef, 2> cable_ends(const Fault& fault) {
  return {fault.subject.near, fault.subject.far.value_or(fault.subject.near)};
}

Life::Module module_at(const SnapshotPtr& snapshot, const PortRef& end) {
  const Port* port = snapshot ? find_port(snapshot->ports, end) : nullptr;
  if (port == nullptr || !port->phy) return {};
  const CableModule cable = port->phy->cable.value_or(CableModule{});
  return {printable(cable.serial), printable(cable.part)};
}

// The cable may be out already, or another may be in.
Life::Module module_before(const Timeline& timeline, const PortRef& end, WallTime time) {
  if (Life::Module last = module_at(timeline.previous, end); !last.serial.empty()) return last;
  const Life::Module now = module_at(timeline.latest, end);
  const ModuleStatus* then = value_at(timeline.past_of(end).modules, time);
  return then == nullptr || then->serial.empty() || printable(then->serial) == now.serial
             ? now
             : Life::Module{printable(then->serial)};
}

bool has_new_cable(const Fault& fault, const Timeline& timeline) {
  const auto& modules = fault.life.modules;
  for (size_t side = 0; const PortRef& end : cable_ends(fault)) {
    const std::string serial = module_at(timeline.latest, end).serial;
    if (!modules.at(side++).serial.empty() && !serial.empty() &&
        std::ranges::count(modules, serial, &Life::Module::serial) == 0)
      return true;
  }
  return false;
}

// A fault that has come back after clean traffic must then stay away for twice as long as it did.
Millis clean_time_for(const Fault& fault, const Faults& faults) {
  Millis time = kRecentWindow;
  for (auto [entry, last] = faults.equal_range(key_of(fault.subject)); entry != last; ++entry) {
    const Fault& earlier = entry->second;
    if (earlier.life.was_repaired()) time = kRecentWindow;
    if (earlier.life.has_ended_by(Life::End::clean_traffic))
      time = std::clamp(2 * (fault.life.since - earlier.last_shown), kRecentWindow, kRecurrenceWindow);
  }
  return time;
}

// Errors are counted by the receiver, so only traffic into that end clears them. Traffic in either direction
// clears any other fault.
bool has_carried_enough(const Fault& fault) {
  const auto is_enough = [](const Fault::CleanTraffic& clean) { return clean.bytes >= kCleanBytes; };
  return std::ranges::all_of(fault.settled, [&](const Finding& finding) {
    const bool is_of_an_end = !finding.counter.empty() && finding.kind != "link_down"_kind;
    return is_of_an_end ? is_enough(fault.clean.at(raw(finding.side)))
                        : std::ranges::any_of(fault.clean, is_enough);
  });
}

}  // namespace

bool is_damage(const Finding& finding) {
  // An undated bit error rate is left out, because the next reading of the physical layer replaces it.
  if (!finding.host_text.empty() || finding.is_of_another_port ||
      (finding.value && finding.dating == Dating::undated))
    return false;
  if (finding.kind == "not_active"_kind) return finding.state == LinkState::down;
  if (finding.kind == "errors"_kind)
    return measure_named(finding.counter).measure_class == MeasureClass::link_error;
  return finding.kind == "link_down"_kind || finding.kind == "member_down"_kind ||
         finding.kind == "rate"_kind || finding.kind == "bit_errors"_kind ||
         finding.kind == "raw_errors"_kind;
}

bool needs_evidence(const Finding& finding, const Fault& fault) {
  return fault.subject.is_cable() && is_damage(finding) &&
         !(fault.has_never_worked && finding.kind == "not_active"_kind);
}

bool is_counted_in(const Finding& count, const Finding& down) {
  return !count.row().is_state && down.kind == "not_active"_kind && down.period && count.period &&
         count.period->since >= down.period->since - kReadingSkew && count.period->since < down.period->until;
}

void note_modules(Fault& fault, const Timeline& timeline) {
  for (size_t side = 0; const PortRef& end : cable_ends(fault)) {
    Life::Module& kept = fault.life.modules.at(side++);
    const Life::Module now = module_at(timeline.latest, end);
    // A fault that opens in the round that first sees a new cable belongs to the new cable.
    const auto [first, last] = timeline.faults.equal_range(key_of(fault.subject));
    const bool follows_another = std::any_of(first, last, [&](const auto& entry) {
      const Life& earlier = entry.second.life;
      return earlier.closed && earlier.was_repaired() && earlier.closed->time >= fault.life.since;
    });
    if (fault.life.opened == timeline.last_round() && !follows_another)
      kept = module_before(timeline, end, fault.life.since);
    if (!now.serial.empty() && (kept.serial.empty() || kept.serial == now.serial)) kept = now;
  }
}

std::optional<Life::End> repair_seen(const Fault& fault, const Timeline& timeline) {
  const Subject& subject = fault.subject;
  const WallTime now = timeline.last_round();
  const auto is_forgotten = [&](const PortRef& end) {
    return timeline.past_of(end).forgotten >= fault.life.opened;
  };
  if (subject.outage) {
    const auto is_gone = [&](const auto& link) { return is_forgotten(link[0]) || is_forgotten(link[1]); };
    return std::ranges::all_of(subject.outage->links, is_gone) ? std::optional(Life::End::forgotten)
                                                               : std::nullopt;
  }
  if (!subject.is_cable()) return std::nullopt;
  const auto [near, far] = cable_ends(fault);
  if (is_forgotten(near) || is_forgotten(far)) return Life::End::forgotten;
  const SeenLink& from_near = timeline.link_at(near, now);
  const SeenLink& from_far = timeline.link_at(far, now);
  const bool leads_elsewhere = (from_near.is_live() && from_near.peer != subject.far) ||
                               (subject.far && from_far.is_live() && from_far.peer != near);
  const bool is_gone = subject.far && !from_near.peer && !from_far.peer && !fault.has_never_worked;
  if (leads_elsewhere || is_gone) return Life::End::recabled;
  if (from_near.state == LinkState::active && has_new_cable(fault, timeline)) return Life::End::new_cable;
  return std::nullopt;
}

// A host's cable stays with the host when it goes to another port of the switch, so that end is tried first.
std::optional<std::array<PortRef, 2>> new_ends_of(const Fault& fault, const Timeline& timeline) {
  const auto is_of_a_working_link = [&](const Finding& finding) {
    return is_damage(finding) && finding.count &&
           std::ranges::none_of(fault.recent,
                                [&](const Finding& down) { return is_counted_in(finding, down); });
  };
  const bool was_unsteady =
      std::ranges::any_of(fault.settled, [](const Finding& old) { return old.kind != "rate"_kind; }) ||
      std::ranges::any_of(fault.recent, is_of_a_working_link);
  if (!fault.subject.far || !was_unsteady) return std::nullopt;
  std::array ends = cable_ends(fault);
  for (const size_t side : {1, 0}) {
    const std::string serial = module_at(timeline.latest, ends.at(side)).serial;
    const std::string& old = fault.life.modules.at(side).serial;
    const SeenLink& link = timeline.link_at(ends.at(side), timeline.last_round());
    if (!link.is_live() || !link.peer || (!serial.empty() && !old.empty() && serial != old)) continue;
    ends.at(1 - side) = timeline.port_at(*link.peer, timeline.last_round());
    return ends;
  }
  return std::nullopt;
}

bool count_clean_traffic(Fault& fault, const Timeline& timeline) {
  if (!fault.subject.is_cable()) return false;
  const WallTime now = timeline.last_round();
  const std::array ends = cable_ends(fault);
  for (size_t side = 0; const PortRef& end : ends) {
    Fault::CleanTraffic& clean = fault.clean.at(side++);
    const Port* port = find_port(timeline.latest->ports, end);
    if (port == nullptr || !port->error.empty()) continue;
    const uint64_t source = port->pmad ? port->pmad->totals_id : raw(end.node->guid) + end.port;
    const std::optional<uint64_t> words = port->counters[kRcvData];
    if (words && clean.reading && *words > *clean.reading && source == clean.source)
      clean.bytes += static_cast<double>(to_bytes(Words{*words - *clean.reading}));
    clean = {clean.bytes, words, source};
  }
  const SeenLink& link = timeline.link_at(ends[0], now);
  return fault.recent.empty() && !fault.life.known && has_carried_enough(fault) &&
         (ends[0].node->is_listed() ? link.is_read : link.state == LinkState::active) &&
         now - fault.last_shown >= clean_time_for(fault, timeline.faults);
}

}  // namespace pmad
