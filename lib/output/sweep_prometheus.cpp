#include <set>

#include "health/fabric_causes.hpp"
#include "output/phy_inventory.hpp"
#include "output/sweep_report.hpp"

namespace pmad {
namespace {

// Empty for a port that only a plan names.
std::string guid_label(const CableEnd& end) {
  return has_guid(*end.node) && end.guid != Guid{} ? to_string(end.guid) : "";
}

Labels labels_of(const FabricPort& port) {
  if (port.self.node->is_listed) return {{"target", port.self.node->name}, {"port", "0"}};
  return {{"guid", guid_label(port.self)}, {"port", std::to_string(port.self.port)}};
}

Labels cable_labels(const FabricPort& port) {
  Labels labels = with(labels_of(port), "node", port.self.node->name);
  if (!port.self.node->is_listed) labels.emplace_back("lid", to_string(port.lid));
  if (port.peer) {
    labels.insert(labels.end(), {{"peer_guid", guid_label(*port.peer)},
                                 {"peer_port", std::to_string(port.peer->port)},
                                 {"peer_node", port.peer->node->name}});
  }
  return labels;
}

// The scope is "host" for a host or its own cable, and "fabric" for a switch or a link between two.
Labels finding_labels(const CableFinding& finding) {
  const FabricPort& port = *finding.port;
  const bool is_of_switches = port.self.node->is_switch && (!port.peer || port.peer->node->is_switch);
  return with(with(cable_labels(port), "kind", to_string(finding.trouble)), "scope",
              is_of_switches ? "fabric" : "host");
}

void write_links(const Ports& ports, Metrics& metrics) {
  for (const FabricPort& port : ports) {
    metrics.gauge("port_info", "The port's node, and the other end of its cable.", cable_labels(port), 1);
  }
  for (const FabricPort& port : ports) {
    metrics.gauge("port_up", "1 if the port's counters were read.", labels_of(port),
                  static_cast<double>(port.error.empty()));
  }
  for (const FabricPort& port : ports) {
    if (!port.link) continue;
    metrics.gauge("port_link_state", "1 down, 2 init, 3 armed, 4 active.", labels_of(port),
                  raw(port.link->state));
  }
  for (const FabricPort& port : ports) {
    if (!port.link || !port.link->rate) continue;
    metrics.gauge("port_rate_bytes_per_second", "The link's nominal rate.", labels_of(port),
                  port.link->rate->gbps() * 1e9 / 8);
  }
}

void write_counters(const Ports& ports, Metrics& metrics) {
  for (const auto& counter : kCounters) {
    for (const FabricPort& port : ports) {
      if (const auto value = port.counters[counter.id])
        metrics.port_counter(counter, "since the last reset", labels_of(port), *value);
    }
  }
  for (const FabricPort& port : ports) {
    for (const std::string_view name : names_of(port.counters.saturated)) {
      metrics.gauge("saturated", "1 for a counter that is at its maximum.",
                    with(labels_of(port), "counter", name), 1);
    }
  }
  for (const FabricPort& port : ports) {
    if (const auto blocks = uncorrectable_blocks(port.details)) {
      metrics.counter("fec_uncorrectable_blocks", "Over all lanes, on the ports that were asked.",
                      labels_of(port), *blocks);
    }
  }
}

// Each metric has `cause`, which is the `node` of the outage's cable_fault.
void write_outages(const std::vector<CableFinding>& findings, Metrics& metrics) {
  std::vector<const OutageFinding*> outages;
  for (const CableFinding& finding : findings) {
    if (finding.outage && finding.is_fault()) outages.push_back(finding.outage.get());
  }
  for (const OutageFinding* outage : outages) {
    for (const auto& [near, far] : outage->links) {
      Labels labels = cable_labels({.self = near, .peer = far});
      std::erase_if(labels, [](const auto& label) { return label.first == "lid"; });
      metrics.gauge("outage_link", "1 for each link of a switch or host that is gone.",
                    with(labels, "cause", outage->stand_in.self.node->name), 1);
    }
  }
  for (const OutageFinding* outage : outages) {
    const auto write = [&](const std::vector<std::string>& hosts, const char* effect) {
      for (const std::string& host : hosts) {
        metrics.gauge("outage_host", "1 for each host behind a switch that is gone.",
                      {{"cause", outage->stand_in.self.node->name},
                       {"cause_guid", guid_label(outage->stand_in.self)},
                       {"host", host},
                       {"effect", effect}},
                      1);
      }
    };
    write(outage->hosts_cut_off, "cut_off");
    write(outage->hosts_weakened, "weakened");
  }
}

}  // namespace

void SweepMetrics::write(const SweepReport& report, const TextSink& sink) {
  Metrics metrics("pmad_fabric", sink);
  write_links(report.round.ports, metrics);
  write_counters(report.round.ports, metrics);
  if (report.round.has_phy) add_phy_metrics(metrics, report.round.ports, labels_of);
  for (const FabricPort& port : report.round.ports) {
    if (!report.through_pmad || !port.error.empty()) continue;
    metrics.gauge("port_agent", "Who answered for the port.",
                  with(labels_of(port), "agent", port.pmad ? "pmad" : "other"), 1);
  }
  const bool is_discovered = report.round.why_not_discovered.empty();
  if (is_discovered) link_faults_.clear();
  std::set<Labels> faults(link_faults_.begin(), link_faults_.end());
  for (const CableFinding& finding : report.findings) {
    if (!finding.is_fault()) continue;
    faults.insert(finding_labels(finding));
    if (is_discovered && finding.trouble <= Trouble::degraded)
      link_faults_.push_back(finding_labels(finding));
  }
  for (const Labels& labels : faults)
    metrics.gauge("cable_fault", "1 for a faulty cable, with its worst kind of fault.", labels, 1);
  for (const CableFinding& finding : report.findings) {
    if (cannot_be_judged(finding))
      metrics.gauge("cable_unknown", "1 for a cable that cannot be judged.", finding_labels(finding), 1);
  }
  metrics.gauge("discovery_failed", "1 if the links were not checked in this round.", {},
                static_cast<double>(!is_discovered));
  write_outages(report.findings, metrics);
  metrics.gauge("unexplored_ports", "Ports beyond which discovery could not look.", {},
                static_cast<double>(report.round.unexplored()));
  metrics.gauge("sweep_duration_seconds", "How long reading the counters took.", {},
                to_seconds(report.round.took));
  metrics.gauge("sweep_timestamp_seconds", "When the counters were read.", {}, report.unix_time);
}

}  // namespace pmad
