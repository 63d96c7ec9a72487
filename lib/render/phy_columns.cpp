// Both ends of a cable, side by side.
#include <algorithm>

#include "format/table.hpp"
#include "judge/finding_text.hpp"
#include "judge/measurements.hpp"
#include "render/phy_text.hpp"

namespace pmad {
namespace {

// The rows of one end, by heading. A row that is left out was not read, or does not apply.
using EndRows = std::map<std::string_view, std::string>;

constexpr auto kCableHeadings = std::to_array<std::string_view>(
    {"Vendor",         "Part",       "Serial number", "Type",          "Length",        "Temperature",
     "Voltage",        "Rx power",   "Rx alarms",     "Tx power",      "Tx alarms",     "State",
     "Rate",           "FEC",        "Counted over",  "Raw BER",       "Effective BER", "Symbol BER",
     "Errors by lane", "FEC margin", "Retransmitted", "Last down for", "Peer's reason", "Blamed",
     "Diagnosis"});

std::string alarms_text(const Monitor::Alarms& alarms) {
  return fmt::format("{:.3g} to {:.3g}", alarms.low, alarms.high);
}

std::string monitor_text(const Monitor& monitor, std::string_view unit) {
  return fmt::format("{:.3g} {}{}", monitor.value, unit,
                     monitor.alarms ? fmt::format(" ({})", alarms_text(*monitor.alarms)) : "");
}

void add_power_rows(const std::vector<Monitor>& lanes, std::string_view power, std::string_view limits,
                    EndRows& rows) {
  if (lanes.empty()) return;
  for (const Monitor& lane : lanes) rows[power] += fmt::format("{:.1f} ", lane.value);
  rows[power] += "dBm";
  if (const auto& alarms = lanes.front().alarms) rows[limits] = alarms_text(*alarms) + " dBm";
}

void add_module_rows(const CableModule& cable, EndRows& rows) {
  rows["Vendor"] = cable.vendor;
  rows["Part"] = cable.part;
  rows["Serial number"] = cable.serial;
  rows["Type"] = fmt::format("{}{}{}", cable.form, cable.form.empty() ? "" : " ", cable.type);
  if (cable.metres) rows["Length"] = fmt::format("{:g} m", *cable.metres);
  if (cable.celsius) rows["Temperature"] = monitor_text(*cable.celsius, "C");
  if (cable.volts) rows["Voltage"] = monitor_text(*cable.volts, "V");
  add_power_rows(cable.rx_dbm, "Rx power", "Rx alarms", rows);
  add_power_rows(cable.tx_dbm, "Tx power", "Tx alarms", rows);
}

void add_rate_rows(const PhyRates& rates, FecMode fec, EndRows& rows) {
  rows["Counted over"] = span_text(rates.span) + (rates.is_increase ? "" : " since a clear") +
                         (has_enough_bits(rates) ? "" : ", too few bits");
  rows["Raw BER"] = ber_text(rates.raw.rate);
  if (rates.effective) rows["Effective BER"] = ber_text(rates.effective->rate);
  if (rates.symbol) rows["Symbol BER"] = ber_text(rates.symbol->rate);
  for (const uint64_t errors : rates.raw_by_lane)
    rows["Errors by lane"] +=
        errors < 10'000 ? fmt::format("{} ", errors) : fmt::format("{:.1e} ", static_cast<double>(errors));
  if (rates.fec_margin)
    rows["FEC margin"] = fmt::format("{} of {} symbols", *rates.fec_margin, fec.correctable);
  if (rates.resent_share)
    rows["Retransmitted"] = fmt::format("{:.2g}% of bandwidth", 100 * *rates.resent_share);
}

void add_down_rows(const LastDown& down, EndRows& rows) {
  rows["Last down for"] = down.reason == 0 ? "it has not gone down" : down_reason_text(down.reason);
  if (down.far_reason != 0) rows["Peer's reason"] = down_reason_text(down.far_reason);
  if (down.blame != LastDown::Blame::unknown)
    rows["Blamed"] = down.blame == LastDown::Blame::this_end ? "this end's receiver" : "the peer's receiver";
}

EndRows rows_of_end(const PhyReading& end) {
  EndRows rows;
  if (end.cable) add_module_rows(*end.cable, rows);
  if (end.operation) {
    const PhyOperation& link = *end.operation;
    rows["State"] = link.state;
    if (link.rate) rows["Rate"] = rate_text(*link.rate);
    if (link.fec) rows["FEC"] = fec_text(*link.fec);
  }
  if (const auto rates = phy_rates(end)) add_rate_rows(*rates, end.fec().value_or(FecMode{}), rows);
  if (end.last_down) add_down_rows(*end.last_down, rows);
  if (end.diagnosis) rows["Diagnosis"] = diagnosis_text(*end.diagnosis);
  std::erase_if(rows, [](const auto& row) { return row.second.empty(); });
  return rows;
}

}  // namespace

std::vector<PhyRow> phy_rows(const PhyReading& end) {
  EndRows cells = rows_of_end(end);
  const CableModule cable = end.cable.value_or(CableModule{});
  const auto alone = [](const std::optional<Monitor>& monitor) {
    return monitor ? std::vector{*monitor} : std::vector<Monitor>();
  };
  std::map<std::string_view, std::vector<Monitor>> monitors{{"Temperature", alone(cable.celsius)},
                                                            {"Voltage", alone(cable.volts)},
                                                            {"Rx power", cable.rx_dbm},
                                                            {"Tx power", cable.tx_dbm}};
  std::vector<PhyRow> rows;
  rows.reserve(kCableHeadings.size());
  for (const std::string_view heading : kCableHeadings)
    rows.push_back(
        {heading, std::move(cells[heading]), std::move(monitors[heading]), heading.ends_with(" power")});
  return rows;
}

std::string side_by_side(const std::vector<NamedPhy>& ends) {
  Table table(std::string(ends.size() + 1, 'l'));
  std::vector<std::string> names{""};
  std::vector<EndRows> columns;
  for (const NamedPhy& end : ends) {
    names.push_back(end.name);
    columns.push_back(rows_of_end(*end.reading));
  }
  table.add(std::move(names));
  for (const std::string_view heading : kCableHeadings) {
    if (std::ranges::none_of(columns, [&](const EndRows& rows) { return rows.contains(heading); })) continue;
    std::vector<std::string> cells{std::string(heading)};
    for (const EndRows& rows : columns) cells.push_back(rows.contains(heading) ? rows.at(heading) : "-");
    table.add(std::move(cells));
  }
  return table.text();
}

}  // namespace pmad
