#include <algorithm>
#include <map>
#include <set>

#include "render/outputs.hpp"
#include "render/phy_inventory.hpp"
#include "render/report_text.hpp"

namespace pmad {
namespace {

// Empty for a port that only a plan names.
std::string guid_label(Guid guid) { return guid != Guid{} ? to_string(guid) : ""; }

Labels labels_of(const Port& port) {
  if (port.self.node->is_listed()) return {{"target", port.self.node->name}, {"port", "0"}};
  return {{"guid", guid_label(port.self.guid)}, {"port", std::to_string(port.self.port)}};
}

// Without a LID, there is no such label.
Labels cable_labels(const PortRef& near, const std::optional<PortRef>& far, std::optional<Lid> lid = {}) {
  Labels labels = with(labels_of({near}), "node", near.node->name);
  if (lid && !near.node->is_listed()) labels.emplace_back("lid", to_string(*lid));
  if (far) {
    labels.insert(labels.end(), {{"peer_guid", guid_label(far->guid)},
                                 {"peer_port", std::to_string(far->port)},
                                 {"peer_node", far->node->name}});
  }
  return labels;
}

// The scope is "host" for a host or its own cable, and "fabric" for a switch or a link between two. It is
// "subnet" for what is no device.
Labels series_labels(const SeriesKey& series) {
  const auto& [near, far, name, kind] = series;
  Labels labels = cable_labels(near, far);
  std::ranges::find(labels, "node", &Labels::value_type::first)->second = name;
  const bool is_of_switches = near.node->is_switch() && (!far || far->node->is_switch());
  const char* scope = is_of_switches ? "fabric" : "host";
  return with(with(labels, "kind", kind), "scope", near.node->role == Role::subnet ? "subnet" : scope);
}

bool is_open(const Subject& subject) { return subject.worst().is_fault() && !subject.has_ended(); }

void write_links(const Ports& ports, Metrics& metrics) {
  for (const Port& port : ports) {
    metrics.gauge("port_info", "The port's node, and the other end of its cable.",
                  cable_labels(port.self, port.peer, port.lid), 1);
  }
  for (const Port& port : ports) {
    metrics.gauge("port_up", "1 if the port's counters were read.", labels_of(port),
                  static_cast<double>(port.error.empty()));
  }
  for (const Port& port : ports) {
    if (!port.link) continue;
    metrics.gauge("port_link_state", "1 down, 2 init, 3 armed, 4 active.", labels_of(port),
                  raw(port.link->state));
  }
  for (const Port& port : ports) {
    if (!port.link || !port.link->rate) continue;
    metrics.gauge("port_rate_bytes_per_second", "The link's nominal rate.", labels_of(port),
                  port.link->rate->gbps() * 1e9 / 8);
  }
}

void write_counters(const Ports& ports, Metrics& metrics) {
  for (const auto& counter : kCounters) {
    for (const Port& port : ports) {
      if (const auto value = port.counters[counter.id])
        metrics.port_counter(counter, "since the last reset", labels_of(port), *value);
    }
  }
  for (const Port& port : ports) {
    for (const std::string_view name : names_of(port.counters.saturated)) {
      metrics.gauge("saturated", "1 for a counter that is at its maximum.",
                    with(labels_of(port), "counter", name), 1);
    }
  }
  for (const Port& port : ports) {
    if (const auto blocks = uncorrectable_blocks(port.details)) {
      metrics.counter("fec_uncorrectable_blocks", "Over all lanes, on the ports that were asked.",
                      labels_of(port), *blocks);
    }
  }
}

// Each metric has `cause`, which is the `node` of the outage's cable_fault.
void write_outages(const std::vector<Subject>& subjects, Metrics& metrics) {
  std::vector<std::pair<const Outage*, SeriesKey>> outages;
  for (const Subject& subject : subjects) {
    if (subject.outage && is_open(subject)) outages.emplace_back(subject.outage.get(), subject.series());
  }
  for (const auto& [outage, series] : outages) {
    for (const auto& [near, far] : outage->links) {
      metrics.gauge("outage_link", "1 for each link of a switch or host that is gone.",
                    with(cable_labels(near, far), "cause", series.name), 1);
    }
  }
  for (const auto& [outage, series] : outages) {
    const Labels cause{{"cause", series.name}, {"cause_guid", guid_label(series.near.guid)}};
    const auto write = [&](const std::vector<std::string>& hosts, const char* effect) {
      for (const std::string& host : hosts) {
        metrics.gauge("outage_host", "1 for each host behind a switch that is gone.",
                      with(with(cause, "host", host), "effect", effect), 1);
      }
    };
    write(outage->hosts_cut_off, "cut_off");
    write(outage->hosts_weakened, "weakened");
  }
}

// These stay when the switch is back, because a host's verdict holds the link-down for longer.
void write_outage_ports(const std::vector<Subject>& subjects, Metrics& metrics) {
  std::map<Labels, bool> is_gone;
  for (const Subject& subject : subjects) {
    if (!subject.outage || !subject.worst().is_fault()) continue;
    const SeriesKey series = subject.series();
    if (!series.near.node->is_switch()) continue;
    for (const PortRef& end : ends_of(subject)) {
      if (end.node->role != Role::adapter || end.guid == Guid{}) continue;
      const Labels labels{{"guid", guid_label(end.guid)},
                          {"cause", series.name},
                          {"cause_guid", guid_label(series.near.guid)}};
      is_gone[labels] |= is_open(subject);
    }
  }
  for (const auto& [labels, value] : is_gone) {
    metrics.gauge("outage_port", "For a host's port: 1 while its switch is gone, and 0 once that is back.",
                  labels, static_cast<double>(value));
  }
}

// Two subjects can have the same labels, and a series must not stand twice.
void write_subjects(const Report& report, std::string_view name, std::string_view help,
                    bool (*is_meant)(const Subject&), Metrics& metrics) {
  std::set<Labels> series;
  for (const Subject& subject : report.subjects) {
    if (is_meant(subject)) series.insert(series_labels(subject.series()));
  }
  for (const Labels& labels : series) metrics.gauge(name, help, labels, 1);
}

}  // namespace

void write_sweep_metrics(const Report& report, const TextSink& sink) {
  const FabricSnapshot& round = *report.snapshot;
  Metrics metrics("pmad_fabric", sink, {{"subnet", round.subnet}});
  write_links(round.ports, metrics);
  write_counters(round.ports, metrics);
  if (round.has_phy) add_phy_metrics(metrics, round.ports, labels_of);
  for (const Port& port : round.ports) {
    if (!round.through_pmad || !port.error.empty()) continue;
    metrics.gauge("port_agent", "Who answered for the port.",
                  with(labels_of(port), "agent", port.pmad ? "pmad" : "other"), 1);
  }
  write_subjects(
      report, "cable_fault", "1 for a faulty cable, with its worst kind of fault.",
      [](const Subject& one) { return is_open(one) && !one.is_known(); }, metrics);
  write_subjects(
      report, "cable_fault_known", "1 for a fault that is acknowledged, or in a downtime.",
      [](const Subject& one) { return one.is_known(); }, metrics);
  write_subjects(
      report, "cable_fault_ended", "1 for a cable whose fault, such as a link that was down, is over.",
      [](const Subject& one) { return one.worst().is_fault() && one.has_ended(); }, metrics);
  write_subjects(
      report, "cable_unknown", "1 for a cable that cannot be judged.",
      [](const Subject& one) { return one.cannot_be_judged(); }, metrics);
  write_subjects(
      report, "cable_warning", "1 for a cable whose worst finding is a warning.",
      [](const Subject& one) { return one.worst().severity == Severity::warning; }, metrics);
  std::set<Guid> known;
  for (const PortRef& port : report.known_ports) {
    if (known.insert(port.guid).second)
      metrics.gauge("port_known", "1 for a host's port that has a known fault or a downtime.",
                    {{"guid", guid_label(port.guid)}}, 1);
  }
  metrics.gauge("discovery_failed", "1 if the links were not checked in this round.", {},
                static_cast<double>(!round.why_not_discovered.empty()));
  if (const auto& plan = round.plan_count) {
    metrics.gauge("plan_cables", "Cables in the plan.", {}, static_cast<double>(plan->cables));
    metrics.gauge("plan_cables_checked", "Planned cables of which an end was seen.", {},
                  static_cast<double>(plan->checked));
    metrics.gauge("plan_rows_with_one_end", "Rows of the plan that name one end only.", {},
                  static_cast<double>(plan->rows_with_one_end));
  }
  write_outages(report.subjects, metrics);
  write_outage_ports(report.subjects, metrics);
  metrics.gauge("unexplored_ports", "Ports beyond which discovery could not look.", {},
                static_cast<double>(round.unexplored()));
  metrics.gauge("sweep_duration_seconds", "How long reading the counters took.", {}, to_seconds(round.took));
  metrics.gauge("sweep_timestamp_seconds", "When the counters were read.", {},
                to_seconds(round.read_time().time_since_epoch()));
}

}  // namespace pmad
