#include "host/port_json.hpp"

#include <nlohmann/json.hpp>

#include "json/counters_json.hpp"

namespace pmad {
namespace {

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json by_name(std::span<const std::string_view> names, std::span<const uint64_t> values) {
  Json object = Json::object();
  for (size_t index = 0; index < names.size(); ++index) object[std::string(names[index])] = values[index];
  return object;
}

void add_counters(Json& port, const CounterReport& report, Time now) {
  port["source"] = text_or_null(report.source);
  port["sample_age_ms"] = report.sampled_at ? Json((now - *report.sampled_at) / 1ms) : Json();
  port["no_counters"] =
      report.no_counters == NoCounters::has_some ? Json() : Json(describe(report.no_counters));
  port["saturated"] = names_of(report.saturated);
  port["absent"] = names_of(~report.known);
  port["unreadable"] = names_of(report.unreadable);
  port["state_error"] = text_or_null(report.state_error);
  port["totals"] = counters_json(report.known_totals());
}

Json port_json(const PortReport& report, Time now) {
  const AgentReport& agent = report.agent;
  Json port;
  port["device"] = report.device;
  port["port"] = report.port;
  port["guid"] = to_string(report.guid);
  port["link_layer"] = report.is_roce ? "Ethernet" : "InfiniBand";
  port["state"] = agent.state;
  port["lid"] = is_unicast(agent.lid) ? Json(raw(agent.lid)) : Json();
  port["lmc"] = agent.lmc;
  port["gid"] = agent.gid.is_zero() ? Json() : Json(to_string(agent.gid));
  port["serving"] = agent.serving;
  port["phase"] = report.phase;
  port["problem"] = text_or_null(agent.obstacle);
  port["answered_by"] = to_string(agent.finding.answerer);
  port["finding"] = explain(agent.finding, report.is_roce);
  port["redirects"] = agent.finding.answerer == Answerer::pmad && agent.finding.pmad_redirects;
  port["take_over"] = TakeOverReport::kStateNames[raw(agent.take_over.state)];
  port["take_over_problem"] = text_or_null(agent.take_over.problem);
  port["partitions"] = Json::array();
  for (const auto& [pkey, qpn] : agent.partitions) {
    port["partitions"].push_back({{"pkey", to_string(pkey)}, {"qp", raw(qpn)}});
  }
  port["requests"] = by_name(kIngressNames, report.requests);
  port["drops"] = by_name(kDropNames, report.drops);
  port["sets"] = report.sets;
  port["qp_recoveries"] = report.qp_recoveries;
  port["thread_failures"] = report.thread_failures;
  add_counters(port, report.counters, now);
  for (const auto& [number, counters] : report.external_ports) {
    Json external{{"port", number}};
    add_counters(external, counters, now);
    port["external_ports"].push_back(external);
  }
  return port;
}

}  // namespace

Json status_json(const DaemonReport& daemon, Time now) {
  Json status{{"version", PMAD_VERSION},
              {"metrics_file", text_or_null(daemon.metrics_file)},
              {"metrics_error", text_or_null(daemon.metrics_error)},
              {"config_error", text_or_null(daemon.config_error)},
              {"scan_error", text_or_null(daemon.scan_error)},
              {"memory_error", text_or_null(daemon.memory_error)},
              {"ports", Json::array()}};
  for (const PortReport& report : daemon.ports) status["ports"].push_back(port_json(report, now));
  return status;
}

}  // namespace pmad
