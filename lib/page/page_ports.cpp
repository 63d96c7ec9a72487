#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "page/fabric_json.hpp"
#include "render/phy_text.hpp"
#include "render/report_json.hpp"
#include "render/traffic_text.hpp"

namespace pmad {
namespace {

const CounterSet kCountersOfAPage = CounterSet(kErrorsAndWait).set(kXmitData).set(kRcvData);

std::string base_36(uint64_t number) {
  std::array<char, 16> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), number, 36).ptr};
}

// A JavaScript number would round them.
std::string totals_text(const PortReading& reading) {
  std::vector<std::string> cells;
  for (const auto& counter : kCounters) {
    if (!kCountersOfAPage[counter.id]) continue;
    const auto value = reading[counter.id];
    cells.push_back(!value ? "-"
                           : fmt::format("{}{}", *value == 0 ? "" : base_36(*value),
                                         reading.saturated[counter.id] ? "!" : ""));
  }
  return fmt::format("{}", fmt::join(cells, ","));
}

std::string link_text(const Port* port) {
  if (port == nullptr || !port->link) return "";
  const std::string_view state = kLinkStateNames.at(raw(port->link->state));
  return port->link->rate && port->is_up() ? fmt::format("{}, {}", state, rate_text(*port->link->rate))
                                           : std::string(state);
}

// With alarms, it also says where the value is between them, in per cent.
Json monitor_json(const std::string& text, const Monitor& monitor) {
  const auto& alarms = monitor.alarms;
  if (!alarms || alarms->high <= alarms->low) return text;
  const double place =
      std::clamp(100 * (monitor.value - alarms->low) / (alarms->high - alarms->low), -999.0, 999.0);
  return {text, static_cast<int>(place < 50 ? std::floor(place) : std::ceil(place))};
}

// The rows of `pmactl cable`, with a cell for each lane. A row that is as at the port before is left empty.
class PhyCells {
 public:
  explicit PhyCells(ValueTable& values) : values_(values) {}

  static std::vector<std::string_view> headings() {
    std::vector<std::string_view> headings;
    for (const PhyRow& row : phy_rows({})) headings.push_back(row.heading);
    headings.emplace_back("Not available");
    return headings;
  }

  std::string text_for(const PhyReading& reading) {
    std::vector<std::string> rows;
    for (const PhyRow& row : phy_rows(reading))
      rows.push_back(fmt::format("{}", fmt::join(cells_of(row), " ")));
    rows.push_back(base_36(values_.number_of_text(reading.unavailable)));
    const std::vector<std::string> before = std::exchange(last_, rows);
    for (size_t row = 0; row < before.size(); ++row) {
      if (rows[row] == before[row]) rows[row].clear();
    }
    return fmt::format("{}", fmt::join(rows, ","));
  }

 private:
  std::vector<std::string> cells_of(const PhyRow& row) {
    if (row.monitors.empty()) return {base_36(values_.number_of_text(row.text))};
    std::vector<std::string> cells;
    for (const Monitor& monitor : row.monitors) {
      const std::string text = row.is_power ? fmt::format("{:.2f} dBm", monitor.value) : row.text;
      cells.push_back(base_36(values_.number_of(monitor_json(text, monitor))));
    }
    return cells;
  }

  ValueTable& values_;
  std::vector<std::string> last_;
};

Json more_of(const Report& report, const FabricIndex::IndexedPort& port, PhyCells& phy, ValueTable& values) {
  Json more = Json::object();
  if (port.ref.guid != port.ref.node->guid && port.ref.guid != Guid{})
    more["guid"] = to_string(port.ref.guid);
  if (port.seen == nullptr) return more;
  const Port& seen = *port.seen;
  // The record does not keep the reason.
  const bool is_of_a_record = !report.records.empty();
  if (!seen.error.empty() && !(is_of_a_record && seen.is_down()))
    more["error"] = values.number_of_text(is_of_a_record ? "in the window's last round" : seen.error);
  if (seen.phy) more["phy"] = phy.text_for(*seen.phy);
  for (const std::string& rate : traffic_of(report, seen))
    more["traffic"].push_back(values.number_of_text(rate));
  if (seen.pmad)
    more["agent"] =
        values.number_of_text(trimmed(fmt::format("pmad {} {}", seen.pmad->host, seen.pmad->port)));
  return more;
}

}  // namespace

void write_page_ports(const Report& report, const FabricIndex& index, ValueTable& values,
                      const TextSink& sink) {
  sink(fmt::format(",\n\"counters\":{},\n\"phyHeadings\":{},\n\"ports\":[",
                   script_text(names_of(kCountersOfAPage)), script_text(PhyCells::headings())));
  PhyCells phy(values);
  for (const char* separator = ""; const FabricIndex::IndexedPort& port : index.ports) {
    const Port* seen = port.seen;
    const bool was_read = seen != nullptr && seen->counters.present.any();
    const Json more = more_of(report, port, phy, values);
    sink(fmt::format(R"({}[{},{},{},{},"{}"{}])", std::exchange(separator, ","), port.node, port.ref.port,
                     values.number_of_text(link_text(seen)), seen != nullptr ? raw(seen->lid) : 0,
                     was_read ? totals_text(seen->counters) : "",
                     more.empty() ? "" : "," + script_text(more)));
  }
  sink("]");
}

}  // namespace pmad
