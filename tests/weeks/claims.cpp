#include "weeks/claims.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <string>

#include "assess/assess.hpp"
#include "assess/found.hpp"
#include "render/outputs.hpp"
#include "render/report_text.hpp"

namespace weeks {
namespace {

Claim claim_about(const SimulatedSubnet& subnet, const Layout& layout, pmad::Guid guid, uint8_t port,
                  pmad::Period when) {
  const size_t machine = SimulatedSubnet::machine_with(guid);
  Claim claim{layout.machines.at(machine).is_switch ? Happening::Subject::switch_ : Happening::Subject::host,
              machine, week_time(when.since), week_time(when.until)};
  if (port == 0) return claim;
  claim.subject = Happening::Subject::cable;
  claim.number = subnet.cable_at(guid, port);
  return claim;
}

// Time that was not watched leaves every cable in doubt.
void add_gap(std::vector<Claim>& claims, const Layout& layout, pmad::Period gap) {
  for (size_t cable = 0; cable < layout.cables.size(); ++cable)
    claims.push_back({Happening::Subject::cable, cable, week_time(gap.since), week_time(gap.until), true});
}

// The answer then says that links are only as they were last seen.
void add_failed_discovery(std::vector<Claim>& claims, const Layout& layout, const pmad::Report& report) {
  std::erase_if(claims, [](const Claim& claim) { return claim.is_away; });
  add_gap(claims, layout, report.window);
}

std::string label_in(const std::string& line, const std::string& name) {
  const size_t start = line.find(name + "=\"") + name.size() + 2;
  return line.substr(start, line.find('"', start) - start);
}

// An open fault has all that it ever showed. Each part of that must be true, and speaks only for its own
// time. Undated counts may be from any earlier time.
std::vector<pmad::Incident> parts_of(const pmad::Report& report, const pmad::Subject& subject) {
  if (!report.is_present || !subject.life || subject.faults.empty()) return subject.faults;
  std::vector parts =
      pmad::incidents_of(subject.faults.back().findings, pmad::kRecentWindow, report.window.until);
  for (pmad::Incident& part : parts) {
    if (part.findings.front().dating == pmad::Dating::undated) part.when.since = wall_time(0);
  }
  return parts;
}

bool is_away(const pmad::Finding& worst) {
  return worst.lasts && (worst.label() == "down" || worst.label() == "outage");
}

bool is_known_by(const pmad::Subject& subject, pmad::Comment::Kind kind) {
  return subject.life && subject.life->known && subject.life->known->is(kind);
}

bool is_shared(const pmad::Subject& subject) {
  return subject.outage && !subject.outage->is_host && subject.outage->nodes.size() > 1;
}

std::vector<Claim> faults_claimed(const pmad::Report& report, const pmad::Subject& subject,
                                  const SimulatedSubnet& subnet, const Layout& layout) {
  std::vector<Claim> claims;
  const uint8_t port = subject.is_cable() ? subject.near.port : 0;
  for (const pmad::Incident& incident : parts_of(report, subject)) {
    for (const pmad::NodePtr& node :
         subject.outage ? subject.outage->nodes : std::vector{subject.near.node}) {
      Claim& claim = claims.emplace_back(claim_about(subnet, layout, node->guid, port, incident.when));
      claim.is_away = is_away(incident.findings.front());
      claim.is_shared = is_shared(subject);
      claim.is_in_downtime = is_known_by(subject, pmad::Comment::Kind::downtime);
      claim.text = fmt::format("{}: {}", subject_name(report, subject),
                               fmt::join(pmad::causes_of(incident.findings), ", "));
    }
  }
  return claims;
}

// A series has no time. It stands for the window, and for what its own subject showed before that.
void add_series(std::vector<Claim>& claims, Claim series, const pmad::Report& report,
                const pmad::Subject& subject) {
  series.is_shared = is_shared(subject);
  series.is_in_downtime = is_known_by(subject, pmad::Comment::Kind::downtime);
  const auto add = [&](pmad::Period when) {
    if (overlap(when, report.window)) when = hull_of(when, report.window);
    series.begin = week_time(when.since);
    series.end = week_time(when.until);
    claims.push_back(series);
  };
  for (const pmad::Incident& part : parts_of(report, subject)) {
    series.is_away = is_away(part.findings.front());
    add(part.when);
  }
  // A cable that has a series for a fault has no other for a doubt.
  series.is_away = false;
  series.is_doubt = true;
  for (const pmad::Finding& note : subject.notes) {
    if (note.severity == pmad::Severity::unknown) add(note.period.value_or(report.window));
  }
}

}  // namespace

std::vector<Claim> claims_of(const pmad::Report& report, const SimulatedSubnet& subnet,
                             const Layout& layout) {
  std::vector<Claim> claims;
  for (const pmad::Subject& subject : report.subjects) {
    std::ranges::move(faults_claimed(report, subject, subnet, layout), std::back_inserter(claims));
    const auto doubt = [&](const pmad::Finding& note, const pmad::Node& node, uint8_t port) {
      claims.push_back(claim_about(subnet, layout, node.guid, port, note.period.value_or(report.window)));
      claims.back().is_doubt = true;
    };
    for (const pmad::Finding& note : subject.notes) {
      if (note.severity != pmad::Severity::unknown) continue;
      doubt(note, *subject.near.node, subject.is_cable() ? subject.near.port : 0);
      for (const pmad::PortRef& end : ends_of(subject)) doubt(note, *end.node, end.port);
    }
  }
  for (const pmad::Period& gap : report.gaps) add_gap(claims, layout, gap);
  if (!report.snapshot->why_not_discovered.empty()) add_failed_discovery(claims, layout, report);
  return claims;
}

Series series_of(const pmad::Report& report, const SimulatedSubnet& subnet, const Layout& layout) {
  std::stringstream text;
  write_sweep_metrics(report, [&](std::string_view piece) { text << piece; });
  Series series;
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with("pmad_fabric_discovery_failed{") && line.ends_with(" 1"))
      add_failed_discovery(series.claims, layout, report);
    if (!line.starts_with("pmad_fabric_cable_fault") && !line.starts_with("pmad_fabric_cable_unknown"))
      continue;
    const pmad::Guid guid{std::stoull(label_in(line, "{guid"), nullptr, 16)};
    const auto port = static_cast<uint8_t>(std::stoi(label_in(line, ",port")));
    Claim claim = claim_about(subnet, layout, guid, port, report.window);
    claim.text = line;
    if (line.starts_with("pmad_fabric_cable_fault{")) series.alerts.push_back(claim);
    for (const pmad::Subject& subject : report.subjects) {
      const pmad::SeriesKey key = subject.series();
      if (key.near.guid == guid && key.near.port == port && key.label == label_in(line, ",kind"))
        add_series(series.claims, claim, report, subject);
    }
  }
  return series;
}

std::vector<ListedFault> listed_in(const pmad::Report& list, const SimulatedSubnet& subnet,
                                   const Layout& layout) {
  std::vector<ListedFault> faults;
  for (const pmad::Subject& subject : list.subjects) {
    if (!subject.life) continue;
    const pmad::Life& life = *subject.life;
    pmad::Period when{life.since, life.since};
    for (const pmad::Finding& finding : subject.findings())
      when.until = std::max(when.until, finding.period.value_or(when).until);
    const pmad::Node& node = subject.outage ? *subject.outage->nodes.front() : *subject.near.node;
    ListedFault& fault = faults.emplace_back(ListedFault{
        life.id, claim_about(subnet, layout, node.guid, subject.is_cable() ? subject.near.port : 0, when)});
    if (const auto& closed = life.closed) {
      fault.ending = pmad::Life::kEndNames.at(static_cast<size_t>(closed->cause));
      continue;
    }
    fault.whole.is_away = subject.outage != nullptr;
    fault.whole.text = fmt::format("{}", fmt::join(pmad::causes_of(subject.findings()), ", "));
    fault.claims = faults_claimed(list, subject, subnet, layout);
    for (const pmad::PortRef& end : ends_of(subject)) {
      if (end.port != 0) fault.cables.insert(subnet.cable_at(end.node->guid, end.port));
    }
    fault.is_acked = is_known_by(subject, pmad::Comment::Kind::ack);
    fault.is_in_downtime = is_known_by(subject, pmad::Comment::Kind::downtime);
  }
  return faults;
}

}  // namespace weeks
