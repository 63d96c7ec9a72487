#include "fabric/sweep_report.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "report/json.hpp"
#include "report/prometheus.hpp"
#include "report/rates.hpp"
#include "report/table.hpp"

namespace pmad {
namespace {

constexpr size_t kBusiestShown = 20;

std::optional<Change> change_of(const SweepRound& round, size_t index) {
  if (round.previous.empty() || !round.previous[index].error.empty()) return std::nullopt;
  const PortResult& before = round.previous[index];
  const PortResult& after = round.results[index];
  return Change::between(before.counters, after.counters);
}

std::string name_of(const CableEnd& end) { return fmt::format("{} port {}", end.node_name, end.port); }

struct Row {
  size_t index = 0;
  Change change;
  uint64_t new_errors = 0;
  uint64_t errors = 0;
  uint64_t words = 0;
};

std::vector<Row> worst_first(const SweepRound& round) {
  std::vector<Row> rows;
  for (size_t index = 0; index < round.ports.size(); ++index) {
    if (!round.results[index].error.empty()) continue;
    const Change change = change_of(round, index).value_or(Change{});
    rows.push_back(
        {index, change, error_count(change.counted), error_count(round.results[index].counters.readings()),
         saturating_add(change.counted[kXmitData].value_or(0), change.counted[kRcvData].value_or(0))});
  }
  std::ranges::sort(rows, std::greater(), [](const Row& row) {
    return std::tuple(row.new_errors, row.errors, row.words, ~row.index);
  });
  return rows;
}

Json end_json(const CableEnd& end) {
  return {{"guid", to_string(end.guid)},
          {"port", end.port},
          {"node_guid", to_string(end.node_guid)},
          {"node", end.node_name}};
}

}  // namespace

size_t SweepRound::missing() const {
  return static_cast<size_t>(
      std::ranges::count_if(results, [](const PortResult& result) { return !result.error.empty(); }));
}

std::string sweep_table(const SweepRound& round, bool all_ports) {
  const bool with_rates = !round.previous.empty();
  Table table(with_rates ? "lrllrrll" : "lrlll");
  std::vector<std::string> heading{"GUID", "LID", "PORT", "CABLED TO"};
  if (with_rates) heading.insert(heading.end(), {"SENT", "RECEIVED", "NEW ERRORS"});
  heading.emplace_back("ERRORS");
  table.add(heading);

  size_t shown = 0;
  size_t with_errors = 0;
  for (const Row& row : worst_first(round)) {
    with_errors += static_cast<size_t>(row.errors > 0);
    if (!all_ports && row.errors == 0 && (row.words == 0 || shown >= with_errors + kBusiestShown)) continue;
    ++shown;
    const FabricPort& port = round.ports[row.index];
    std::vector<std::string> cells{to_string(port.self.guid), to_string(port.lid), name_of(port.self),
                                   port.peer ? name_of(*port.peer) : "-"};
    if (with_rates) {
      cells.insert(cells.end(), {row.change.rate_text(kXmitData), row.change.rate_text(kRcvData),
                                 error_list(row.change.counted, "+")});
    }
    cells.push_back(error_list(round.results[row.index].counters.readings(), ""));
    table.add(cells);
  }
  return fmt::format("{}{} of {} ports read in {:.2f} s, {} with errors\n", shown > 0 ? table.text() : "",
                     round.ports.size() - round.missing(), round.ports.size(), to_seconds(round.took),
                     with_errors);
}

std::string sweep_gaps(const SweepRound& round) {
  std::string text;
  for (size_t first = 0, end = 0; first < round.ports.size(); first = end) {
    const CableEnd& node = round.ports[first].self;
    const std::string& error = round.results[first].error;
    std::vector<unsigned> numbers;
    while (end < round.ports.size() && round.ports[end].self.guid == node.guid &&
           round.results[end].error == error) {
      numbers.push_back(round.ports[end++].self.port);
    }
    if (error.empty()) continue;
    text += printable(fmt::format("missing: {} ({}) port{} {}: {}", node.node_name, node.guid,
                                  numbers.size() > 1 ? "s" : "", fmt::join(numbers, ","), error)) +
            '\n';
  }
  return text;
}

std::string sweep_json(const SweepRound& round) {
  Json ports = Json::array();
  Json missing = Json::array();
  for (size_t index = 0; index < round.ports.size(); ++index) {
    const FabricPort& port = round.ports[index];
    const PortResult& result = round.results[index];
    Json entry = end_json(port.self);
    entry["lid"] = raw(port.lid);
    entry["peer"] = port.peer ? end_json(*port.peer) : Json();
    if (result.error.empty()) {
      entry["counters"] = counters_json(result.counters.readings());
      if (const auto change = change_of(round, index)) entry["rates"] = rates_json(*change);
      ports.push_back(std::move(entry));
    } else {
      entry["error"] = result.error;
      missing.push_back(std::move(entry));
    }
  }
  Json sweep{
      {"complete", missing.empty()}, {"seconds", to_seconds(round.took)}, {"missing", {}}, {"ports", {}}};
  sweep["missing"] = std::move(missing);
  sweep["ports"] = std::move(ports);
  return to_text(sweep) + '\n';
}

std::string sweep_prometheus(const SweepRound& round) {
  Metrics metrics("pmad_fabric");
  for (size_t index = 0; index < round.ports.size(); ++index) {
    const FabricPort& port = round.ports[index];
    const PortResult& result = round.results[index];
    const Labels labels{{"guid", to_string(port.self.guid)}, {"port", std::to_string(port.self.port)}};
    Labels info = with(with(labels, "node", port.self.node_name), "lid", to_string(port.lid));
    if (port.peer) {
      info.insert(info.end(), {{"peer_guid", to_string(port.peer->guid)},
                               {"peer_port", std::to_string(port.peer->port)},
                               {"peer_node", port.peer->node_name}});
    }
    metrics.gauge("port_info", "The port's node, and the other end of its cable.", info, 1);
    metrics.gauge("port_up", "1 if the port's counters were read.", labels,
                  static_cast<double>(result.error.empty()));
    for (const auto& counter : kCounters) {
      if (const auto value = result.counters[counter.id])
        metrics.port_counter(counter, "since the last reset", labels, *value);
    }
  }
  metrics.gauge("sweep_duration_seconds", "How long reading the counters took.", {}, to_seconds(round.took));
  return metrics.text();
}

}  // namespace pmad
