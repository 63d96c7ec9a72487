#include "health/fabric_verdict.hpp"

#include <algorithm>

#include "counters/step.hpp"
#include "health/congestion.hpp"
#include "health/fabric_rates.hpp"
#include "health/judge.hpp"
#include "health/phy_rules.hpp"
#include "health/rules.hpp"
#include "topology/plan_match.hpp"

namespace pmad {
namespace {

const FabricPort* earlier_port(const Ports* earlier, const FabricPort& port) {
  return earlier != nullptr ? find_port(*earlier, port.key()) : nullptr;
}

std::optional<Change> change_from(const Ports* earlier, const FabricPort& port) {
  const FabricPort* old = earlier_port(earlier, port);
  if (old == nullptr || !port.continues(*old)) return std::nullopt;
  return Change::between(old->counters, port.counters);
}

// The key by which findings sort, worst first.
auto rank_of(const Finding& finding) {
  const double shortfall =
      finding.rate && finding.expected ? finding.expected->gbps / finding.rate->gbps() : 0;
  return std::tuple(-raw(finding.severity), trouble_of(finding), finding.state, -shortfall,
                    -finding.value.value_or(0), ~finding.count.value_or(0));
}

class CableJudge {
 public:
  CableJudge(const Ports& ports, const HostVerdicts& verdicts, const FabricHistory& history,
             const Criteria& criteria, WallTime now)
      : verdicts_(verdicts),
        history_(history),
        criteria_(criteria),
        rates_(ports),
        raw_rates_(ports),
        window_{std::max(history.began.value_or(now),
                         criteria.since != nullptr ? WallTime() : now - kRecentWindow),
                now} {}

  std::optional<CableFinding> judge(const FabricPort& near, const FabricPort* far) const {
    const auto expected = expectation_of(near, far);
    std::vector<Finding> findings = judge_link(facts_of(near, far, expected), criteria_.thresholds);
    for (Finding& finding : findings) {
      const bool is_shared = finding.kind == FindingKind::rate && !finding.is_fault();
      if (is_shared && expected) finding.count = expected->links;
    }
    complete(findings, near, Side::near);
    if (far != nullptr) complete(findings, *far, Side::far);
    if (findings.empty()) return std::nullopt;

    std::ranges::stable_sort(findings, {}, rank_of);
    const bool turned = findings.front().side == Side::far;
    for (Finding& finding : findings) {
      const FabricPort& end = far != nullptr && finding.side == Side::far ? *far : near;
      if (finding.port.empty()) finding.port = end.self.name();
      if (end.peer) finding.far_end = end.peer->name();
      if (turned) finding.side = finding.side == Side::far ? Side::near : Side::far;
    }
    const Trouble trouble = trouble_of(findings.front());
    return CableFinding{turned ? far : &near, trouble, std::move(findings), turned ? &near : far};
  }

 private:
  // Null unless the plan has this very cable.
  const ExpectedCable* planned(const FabricPort& port) const {
    const ExpectedCable* cable = criteria_.plan != nullptr ? criteria_.plan->cable_at(port.key()) : nullptr;
    return cable != nullptr && port.peer && cable->other_than(port.key()).key() == port.peer->key() ? cable
                                                                                                    : nullptr;
  }

  // A planned rate takes the place of what other links suggest.
  std::optional<FabricRates::Expectation> expectation_of(const FabricPort& near,
                                                         const FabricPort* far) const {
    const ExpectedCable* cable = planned(near);
    if (cable == nullptr || !cable->rate) return rates_.expected_of(near, far);
    return FabricRates::Expectation{{ExpectedRate::Source::planned, cable->rate->gbps, cable->rate->rate}};
  }

  LinkFacts facts_of(const FabricPort& near, const FabricPort* far,
                     const std::optional<FabricRates::Expectation>& expected) const {
    LinkFacts link{.window = window_};
    link.phy = {phy_of(&near), phy_of(far)};
    link.near = counts_of(near, link.window);
    if (far != nullptr) {
      link.far = counts_of(*far, link.window);
    } else if (!near.self.node->is_listed) {
      // A cable that is gone counts nothing. Of a node that is silent, nothing is known.
      link.far = EndFacts{.counts_link_downs = near.is_down()};
    }
    if (!near.link || !near.peer) return link;

    const FabricPort* old = earlier_port(criteria_.since, near);
    const bool is_as_before = old != nullptr && old->link && old->link->state == near.link->state &&
                              old->link->rate == near.link->rate;
    if (is_as_before && planned(near) == nullptr) return link;
    link.state = LinkState{raw(near.link->state)};
    link.rate = near.link->rate;
    if (expected && (!is_as_before || expected->rate.source == ExpectedRate::Source::planned))
      link.expected.push_back(expected->rate);
    if (is_as_before) return link;
    if (const auto enabled = enabled_rate(near, far)) link.enabled_lanes = enabled->lanes;
    if (const PortHistory* history = history_.find(near.key()); history != nullptr && history->best_rate)
      link.expected.push_back(ExpectedRate::of(ExpectedRate::Source::earlier, *history->best_rate));
    return link;
  }

  PhyFacts phy_of(const FabricPort* end) const {
    return end != nullptr && end->phy ? PhyFacts{end->phy.get(), raw_rates_.of(*end->phy)} : PhyFacts();
  }

  // The window grows to hold whole rounds.
  EndFacts counts_of(const FabricPort& port, Period& window) const {
    const PortHistory* history = history_.find(port.key());
    if (history == nullptr) return {.counts_link_downs = false};
    EndFacts end = history->counts;
    const bool was_followed = history->followed_since <= window_.since + kLongestRound;
    end.counts_link_downs = port.is_down() || (port.error.empty() && port.counters.present[kLinkDowns] &&
                                               !port.counters.saturated[kLinkDowns] && was_followed &&
                                               history->followed_since < history->read_at);
    for (CounterFacts& counter : end.counters) {
      if (criteria_.since == nullptr && history->followed_since < window_.until - kRecentWindow)
        counter.undated = 0;
      for (const Rise& rise : counter.rises) {
        if (rise.last <= window_.since) continue;
        window = {std::min(window.since, rise.first - 1ms), std::max(window.until, rise.last)};
      }
    }
    return end;
  }

  // Adds what is known of one end besides its counts.
  void complete(std::vector<Finding>& findings, const FabricPort& port, Side side) const {
    describe_congestion(findings, port, side);
    if (const auto verdict = verdicts_.find(port.key()); verdict != verdicts_.end()) {
      // The host knows when its counts were made.
      std::erase_if(findings, [&](const Finding& finding) {
        return finding.side == side && !finding.counter.empty() && finding.kind != FindingKind::congested &&
               !is_physical(finding.kind);
      });
      for (Finding finding : verdict->second) {
        finding.side = side;
        if (finding.kind != FindingKind::congested || finding.is_fault())
          findings.push_back(std::move(finding));
      }
    }
    if (!port.unexplored.empty())
      findings.push_back({.kind = FindingKind::silent, .side = side, .detail = std::string(port.unexplored)});
    const auto is_own_fault = [&](const Finding& finding) {
      return finding.side == side && finding.is_fault() && !finding.counter.empty();
    };
    if (std::ranges::any_of(findings, is_own_fault)) add_details(findings, port, side);
  }

  // Waiting is told by the last interval, and is no note unless there is much of it.
  void describe_congestion(std::vector<Finding>& findings, const FabricPort& port, Side side) const {
    const auto waiting = std::ranges::find_if(findings, [&](const Finding& finding) {
      return finding.side == side && finding.kind == FindingKind::congested;
    });
    if (waiting == findings.end()) return;
    auto change = criteria_.last_interval(port);
    if (!change) change = criteria_.change_since(port);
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

  // PortRcvErrorDetails and PortXmitDiscardDetails explain a fault.
  void add_details(std::vector<Finding>& findings, const FabricPort& port, Side side) const {
    const FabricPort* old = earlier_port(criteria_.since, port);
    const Details none;
    const Details& before = old != nullptr && port.continues(*old) ? old->details : none;
    for (const auto& [info, value] : port.details) {
      if (info->layout > DetailLayout::xmit_discards) continue;
      const auto earlier = std::ranges::find(before, info, &Detail::info);
      const uint64_t count = earlier == before.end() ? value : step_between(earlier->value, value).counted;
      if (count == 0) continue;
      findings.push_back({.kind = FindingKind::errors,
                          .severity = Severity::note,
                          .side = side,
                          .counter = info->name,
                          .count = count,
                          .dating = earlier == before.end() ? Dating::undated : Dating::in_window});
    }
  }

  // The ports of one round are read within this time.
  static constexpr Millis kLongestRound = 1min;

  const HostVerdicts& verdicts_;
  const FabricHistory& history_;
  const Criteria& criteria_;
  const FabricRates rates_;
  const UsualRawRates raw_rates_;
  const Period window_;
};

}  // namespace

std::string_view to_string(Trouble trouble) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"outage",  "miswired", "down",      "degraded",  "unhealthy", "moved",     "rail",      "same_leaf",
       "uplinks", "loop",     "duplicate", "errors",    "module",    "marginal",  "discards",  "silent",
       "unknown", "warning",  "unstable",  "restarted", "slow",      "congested", "saturated", "unplanned"});
  return kNames[raw(trouble)];
}

Trouble trouble_of(const Finding& finding) {
  if (!finding.host_text.empty() && finding.severity > Severity::note) {
    if (finding.is_fault()) return Trouble::unhealthy;
    return finding.severity == Severity::unknown ? Trouble::unknown : Trouble::warning;
  }
  switch (finding.kind) {
    case FindingKind::outage: return finding.is_fault() ? Trouble::outage : Trouble::silent;
    case FindingKind::miswired: return Trouble::miswired;
    case FindingKind::moved: return Trouble::moved;
    case FindingKind::wrong_rail: return Trouble::rail;
    case FindingKind::same_leaf: return Trouble::same_leaf;
    case FindingKind::few_uplinks: return Trouble::uplinks;
    case FindingKind::loop: return Trouble::loop;
    case FindingKind::duplicate: return Trouble::duplicate;
    case FindingKind::unplanned: return Trouble::unplanned;
    case FindingKind::not_active: return Trouble::down;
    case FindingKind::rate: return finding.is_fault() ? Trouble::degraded : Trouble::slow;
    case FindingKind::module_alarm:
    case FindingKind::weak_lane:
    case FindingKind::heat: return Trouble::module;
    case FindingKind::fec_margin:
    case FindingKind::raw_errors: return Trouble::marginal;
    case FindingKind::bit_errors:
    case FindingKind::link_down: return Trouble::errors;
    case FindingKind::errors:
      return rule_for(finding.counter).count_class == CountClass::discard ? Trouble::discards
                                                                          : Trouble::errors;
    case FindingKind::restarting: return Trouble::unstable;
    case FindingKind::restarted: return Trouble::restarted;
    case FindingKind::silent: return Trouble::silent;
    case FindingKind::saturated: return Trouble::saturated;
    case FindingKind::congested: return Trouble::congested;
    default: return Trouble::unknown;
  }
}

bool CableFinding::is_about_node() const {
  const Finding& worst = findings.front();
  return worst.kind == FindingKind::outage || worst.kind == FindingKind::few_uplinks ||
         (worst.kind == FindingKind::duplicate && worst.count);
}

std::optional<Change> Criteria::last_interval(const FabricPort& port) const {
  return change_from(previous, port);
}

std::optional<Change> Criteria::change_since(const FabricPort& port) const {
  return change_from(since, port);
}

std::vector<CableFinding> judge_cables(const Ports& ports, const HostVerdicts& verdicts,
                                       const FabricHistory& history, const Criteria& criteria, WallTime now) {
  const CableJudge judge(ports, verdicts, history, criteria, now);
  // The end that discovery saw speaks for the link, and of two such ends the switch.
  const auto standing = [](const FabricPort& end) {
    return std::pair(end.discovered, end.self.node->is_switch);
  };
  std::vector<CableFinding> cables;
  for (const FabricPort& port : ports) {
    const FabricPort* far = far_end_of(ports, port);
    if (far != nullptr && far->key() < port.key()) continue;
    const bool turned = far != nullptr && standing(*far) > standing(port);
    if (auto cable = turned ? judge.judge(*far, &port) : judge.judge(port, far))
      cables.push_back(std::move(*cable));
  }
  std::ranges::stable_sort(cables, {},
                           [](const CableFinding& cable) { return rank_of(cable.findings.front()); });
  return cables;
}

}  // namespace pmad
