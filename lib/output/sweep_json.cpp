#include <nlohmann/json.hpp>

#include "health/congestion.hpp"
#include "health/fabric_causes.hpp"
#include "output/details_json.hpp"
#include "output/finding_json.hpp"
#include "output/phy_json.hpp"
#include "output/sweep_report.hpp"

namespace pmad {
namespace {

Json end_json(const CableEnd& end) {
  if (const Node& node = *end.node; node.is_listed) {
    return {{"guid", nullptr},
            {"port", end.port},
            {"node_guid", nullptr},
            {"node", node.name},
            {"address", node.address ? Json(to_string(*node.address)) : Json()}};
  }
  // A plan may name a port that the fabric has never shown.
  const bool is_known = has_guid(*end.node);
  return {{"guid", is_known && end.guid != Guid{} ? Json(to_string(end.guid)) : Json()},
          {"port", end.port},
          {"node_guid", is_known ? Json(to_string(end.node->guid)) : Json()},
          {"node", end.node->name}};
}

Json link_json(const LinkInfo& link) {
  const auto& rate = link.rate;
  return {{"state", to_string(link.state)},
          {"width", rate ? Json(fmt::format("{}X", rate->lanes)) : Json()},
          {"speed", rate ? Json(info_of(rate->speed).name) : Json()},
          {"gbps", rate ? Json(rate->gbps()) : Json()}};
}

Json cable_json(const FabricPort& port) {
  Json entry = end_json(port.self);
  entry["lid"] = port.self.node->is_listed ? Json() : Json(raw(port.lid));
  entry["peer"] = port.peer ? end_json(*port.peer) : Json();
  entry["link"] = port.link ? link_json(*port.link) : Json();
  if (port.phy) entry["phy"] = phy_json(*port.phy);
  return entry;
}

Json port_json(const FabricPort& port, const SweepReport& report) {
  const Criteria& criteria = report.criteria;
  Json entry = cable_json(port);
  if (report.through_pmad) entry["agent"] = port.pmad ? "pmad" : "other";
  if (port.pmad && !port.pmad->port.empty()) {
    entry["host"] = port.pmad->host;
    entry["device"] = port.pmad->port.substr(0, port.pmad->port.rfind('/'));
    entry["totals_id"] = fmt::format("{:#x}", port.pmad->totals_id);
    entry["has_verdict"] = report.round.verdicts.contains(port.key());
  }
  entry["counters"] = counters_json(port.counters.readings());
  entry["saturated"] = names_of(port.counters.saturated);
  if (!port.details.empty()) entry["details"] = details_json(port.details);
  const auto interval = criteria.last_interval(port);
  const auto since = criteria.change_since(port);
  if (interval) entry["rates"] = rates_json(*interval);
  if (since) {
    Readings news = since->counted;
    std::ranges::replace(news, std::optional<uint64_t>(0), std::optional<uint64_t>());
    entry["new"] = counters_json(news);
  }
  if (const auto& change = interval ? interval : since) {
    if (const auto share = share_waiting(port, *change)) entry["wait_share"] = *share;
    if (const auto share = share_sending(port, *change)) entry["load"] = *share;
  }
  return entry;
}

Json with_reason(const FabricPort& port, std::string_view reason) {
  if (reason.empty()) return {};
  Json entry = cable_json(port);
  entry["error"] = reason;
  return entry;
}

Json outage_json(const OutageFinding& outage) {
  Json entry{{"port", nullptr},
             {"lid", nullptr},
             {"nodes", Json::array()},
             {"switches_beyond", outage.switches_beyond},
             {"hosts_cut_off", outage.hosts_cut_off},
             {"hosts_weakened", outage.hosts_weakened}};
  for (const auto& node : outage.nodes)
    entry["nodes"].push_back(
        {{"node_guid", has_guid(*node) ? Json(to_string(node->guid)) : Json()}, {"node", node->name}});
  for (const auto& [near, far] : outage.links) {
    Json link = end_json(near);
    link["peer"] = end_json(far);
    link["findings"] = Json::array();
    if (const auto effects = outage.effects.find(near.key()); effects != outage.effects.end()) {
      for (const Finding& finding : effects->second) link["findings"].push_back(finding_json(finding));
    }
    entry["links"].push_back(std::move(link));
  }
  return entry;
}

Json row_json(const CableFinding& cable) {
  Json entry{{"kind", to_string(cable.trouble)},
             {"fault", cable.is_fault()},
             {"severity", kSeverityNames[raw(cable.severity())]},
             {"causes", causes_of(cable)}};
  entry.update(cable_json(*cable.port));
  if (cable.far != nullptr && cable.far->phy) entry["peer_phy"] = phy_json(*cable.far->phy);
  if (cable.belongs) entry["belongs"] = end_json(*cable.belongs);
  if (cable.outage) entry.update(outage_json(*cable.outage));
  for (const Finding& finding : cable.findings) entry["findings"].push_back(finding_json(finding));
  return entry;
}

// Items whose JSON is null are left out.
template <typename Items, typename ToJson>
void write_array(std::string_view key, const Items& items, ToJson to_json, const TextSink& sink) {
  sink(fmt::format(",\"{}\":[", key));
  for (const char* separator = ""; const auto& item : items) {
    if (const Json entry = to_json(item); !entry.is_null())
      sink(std::exchange(separator, ",") + to_text(entry));
  }
  sink("]");
}

}  // namespace

void write_json(const SweepReport& report, const TextSink& sink) {
  const Ports& ports = report.round.ports;
  const std::string head = to_text({{"complete", report.round.is_complete()},
                                    {"seconds", to_seconds(report.round.took)},
                                    {"time", report.unix_time}});
  sink(head.substr(0, head.size() - 1));
  write_array("findings", report.findings, row_json, sink);
  write_array(
      "unexplored", ports, [](const FabricPort& port) { return with_reason(port, port.unexplored); }, sink);
  write_array("missing", ports, [](const FabricPort& port) { return with_reason(port, port.error); }, sink);
  write_array(
      "ports", ports,
      [&](const FabricPort& port) { return port.error.empty() ? port_json(port, report) : Json(); }, sink);
  sink("}\n");
}

}  // namespace pmad
