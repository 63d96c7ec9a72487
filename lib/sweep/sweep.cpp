#include "sweep/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "assess/fault_life.hpp"
#include "assess/fault_report.hpp"
#include "assess/subnet_history.hpp"
#include "audit/checks.hpp"
#include "base/fail.hpp"
#include "model/watched_time.hpp"
#include "sweep/phy_schedule.hpp"

namespace pmad {
namespace {

// A recorder may miss a round or be restarted. Single rounds come from a timer, whose period is not known.
Millis longest_gap_for(std::optional<Millis> interval) {
  return interval ? (2 * *interval) + 2min : Millis(15min + 30s);
}

void check_anonymized_alike(uint32_t of_file, const FabricSnapshot& snapshot, const std::string& file) {
  if (of_file != snapshot.anonymized)
    fail("{} and this sweep were not anonymized alike, so their nodes cannot be matched", file);
}

// With its own link down, a sweep learns nothing of the fabric, which may well be working.
bool is_cut_off(const Ports& ports) {
  const auto is_of_a_switch = [](const Port& port) { return port.self.node->is_switch(); };
  const auto local = std::ranges::find_if(ports, &Port::discovered);
  return local != ports.end() && local->is_down() && std::ranges::any_of(ports, is_of_a_switch) &&
         std::ranges::count_if(ports, &Port::discovered) == 1;
}

constexpr int kMostReadings = 4;

// Estimates how long a subnet manager takes to compute new routes, during which the old tables remain.
Millis time_to_settle(const FabricSnapshot& snapshot, const SubnetFindings& findings) {
  const auto is_unreachable = [](const SubnetFinding& one) { return one.finding.kind == "unreachable"_kind; };
  return 1s +
         (25ms * (std::ranges::any_of(findings, is_unreachable) ? std::ssize(snapshot.routes.tables) : 0));
}

// A saved sweep then gives the audit that the live fabric would have given.
void drop_readings(FabricSnapshot& snapshot) {
  for (Port& port : snapshot.ports) {
    if (port.discovered && port.link) port.error.clear();
    port.counters = {};
    port.details = {};
    port.pmad.reset();
    port.phy.reset();
  }
  snapshot.verdicts.clear();
  snapshot.has_phy = snapshot.through_pmad = false;
}

Port* port_in(Ports& ports, const PortRef& ref) { return const_cast<Port*>(find_port(ports, ref)); }

}  // namespace

Sweep::Sweep(Source& source, SweepSettings settings) : source_(source), settings_(std::move(settings)) {
  if (settings_.record) recorder_.emplace(*settings_.record, settings_.warn);
}

Report Sweep::next_round() {
  timeline_.previous.reset();
  SubnetFindings findings;
  auto snapshot = std::make_shared<FabricSnapshot>(read_until_settled(findings));
  const ExpectationsPtr plan = expect_plan(*snapshot);
  read_phy(*snapshot);
  if (settings_.phy == PhyReach::faulty) read_down_reasons(snapshot->ports);
  snapshot->taken = source_.now();
  snapshot->subnet = subnet_name(snapshot->subnet);

  timeline_.longest_gap = longest_gap_for(settings_.interval);
  tell_of_clock(timeline_.add(latest_ = std::move(snapshot), plan));
  if (recorder_ && are_listed(latest_->ports)) keep_host_verdicts();
  if (latest_->why_not_discovered.empty()) note_subnet_findings(timeline_, std::move(findings));
  Period window{timeline_.first_round() - 1ms, timeline_.last_round()};
  if (!timeline_.baseline) {
    window.since = std::max(window.since, window.until - kRecentWindow);
    if (window.since > timeline_.first_round()) timeline_.drop_before(window.since);
  }
  Report report = assess(timeline_, {window, settings_.scope, settings_.thresholds, true, settings_.zone,
                                     settings_.wants_details, settings_.is_audit});
  report.baseline_file = settings_.baseline_file;
  read_tickets(report);
  if (recorder_) {
    follow_faults(timeline_, report);
    add_followed_faults(report, timeline_);
    recorder_->store(timeline_, settings_.thresholds, !settings_.interval);
  }
  settings_.cache.clear();
  ++rounds_;
  return report;
}

// The verdicts cover one round only, so they go into the timeline. Only their notes stay in the snapshot.
void Sweep::keep_host_verdicts() {
  keep_verdicts(latest_->ports, latest_->verdicts, timeline_.latest_round, timeline_.listed,
                timeline_.of_hosts);
  for (auto& [entry, findings] : latest_->verdicts)
    std::erase_if(findings, [](const Finding& finding) { return finding.severity != Severity::note; });
}

// A record keeps its subnet's name, though the sweep may move to another port.
std::string Sweep::subnet_name(const std::string& by_source) const {
  if (!settings_.subnet.empty()) return settings_.subnet;
  if (!timeline_.coverage.subnet.empty()) return timeline_.coverage.subnet;
  const std::filesystem::path file = settings_.record ? settings_.record->name : std::string(kRecordName);
  if (file.filename() != kRecordName) return file.stem();
  return by_source.empty() ? "default" : by_source;
}

void Sweep::flush_record() {
  if (recorder_) recorder_->empty_log(timeline_);
}

void Sweep::finish() {
  if (recorder_) recorder_->finish(timeline_, settings_.thresholds);
}

void Sweep::tell_of_clock(const RoundDate& date) const {
  const std::optional<Millis> step = date.ignored_leap ? date.ignored_leap : date.step;
  if (!step) return;
  const WallTime now = latest_->taken.wall;
  std::string text = fmt::format("the clock has gone from {} to {}", iso_8601(now - *step, settings_.zone),
                                 iso_8601(now, settings_.zone));
  if (date.ignored_leap) text += "; the rounds follow it only if it stays so for an hour";
  if (date.correction.redating.by != 0ms) text += "; the rounds that had the other time are dated anew";
  if (date.is_behind) text += "; no time counts as recorded until it has caught up with the rounds";
  if (settings_.record && date.time - now > kLongGap)
    text += fmt::format("; if it is right, move {} away to begin a new record", settings_.record->name);
  settings_.warn(text);
}

SubnetChecks Sweep::checks_to_judge() const {
  if (settings_.is_audit) return SubnetChecks::all;
  if (settings_.scope.kind != ScopeKind::fabric) return SubnetChecks::none;
  return recorder_ && recorder_->is_open() ? SubnetChecks::routes : SubnetChecks::manager;
}

// A new fault must show in two readings, so that a reroute in progress is not reported as one.
FabricSnapshot Sweep::read_until_settled(SubnetFindings& findings) {
  const auto has_the_fault = [](const SubnetFindings& some, const SubnetFinding& one) {
    return !one.finding.is_fault() || std::ranges::count(some, one) > 0;
  };
  for (int reading = 1;; ++reading) {
    FabricSnapshot snapshot = read_snapshot();
    const SubnetChecks checks = settings_.reads_for_audit ? SubnetChecks::all : checks_to_judge();
    read_setup(snapshot, checks);
    if (settings_.is_audit) drop_readings(snapshot);
    const SubnetFindings before = std::exchange(findings, check_subnet(snapshot, checks));
    const bool is_settled =
        !has_new_subnet_fault(timeline_, findings) ||
        std::ranges::all_of(findings, [&](const auto& one) { return has_the_fault(before, one); });
    if (!is_settled && reading < kMostReadings &&
        source_.wait_to_read_again(time_to_settle(snapshot, findings)))
      continue;
    snapshot.is_changing |= !is_settled && reading == kMostReadings;
    if (snapshot.is_changing || checks != checks_to_judge())
      findings = check_subnet(snapshot, checks_to_judge());
    return snapshot;
  }
}

// The dead links are those of the round before, of the record and of the baseline.
FabricSnapshot Sweep::read_snapshot() {
  FabricSnapshot snapshot = source_.read(known());
  Ports& ports = snapshot.ports;
  const std::vector<PortRef> forgotten =
      recorder_ ? recorder_->prepare(timeline_, ports, source_.now(), kRecentWindow) : std::vector<PortRef>();
  source_.ask_hosts(snapshot, recorder_ ? &timeline_.listed : nullptr);
  add_unreached(ports, known(), "discovery did not reach it");
  if (is_cut_off(ports)) snapshot.why_not_discovered = "the local port's link is down";
  timeline_.forget_cables(forgotten, ports);
  if (settings_.baseline) add_baseline(snapshot);
  if (timeline_.baseline) remember_cables(ports, timeline_.baseline->ports);
  name_nodes(ports, settings_.names);
  for (Port& port : ports) {
    const Port* old = find_port(known(), port.self);
    if (old != nullptr && port.continues(*old)) note_falls(old->counters, port.counters);
  }
  return snapshot;
}

void Sweep::add_baseline(const FabricSnapshot& first) {
  auto baseline =
      std::make_shared<FabricSnapshot>(std::exchange(settings_.baseline, {}).value_or(FabricSnapshot()));
  check_anonymized_alike(baseline->anonymized, first, settings_.baseline_file);
  check_same_fabric(baseline->ports, first.ports, settings_.baseline_file);
  name_nodes(baseline->ports, settings_.names);
  // A baseline without a time is taken to be from just before, so what is new is held to the limits of one
  // hour.
  timeline_.add_baseline(baseline, source_.now().wall_of(first.began) - 1ms);
}

ExpectationsPtr Sweep::expect_plan(FabricSnapshot& snapshot) {
  if (!settings_.plan) return std::make_shared<Expectations>();
  if (!snapshot.why_not_discovered.empty()) {
    snapshot.plan_count = count_of(*settings_.plan);
    return nullptr;
  }
  // A plan can be written by hand with anonymized names, so only one that is marked as anonymized is checked.
  if (settings_.plan->anonymized != 0)
    check_anonymized_alike(settings_.plan->anonymized, snapshot, settings_.plan->file);
  const Ports none;
  MatchedPlan matched =
      match_plan(*settings_.plan, snapshot.ports, timeline_.baseline ? timeline_.baseline->ports : none);
  if (rounds_ == 0) check_same_fabric(matched, snapshot.ports, settings_.plan->file);
  if (std::exchange(plan_remarks_, matched.remarks) != matched.remarks)
    std::ranges::for_each(plan_remarks_, settings_.warn);
  snapshot.plan_count = matched.count;
  return std::make_shared<Expectations>(std::move(matched.expected));
}

// Error rates are of the increase since the baseline, or else since earlier readings.
void Sweep::read_phy(FabricSnapshot& snapshot) {
  Ports& ports = snapshot.ports;
  const Ports& earlier = timeline_.baseline ? timeline_.baseline->ports : known();
  std::vector<Port*> wanted;
  if (settings_.scope.kind == ScopeKind::cable) {
    const Port& near = asked_port(snapshot, settings_.scope);
    for (const Port* end : {&near, far_end_of(ports, near)}) {
      if (end != nullptr) wanted.push_back(port_in(ports, end->self));
    }
  } else if (settings_.phy == PhyReach::all) {
    wanted = cabled_ports(ports, earlier);
  } else if (settings_.phy == PhyReach::slowly) {
    wanted = ports_due(ports, earlier, rounds_, std::max<size_t>(1h / settings_.interval.value_or(1h), 1));
  }
  if (!wanted.empty()) source_.read_phy(wanted, PhyDepth::all);
  for (Port* port : wanted) {
    const Port* old = timeline_.baseline ? find_port(earlier, port->self) : nullptr;
    const auto before = old != nullptr ? old->phy : timeline_.counting[port->self].phy;
    if (!port->phy || !before) continue;
    auto reading = std::make_shared<PhyReading>(*port->phy);
    reading->continue_from(*before);
    port->phy = std::move(reading);
  }
  const auto has_answered = [](const Port& port) {
    return port.phy && !port.phy->is_ticket && port.phy->operation;
  };
  snapshot.has_phy |= settings_.phy == PhyReach::all ||
                      (settings_.phy == PhyReach::slowly && std::ranges::any_of(ports, has_answered));
}

void Sweep::read_down_reasons(Ports& ports) {
  const std::vector<Port*> downed = ports_that_went_down(
      ports, known().empty() && timeline_.baseline ? timeline_.baseline->ports : known());
  if (!downed.empty()) source_.read_phy(downed, PhyDepth::ticket);
}

void Sweep::read_setup(FabricSnapshot& snapshot, SubnetChecks checks) {
  if (settings_.scope.kind == ScopeKind::paths) {
    auto [targets, others] = asked_ends(snapshot, settings_.scope);
    targets.insert(targets.end(), others.begin(), others.end());
    source_.read_routes(snapshot, targets);
  } else if (checks >= SubnetChecks::routes) {
    source_.read_routes(snapshot, {});
  }
  if (checks != SubnetChecks::none && snapshot.why_not_discovered.empty())
    source_.read_setup(snapshot, checks);
}

// Asks both ends of each faulty cable that has not been read.
void Sweep::read_tickets(const Report& report) {
  std::set<Port*> wanted;
  const auto add_ends = [&](const Subject& cable) {
    for (const PortRef& end : {cable.near, cable.far.value_or(cable.near)}) {
      Port* port = port_in(latest_->ports, end);
      if (port != nullptr && !port->phy && !end.node->is_listed() && (port->has_cable() || cable.far))
        wanted.insert(port);
    }
  };
  for (const Subject& subject : report.subjects) {
    if (subject.is_cable() && !subject.faults.empty()) add_ends(subject);
  }
  for (const auto& [key, fault] : timeline_.faults) {
    if (fault.subject.is_cable() && !fault.life.closed) add_ends(fault.subject);
  }
  std::vector ports(wanted.begin(), wanted.end());
  std::ranges::sort(ports, {}, &Port::self);
  if (settings_.phy != PhyReach::none && !ports.empty()) source_.read_phy(ports, PhyDepth::ticket);
}

}  // namespace pmad
