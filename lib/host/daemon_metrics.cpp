#include "host/daemon_metrics.hpp"

#include "format/prometheus.hpp"

namespace pmad {
namespace {

Labels labels_of(const std::string& device, uint8_t port) {
  return {{"device", device}, {"port", std::to_string(port)}};
}

void add_counters(Metrics& metrics, const Labels& port, const CounterReport& report, Time now) {
  for (const auto& counter : kCounters) {
    if (!report.known[counter.id]) continue;
    metrics.port_counter(counter, "never reset", port, report.totals[counter.id]);
    const Labels named = with(port, "counter", counter.name);
    metrics.gauge("saturated", "1 if the source is stuck at its maximum, so the total counts no further.",
                  named, static_cast<double>(report.saturated[counter.id]));
    metrics.gauge("unreadable", "1 if the source cannot be read, so the total is its last good value.", named,
                  static_cast<double>(report.unreadable[counter.id]));
  }
  for (const auto& [name, value] : report.driver_counters) {
    metrics.counter("hw", "The total of a counter in the driver's hw_counters.", with(port, "name", name),
                    value);
  }
  for (const auto& [name, value] : report.driver_gauges) {
    metrics.gauge("hw_value", "A value in the driver's hw_counters that is no counter.",
                  with(port, "name", name), static_cast<double>(value));
  }
  if (report.sampled_at) {
    metrics.gauge("sample_age_seconds", "Age of the last good sample when this file was written.", port,
                  to_seconds(now - *report.sampled_at));
  }
  metrics.gauge("state_file_failing", "1 if totals and resets would not survive a restart.", port,
                static_cast<double>(!report.state_error.empty()));
}

void add_agent(Metrics& metrics, const Labels& port, const PortReport& report) {
  Labels info = with(port, "guid", to_string(report.guid));
  info.emplace_back("lid", to_string(report.agent.lid));
  info.emplace_back("state", report.agent.state);
  info.emplace_back("answered_by", to_string(report.agent.finding.answerer));
  metrics.gauge("port_info", "The port's identity and state, and who answers PerfMgt on it.", info, 1);
  metrics.gauge("port_serving", "1 if pmad is registered on the port.", port,
                static_cast<double>(report.agent.serving));
  for (size_t path = 0; path < kIngressNames.size(); ++path) {
    metrics.counter("requests", "Requests received.", with(port, "path", kIngressNames[path]),
                    report.requests[path]);
  }
  for (size_t reason = 0; reason < kDropNames.size(); ++reason) {
    metrics.counter("drops", "Datagrams that got no reply.", with(port, "reason", kDropNames[reason]),
                    report.drops[reason]);
  }
  metrics.counter("sets", "Sets carried out.", port, report.sets);
  metrics.counter("qp_recoveries", "Times that a failed UD QP was restarted.", port, report.qp_recoveries);
  metrics.counter("thread_failures", "Times that the packet thread ended while its device stayed.", port,
                  report.thread_failures);
}

}  // namespace

std::string daemon_metrics(const DaemonReport& daemon, Time now) {
  Metrics metrics("pmad");
  metrics.gauge("config_error", "1 if the configuration file is bad, and the last good one is in use.", {},
                static_cast<double>(!daemon.config_error.empty()));
  for (const PortReport& report : daemon.ports) {
    add_agent(metrics, labels_of(report.device, report.port), report);
    add_counters(metrics, labels_of(report.device, report.port), report.counters, now);
    for (const auto& [number, external] : report.external_ports) {
      add_counters(metrics, labels_of(report.device, number), external, now);
    }
  }
  return metrics.text();
}

}  // namespace pmad
