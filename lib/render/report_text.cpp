#include "render/report_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/text.hpp"
#include "judge/finding_text.hpp"
#include "model/host_ranges.hpp"
#include "model/name_forms.hpp"
#include "render/cable_rows.hpp"

namespace pmad {
namespace {

std::string cable_change_text(const Report& report, const CableChange& change) {
  if (change.kind == CableChange::Kind::rising) {
    return fmt::format("the raw BER of cable {} has risen from {} to {}", change.serial,
                       ber_text(change.old_raw_ber), ber_text(change.raw_ber));
  }
  if (!change.old_port) return fmt::format("cable {} was replaced by {}", change.old_serial, change.serial);
  return fmt::format("cable {} was moved here from {}{}", change.serial, report.name_of(*change.old_port),
                     change.old_faults > 0 ? ", where it had " + counted(change.old_faults, "fault") : "");
}

std::string signature(const Comment& comment) {
  return comment.text.empty() ? comment.author : fmt::format("{}: {}", comment.author, comment.text);
}

// A row has one time, which is that of its first fault.
std::string later_start(const Report& report, const Finding& state, const std::vector<Finding>& findings) {
  if (!state.period || !state.is_fault() || !state.row().is_state) return "";
  const auto began_well_before = [start = state.period->since](const Finding& other) {
    return other.is_fault() && other.period && other.period->since < start - kOneEvent;
  };
  if (std::ranges::none_of(findings, began_well_before)) return "";
  return fmt::format(" ({})", period_text(report, *state.period, state.lasts));
}

// The cable that failed may be out of its ports by now.
std::vector<std::string> serial_lines(const Subject& subject, const EndLeads& leads) {
  std::vector<std::string> lines;
  auto modules =
      subject.life && !subject.life->closed ? subject.life->modules : std::array<Life::Module, 2>();
  const bool is_one_cable = modules[0].serial == modules[1].serial;
  if (is_one_cable) modules[1] = {};
  for (std::string end = is_one_cable ? "" : leads.near; const auto& [serial, part] : modules) {
    if (!serial.empty())
      lines.push_back(fmt::format("{}serial {}{}", end, serial, part.empty() ? "" : " (" + part + ")"));
    end = leads.far;
  }
  return lines;
}

// Null for an outage that has a name of its own, such as a list of hosts.
const Node* node_that_names(const Subject& subject) {
  const auto& outage = subject.outage;
  if (!outage) return subject.near.node.get();
  return outage->name == outage->nodes.front()->name ? outage->nodes.front().get() : nullptr;
}

}  // namespace

std::string subject_name(const Report& report, const Subject& subject) {
  if (subject.is_cable()) return report.name_of(subject.near);
  const Node* node = node_that_names(subject);
  return node != nullptr ? report.name_of(*node) : subject.outage->name;
}

std::string brief_subject_name(const Report& report, const Subject& subject, std::optional<size_t> room) {
  if (subject.is_cable()) return report.name_of.brief(subject.near, room);
  if (const Node* node = node_that_names(subject)) return report.name_of.brief(*node, room);
  return room ? shortened(printable(subject.outage->name), *room) : subject.outage->name;
}

std::string listed_host_name(const Subject& subject) {
  const Node& node = *subject.near.node;
  const bool says_more =
      node.is_listed() && !node.aliases.empty() && host_key(node.aliases.front()) != host_key(node.name);
  return says_more ? printable(node.aliases.front()) : "";
}

std::vector<std::string> causes_of(const std::vector<Finding>& findings, const Report* with_times) {
  std::vector<std::string> causes;
  for (const Side side : {Side::near, Side::far}) {
    std::string lead = side == Side::far ? "far end: " : "";
    for (const Finding& finding : findings) {
      if ((finding.at_both_ends ? Side::near : finding.side) != side) continue;
      causes.push_back(std::exchange(lead, "") + (finding.is_of_another_port ? finding.port + ": " : "") +
                       finding_text(finding) +
                       (with_times != nullptr ? later_start(*with_times, finding, findings) : ""));
    }
  }
  std::ranges::move(circumstances_of(findings), std::back_inserter(causes));
  return causes;
}

std::vector<std::string> circumstances_of(const std::vector<Finding>& findings) {
  std::vector<std::string> words;
  if (std::ranges::any_of(findings, &Finding::is_after_new_cable))
    words.emplace_back("again after a new cable");
  if (std::ranges::any_of(findings, [](const Finding& one) { return one.is_planned && one.is_fault(); }))
    words.emplace_back("in a downtime");
  return words;
}

std::vector<std::string> reach_of(const Outage& outage) {
  std::vector<std::string> parts;
  if (outage.switches_beyond > 0)
    parts.push_back(fmt::format("{} more switch{} beyond", outage.switches_beyond,
                                outage.switches_beyond > 1 ? "es" : ""));
  if (!outage.hosts_cut_off.empty())
    parts.push_back((outage.is_silent ? "hosts beyond: " : "hosts cut off: ") +
                    fold_hosts(outage.hosts_cut_off));
  if (!outage.hosts_weakened.empty())
    parts.push_back((outage.is_silent ? "hosts with a link beyond: " : "hosts that lost a link: ") +
                    fold_hosts(outage.hosts_weakened));
  return parts;
}

std::string present_period_text(const Report& report, const Subject& subject) {
  const Finding& worst = subject.worst();
  const bool has_known_start = worst.period && worst.period->since >= report.first_round && !report.baseline;
  const bool is_open = subject.life && !subject.life->closed;
  if (is_open && (report.scope == ScopeKind::faults || subject.life->since < report.window.since))
    return period_text(report, {subject.life->since, report.window.until}, true);
  if (worst.has_ended() || (subject.outage && has_known_start))
    return period_text(report, worst.period.value_or(Period{}), worst.lasts);
  return "";
}

std::vector<std::string> ticket_of(const Report& report, const Subject& subject, const EndLeads& leads) {
  const Finding& worst = subject.worst();
  if (!subject.is_cable() || (!worst.is_fault() && measure_named(worst.counter).words.empty())) return {};
  const Ports& ports = report.snapshot->ports;
  std::vector<std::string> ticket = ticket_lines(
      find_port(ports, subject.near), subject.far ? find_port(ports, *subject.far) : nullptr, leads);
  const auto has_serial = [](const std::string& line) { return line.find("serial ") != std::string::npos; };
  if (std::ranges::any_of(ticket, has_serial)) return ticket;
  const std::vector<std::string> serials = serial_lines(subject, leads);
  ticket.insert(ticket.begin(), serials.begin(), serials.end());
  return ticket;
}

std::vector<std::string> causes_of(const Report& report, const Subject& subject) {
  std::vector<std::string> causes = causes_of(subject.findings(), &report);
  const auto add = [&](std::vector<std::string> more) {
    std::ranges::move(more, std::back_inserter(causes));
  };
  if (std::string period = present_period_text(report, subject); !period.empty())
    causes.push_back(std::move(period));
  add(ticket_of(report, subject));
  if (subject.outage) add(reach_of(*subject.outage));
  if (std::string life = life_text(report, subject); !life.empty()) causes.push_back(std::move(life));
  for (std::string& cause : causes) cause = printable(cause);
  return causes;
}

std::string day_and_time(WallTime time, Zone zone) {
  return iso_8601(time, zone).substr(5, 11).replace(5, 1, " ") + offset_if_repeated(time, zone);
}

std::string offset_if_repeated(WallTime time, Zone zone) {
  const auto set_back = zone(time - 3h) - zone(time + 3h);
  const bool is_repeated = set_back > 0s && zone(time - set_back) != zone(time + set_back);
  return is_repeated ? iso_8601(time, zone).substr(19) : "";
}

std::string recurrence_text(const Incident& incident) {
  constexpr auto kWords = std::to_array<std::string_view>({"second", "third", "fourth", "fifth"});
  constexpr auto kEndings = std::to_array<std::string_view>({"th", "st", "nd", "rd"});
  const size_t number = incident.ordinal;
  if (number < 2) return "";
  const std::string ordinal =
      number - 2 < kWords.size()
          ? std::string(kWords[number - 2])
          : fmt::format("{}{}", number,
                        kEndings[number % 10 < 4 && number % 100 / 10 != 1 ? number % 10 : 0]);
  return fmt::format("{} time in {} days", ordinal, kRecurrenceWindow / 24h);
}

std::string life_text(const Report& report, const Subject& subject) {
  constexpr auto kEndWords = std::to_array<std::string_view>(
      {"", "shown clean by traffic", "new cable", "recabled", "mended", "forgotten", "explained"});
  static_assert(kEndWords.size() == Life::kEndNames.size());
  if (!subject.life) return "";
  if (const auto& known = subject.life->known) {
    return fmt::format("{} until {} ({})", known->is(Comment::Kind::ack) ? "known" : "downtime",
                       day_and_time(known->when.until, report.zone), signature(*known));
  }
  const auto& closed = subject.life->closed;
  if (!closed || closed->cause == Life::End::recovered) return "";
  return fmt::format("{} at {}", kEndWords.at(raw(closed->cause)), day_and_time(closed->time, report.zone));
}

std::string restarts_text(const Report& report, const RestartGroup& restarts) {
  return fmt::format("{} restarted, {}", fold_hosts(restarts.hosts),
                     period_text(report, restarts.when, false, " to "));
}

// The first round has none before it.
std::string period_text(const Report& report, Period period, bool lasts, std::string_view between) {
  period.since = std::min(std::max(period.since, report.first_round), period.until);
  return whole_period_text(report, period, lasts, between);
}

// Minutes are enough, except for a short window. The date is left out where the whole window has it.
std::string whole_period_text(const Report& report, Period period, bool lasts, std::string_view between) {
  const auto day_of = [&](WallTime time) { return iso_8601(time, report.zone).substr(0, 10); };
  const auto clock_of = [&](WallTime time) {
    return iso_8601(time, report.zone).substr(11, report.window.length() < 10min ? 8 : 5) +
           offset_if_repeated(time, report.zone);
  };
  const std::string day = day_of(period.since);
  const bool is_implied = day == day_of(report.window.since + 1ms) && day == day_of(report.window.until);
  const std::string start = (is_implied ? "" : day.substr(5) + " ") + clock_of(period.since);
  if (lasts) return "since " + start;
  if (day != day_of(period.until))
    return fmt::format("{} to {} {}", start, day_of(period.until).substr(5), clock_of(period.until));
  if (!offset_if_repeated(period.since, report.zone).empty() ||
      !offset_if_repeated(period.until, report.zone).empty())
    between = " to ";
  return clock_of(period.since) == clock_of(period.until)
             ? start
             : fmt::format("{}{}{}", start, between, clock_of(period.until));
}

std::string link_use_text(const Report& report, const std::optional<LinkUse>& use) {
  if (!use) return "";
  if (use->certainty == LinkUse::Certainty::routed)
    return fmt::format("routed: {} of {} hosts", use->hosts, report.hosts);
  return use->certainty == LinkUse::Certainty::own_cable ? "a host's own cable" : "on a shortest path";
}

std::string event_text(const Report& report, const FabricEvent& event) {
  const std::string node = event.port ? report.name_of.brief(*event.port->node) : "";
  const std::string port = event.port ? report.name_of.brief(*event.port) : "";
  const std::string cable = event.peer ? port + " - " + report.name_of.brief(*event.peer) : port;
  const Link link = event.link.value_or(Link{});
  switch (event.kind) {
    case FabricEvent::Kind::manager: return "the subnet manager moved to " + node;
    case FabricEvent::Kind::reroute:
      return fmt::format("routes changed to {}",
                         report.scope == ScopeKind::hosts
                             ? fmt::format("{} of {} hosts", event.count.value_or(0), report.hosts)
                             : counted(event.count.value_or(0), "LID"));
    case FabricEvent::Kind::restart: return node + " restarted";
    case FabricEvent::Kind::clear: return "someone cleared counters of " + node;
    case FabricEvent::Kind::came: return node + " came";
    case FabricEvent::Kind::went: return node + " went";
    case FabricEvent::Kind::added: return node + " is new";
    case FabricEvent::Kind::replaced:
      return fmt::format(
          "{} was replaced{}", node,
          event.replaced ? "; the old one's GUID was " + to_string(event.replaced->node->guid) : "");
    case FabricEvent::Kind::link:
      return fmt::format("{}: {}{}{}", cable,
                         link.state == LinkState::missing ? "not reached" : kLinkStateNames[raw(link.state)],
                         link.rate ? ", " + link.rate->name() : "",
                         is_unicast(link.lid) ? ", LID " + to_string(link.lid) : "");
    case FabricEvent::Kind::cable:
      return port + ": " + cable_change_text(report, event.cable.value_or(CableChange{}));
    case FabricEvent::Kind::downtime: {
      const Comment downtime = event.comment.value_or(Comment{});
      return fmt::format("downtime of {} ({})", downtime.subject, signature(downtime));
    }
    case FabricEvent::Kind::uplinks:
      return fmt::format("{} had {} of the usual {} uplinks", fold_hosts(event.leaves),
                         event.count.value_or(0), event.usual.value_or(0));
    case FabricEvent::Kind::congestion: break;
  }
  return fmt::format("{}: congested{}{}", cable,
                     event.share ? ", waiting up to " + percent(*event.share) + " of the time" : "",
                     event.use ? "; " + link_use_text(report, event.use) : "");
}

std::vector<const Finding*> worst_findings(const Report& report, Severity least) {
  std::vector<const Finding*> findings;
  for (const Subject& subject : report.subjects) {
    if (subject.worst().severity >= least) findings.push_back(&subject.worst());
  }
  return findings;
}

std::string advice_text(const std::vector<const Finding*>& findings) {
  std::vector<std::pair<std::string_view, std::vector<std::string_view>>> labels_by_advice;
  for (const Finding* finding : findings) {
    const std::string_view advice = finding->advice();
    if (advice.empty()) continue;
    auto entry = std::ranges::find(labels_by_advice, advice, [](const auto& one) { return one.first; });
    if (entry == labels_by_advice.end()) entry = labels_by_advice.insert(entry, {advice, {}});
    if (std::ranges::count(entry->second, finding->label()) == 0) entry->second.push_back(finding->label());
  }
  std::string text;
  for (auto [advice, labels] : labels_by_advice) {
    std::string line = fmt::format("advice for {}:", fmt::join(labels, " and "));
    while (!advice.empty()) {
      const std::string_view word = advice.substr(0, advice.find(' '));
      if (line.size() + 1 + word.size() > kLineWidth) text += std::exchange(line, " ") + '\n';
      line.append(" ").append(word);
      advice.remove_prefix(std::min(word.size() + 1, advice.size()));
    }
    text += line + '\n';
  }
  return text;
}

}  // namespace pmad
