#include "host/link_metrics.hpp"

#include <algorithm>
#include <set>

#include "counters/ethernet.hpp"
#include "format/prometheus.hpp"
#include "host/verdict_text.hpp"

namespace pmad {
namespace {

constexpr double bytes_per_second(double gbps) { return gbps * 1e9 / 8; }

void add_link(Metrics& metrics, const Labels& labels, const HostPort& port, const Link& link) {
  const History& history = port.history;
  metrics.gauge("link_state", "0 device missing, 1 down, 2 init, 3 armed, 4 active.", labels,
                raw(link.state));
  const bool is_rail =
      history.expected.active && !history.conditions.empty() && port.is_rail(history.conditions.back());
  metrics.gauge("link_has_been_active", "1 if the port is a rail that has been active, in any boot.", labels,
                is_rail ? 1 : 0);
  metrics.counter("link_flaps", "Times that pmad saw the link go down in this boot.", labels,
                  history.link_downs);
  if (history.expected.rate) {
    metrics.gauge("link_best_rate_bytes_per_second", "The link's best nominal rate that is remembered.",
                  labels, bytes_per_second(history.expected.rate->gbps()));
  }
  if (!link.rate) return;
  metrics.gauge("link_rate_bytes_per_second", "The link's nominal rate.", labels,
                bytes_per_second(link.rate->gbps()));
  metrics.gauge("link_width_lanes", "The link's width.", labels, link.rate->lanes);
}

void add_adapter(Metrics& metrics, const Labels& port, const History& history) {
  for (const auto& [name, total] : history.ethernet.counts) {
    const auto [measure, priority, member] = EthernetCounter::parse(name);
    Labels labels = with(port, "name", measure);
    if (priority) labels.emplace_back("priority", std::to_string(*priority));
    if (!member.empty()) labels.emplace_back("member", member);
    metrics.counter("ethernet", "A count of a RoCE port's network interface.", labels, total);
  }
  for (const auto& [name, member] : history.ethernet.members) {
    metrics.gauge("bond_member_up", "1 if this member of the port's bond can carry traffic.",
                  with(port, "member", name), member.state == BondMember::State::up ? 1 : 0);
  }
  const RailSetup setup = history.setup();
  for (const SetupItemInfo& item : kSetupItems) {
    if (setup[item.id].empty() || item.compared_with == SetupItemInfo::Peers::none) continue;
    metrics.gauge("setup_info", "How the port is set up.",
                  with(with(port, "name", item.name), "value", setup[item.id]), 1);
  }
}

void add_findings(Metrics& metrics, const Verdict& verdict) {
  std::set<Labels> all;
  for (const Finding& finding : verdict.findings) {
    const size_t slash = std::min(finding.port.rfind('/'), finding.port.size());
    all.insert({{"device", finding.port.substr(0, slash)},
                {"port", finding.port.substr(std::min(slash + 1, finding.port.size()))},
                {"kind", std::string(finding.kind.name())},
                {"severity", std::string(kSeverityNames[raw(finding.severity)])},
                {"counter", finding.counter}});
  }
  for (const Labels& labels : all) metrics.gauge("finding", "1 for each finding of pmactl check.", labels, 1);
}

}  // namespace

std::string link_metrics(const Evidence& evidence) {
  Metrics metrics("pmad");
  metrics.gauge("metrics_timestamp_seconds", "When this file was written.", {},
                std::chrono::duration<double>(evidence.now.wall.time_since_epoch()).count());
  const Verdict verdict = give_verdict({}, evidence);
  metrics.gauge("host_check_status",
                "The verdict of pmactl check: 0 healthy, 1 warning, 2 unhealthy, 3 unknown.", {},
                nagios_status(verdict.severity()));
  add_findings(metrics, verdict);
  for (const HostPort& port : evidence.watched) {
    const Labels labels{{"device", port.label.device}, {"port", std::to_string(port.label.number)}};
    if (port.history.link) add_link(metrics, labels, port, *port.history.link);
    if (port.history.link != Link{}) add_adapter(metrics, labels, port.history);
    const std::string name = port.label.name();
    if (std::ranges::count(verdict.ports, name, &PortSummary::port) == 0) continue;
    const auto worst = std::ranges::find(verdict.findings, name, &Finding::port);
    metrics.gauge("check_status",
                  "The verdict of pmactl check: 0 healthy, 1 warning, 2 unhealthy, 3 unknown.", labels,
                  nagios_status(worst == verdict.findings.end() ? Severity::note : worst->severity));
  }
  return metrics.text();
}

}  // namespace pmad
