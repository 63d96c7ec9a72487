#include "assess/latest_round.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "counters/step.hpp"
#include "model/congestion.hpp"

namespace pmad {
namespace {

// Congestion is described by the last interval, and gets a note only if the port waited a lot.
void describe_congestion(std::vector<Finding>& findings, const Timeline& timeline, const Port& port,
                         Side side) {
  const auto waiting = std::ranges::find_if(findings, [&](const Finding& finding) {
    return finding.side == side && finding.kind == "congested"_kind;
  });
  if (waiting == findings.end()) return;
  auto change = change_since(timeline.previous, port);
  if (!change) change = change_since(timeline.baseline, port);
  if (!waiting->is_fault() && !(change && (waiting->is_saturated || is_congested(port, *change)))) {
    findings.erase(waiting);
  } else if (change && change->counted[kXmitWait].value_or(0) > 0) {
    waiting->value = share_waiting(port, *change);
    waiting->load = share_sending(port, *change);
    if (waiting->is_fault()) return;
    waiting->count = change->counted[kXmitWait];
    waiting->span = std::chrono::round<Millis>(std::max(change->elapsed, Duration()));
  }
}

// The host knows when its counts were made, so its verdict takes their place. It does not read FEC's
// counters.
void add_verdict(std::vector<Finding>& findings, const std::vector<Finding>& verdict, Side side) {
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.side == side && takes_threshold(finding.counter) && finding.kind != "congested"_kind;
  });
  for (Finding finding : verdict) {
    finding.side = side;
    finding.is_of_another_port = !finding.port.empty();
    if (finding.kind != "congested"_kind || finding.is_fault()) findings.push_back(std::move(finding));
  }
}

// PortRcvErrorDetails and PortXmitDiscardDetails explain a fault.
void add_details(std::vector<Finding>& findings, const Timeline& timeline, const Port& port, Side side) {
  const Port* old = timeline.baseline ? find_port(timeline.baseline->ports, port.self) : nullptr;
  const Details none;
  const Details& before = old != nullptr && port.continues(*old) ? old->details : none;
  for (const auto& [info, value] : port.details) {
    if (info->layout > DetailLayout::xmit_discards) continue;
    const auto earlier = std::ranges::find(before, info, &Detail::info);
    const uint64_t count = earlier == before.end() ? value : step_between(earlier->value, value).counted;
    if (count == 0) continue;
    findings.push_back({.kind = "errors"_kind,
                        .severity = Severity::note,
                        .side = side,
                        .counter = info->name,
                        .count = count,
                        .dating = earlier == before.end() ? Dating::undated : Dating::in_window});
  }
}

void add_end(std::vector<Finding>& findings, const Timeline& timeline, const PortRef& end,
             const std::optional<PortRef>& other, Side side) {
  const FabricSnapshot& latest = *timeline.latest;
  const auto verdict = latest.verdicts.find(end);
  if (findings.empty() && verdict == latest.verdicts.end()) return;
  const Port* port = find_port(latest.ports, end);
  if (port == nullptr || port->peer != other) {
    std::erase_if(findings, [&](const Finding& finding) {
      return finding.side == side && finding.kind == "congested"_kind && !finding.is_fault();
    });
    return;
  }
  describe_congestion(findings, timeline, *port, side);
  if (verdict != latest.verdicts.end()) add_verdict(findings, verdict->second, side);
  bool has_own_fault = false;
  for (Finding& finding : findings) {
    if (finding.side != side) continue;
    if (finding.kind == "unread"_kind) finding.detail = "not read: " + port->error;
    has_own_fault |= finding.is_fault() && !finding.counter.empty();
  }
  if (has_own_fault) add_details(findings, timeline, *port, side);
}

}  // namespace

void add_latest_round(std::vector<Finding>& findings, const Timeline& timeline, const Cable& cable) {
  add_end(findings, timeline, cable.near, cable.far, Side::near);
  if (cable.far) add_end(findings, timeline, *cable.far, cable.near, Side::far);
}

}  // namespace pmad
