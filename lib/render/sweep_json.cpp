#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "json/counters_json.hpp"
#include "json/setup_json.hpp"
#include "model/congestion.hpp"
#include "render/outputs.hpp"
#include "render/phy_json.hpp"
#include "render/report_json.hpp"
#include "render/report_text.hpp"

namespace pmad {
namespace {

Json width_and_speed_json(const LinkInfo& link) {
  const auto& rate = link.rate;
  return {{"state", to_string(link.state)},
          {"width", rate ? Json(fmt::format("{}X", rate->lanes)) : Json()},
          {"speed", rate ? Json(info_of(rate->speed).name) : Json()},
          {"gbps", rate ? Json(rate->gbps()) : Json()}};
}

Json cable_json(const Port& port) {
  Json entry = end_json(port.self);
  entry["lid"] = port.self.node->is_listed() ? Json() : Json(raw(port.lid));
  entry["peer"] = or_null(port.peer, end_json);
  entry["link"] = or_null(port.link, width_and_speed_json);
  if (port.phy) entry["phy"] = phy_json(*port.phy);
  return entry;
}

Json port_json(const Port& port, const Report& report) {
  Json entry = cable_json(port);
  if (report.snapshot->through_pmad) entry["agent"] = port.pmad ? "pmad" : "other";
  if (port.pmad && !port.pmad->port.empty()) {
    entry["host"] = port.pmad->host;
    entry["device"] = port.pmad->port.substr(0, port.pmad->port.rfind('/'));
    entry["totals_id"] = fmt::format("{:#x}", port.pmad->totals_id);
    entry["has_verdict"] = report.snapshot->verdicts.contains(port.self);
    for (const auto& [name, model, setup] : port.pmad->rails)
      entry["rails"].push_back({{"port", name}, {"model", model}, {"setup", setup_json(setup)}});
  }
  entry["counters"] = counters_json(port.counters.readings());
  entry["saturated"] = names_of(port.counters.saturated);
  if (!port.details.empty()) entry["details"] = details_json(port.details);
  const auto interval = change_since(report.previous, port);
  const auto since = change_since(report.baseline, port);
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

Json with_reason(const Port& port, std::string_view reason) {
  if (reason.empty()) return {};
  Json entry = cable_json(port);
  entry["error"] = reason;
  return entry;
}

Json row_json(const Subject& subject, const Report& report) {
  const Finding& worst = subject.worst();
  Json entry{{"kind", worst.label()},
             {"fault", worst.is_fault()},
             {"severity", kSeverityNames[raw(worst.severity)]},
             {"ended", subject.has_ended()},
             {"causes", causes_of(report, subject)}};
  const Ports& ports = report.snapshot->ports;
  const Port* near = subject.outage ? nullptr : find_port(ports, subject.near);
  entry.update(cable_json(near != nullptr ? *near : Port{subject.near}));
  if (subject.is_cable()) entry["peer"] = or_null(subject.far, end_json);
  if (const Port* far = subject.far ? find_port(ports, *subject.far) : nullptr; far != nullptr && far->phy)
    entry["peer_phy"] = phy_json(*far->phy);
  if (subject.life) entry["life"] = life_json(subject);
  if (subject.belongs) entry["belongs"] = end_json(*subject.belongs);
  if (subject.outage || subject.kind == Subject::Kind::subnet)
    entry.update({{"guid", nullptr}, {"port", nullptr}, {"lid", nullptr}, {"link", nullptr}});
  if (subject.outage) entry.update(outage_json(*subject.outage));
  entry["findings"] = findings_json(subject.findings());
  return entry;
}

}  // namespace

void write_sweep_json(const Report& report, const TextSink& sink) {
  const FabricSnapshot& round = *report.snapshot;
  Json head{{"complete", round.is_complete()},
            {"seconds", to_seconds(round.took)},
            {"time", wall_json(round.read_time())}};
  if (const auto& plan = round.plan_count) {
    head["plan"] = {{"cables", plan->cables},
                    {"checked", plan->checked},
                    {"with_rate", plan->with_rate},
                    {"rows_with_one_end", plan->rows_with_one_end}};
  }
  write_json_head(head, sink);
  write_json_list(
      "findings", report.subjects, [&](const Subject& subject) { return row_json(subject, report); }, sink);
  write_json_list(
      "unexplored", round.ports,
      [](const Port& port) { return with_reason(port, kUnexploredTexts[raw(port.unexplored)]); }, sink);
  write_json_list(
      "missing", round.ports, [](const Port& port) { return with_reason(port, port.error); }, sink);
  write_json_list(
      "ports", round.ports,
      [&](const Port& port) { return port.error.empty() ? port_json(port, report) : Json(); }, sink);
  sink("}\n");
}

}  // namespace pmad
