#include "render/phy_inventory.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "csv/csv.hpp"
#include "judge/measurements.hpp"
#include "render/phy_text.hpp"

namespace pmad {
namespace {

constexpr std::array kPhyTextHeadings{"vendor", "part",      "serial",       "cable_type",
                                      "fec",    "last_down", "not_available"};

struct PhyFigure {
  std::string_view heading;
  std::string_view metric;
  std::string_view help;
};

constexpr auto kPhyFigures = std::to_array<PhyFigure>({
    {"raw_ber", "phy_raw_ber", "Share of the received bits that were wrong before FEC"},
    {"effective_ber", "phy_effective_ber", "Share of the received bits that were wrong after FEC"},
    {"symbol_ber", "phy_symbol_ber",
     "Share of the received bits that were wrong after FEC and retransmission"},
    {"fec_margin", "phy_fec_margin_symbols", "Symbols that FEC had to spare in the worst codeword"},
    {"retransmitted", "phy_retransmitted_ratio", "Share of the bandwidth that was lost to retransmission"},
    {"temperature_c", "module_temperature_celsius", "The temperature of the cable's module"},
    {"rx_power_dbm", "module_rx_power_dbm", "Received power on the weakest lane"},
    {"tx_power_dbm", "module_tx_power_dbm", "Transmitted power on the weakest lane"},
});

using PhyFigures = std::array<std::optional<double>, kPhyFigures.size()>;

std::optional<double> weakest_lane(const std::vector<Monitor>& lanes) {
  if (lanes.empty()) return std::nullopt;
  return std::ranges::min(lanes, {}, &Monitor::value).value;
}

// In the order of kPhyFigures.
PhyFigures figures_of(const PhyReading& reading) {
  PhyFigures figures;
  auto& [raw_ber, effective, symbol, margin, resent, celsius, rx, tx] = figures;
  if (const auto rates = phy_rates(reading); rates && has_enough_bits(*rates)) {
    raw_ber = rates->raw.rate;
    if (rates->effective) effective = rates->effective->rate;
    if (rates->symbol) symbol = rates->symbol->rate;
    margin = rates->fec_margin;
    resent = rates->resent_share;
  }
  const CableModule cable = reading.cable.value_or(CableModule{});
  if (cable.celsius) celsius = cable.celsius->value;
  rx = weakest_lane(cable.rx_dbm);
  tx = weakest_lane(cable.tx_dbm);
  return figures;
}

void add_serial_of_end(const PhyReading* end, std::string_view where, std::vector<std::string>& lines) {
  if (end != nullptr && end->cable && !end->serial().empty())
    lines.push_back(fmt::format("{}serial {} ({})", where, end->serial(), end->cable->part));
}

void add_ticket_of_end(const PhyReading& end, std::string_view where, std::vector<std::string>& lines) {
  if (end.last_down && end.last_down->reason != 0)
    lines.push_back(fmt::format("{}last down for {}", where, down_reason_text(end.last_down->reason)));
  // Where an active link was judged, its diagnosis is among the findings.
  if (end.diagnosis && end.diagnosis->code != 0 &&
      (!end.is_active() || (end.is_ticket && is_complaint(end.diagnosis->code))))
    lines.push_back(fmt::format("{}{}", where, diagnosis_text(*end.diagnosis)));
  if (end.has_failed) lines.push_back(fmt::format("{}{}", where, end.unavailable));
}

std::vector<std::string> phy_headings() {
  std::vector<std::string> headings(kPhyTextHeadings.begin(), kPhyTextHeadings.end());
  headings.emplace_back("length_m");
  for (const PhyFigure& figure : kPhyFigures) headings.emplace_back(figure.heading);
  return headings;
}

bool has_too_few_bits(const PhyReading& end) {
  return end.counts && !has_enough_bits(phy_rates(end).value_or(PhyRates{}));
}

// One for each heading, and empty where nothing was read.
std::vector<std::string> phy_cells(const PhyReading& end) {
  const CableModule cable = end.cable.value_or(CableModule{});
  const auto fec = end.fec();
  std::vector<std::string> cells{cable.vendor,
                                 cable.part,
                                 cable.serial,
                                 std::string(cable.type),
                                 fec ? fec_text(*fec) : "",
                                 end.last_down ? down_reason_text(end.last_down->reason) : "",
                                 end.unavailable};
  const auto add_number = [&](std::optional<double> value) {
    cells.push_back(value ? fmt::format("{:.4g}", *value) : "");
  };
  add_number(cable.metres);
  std::ranges::for_each(figures_of(end), add_number);
  return cells;
}

}  // namespace

std::vector<std::string> ticket_lines(const Port* near, const Port* far, const EndLeads& leads) {
  std::vector<std::string> lines;
  const PhyReading* own = near != nullptr ? near->phy.get() : nullptr;
  const PhyReading* other = far != nullptr ? far->phy.get() : nullptr;
  // The two ends of one cable have one serial number, and two transceivers have two.
  const bool is_one_cable = own != nullptr && other != nullptr && own->serial() == other->serial();
  add_serial_of_end(own, is_one_cable ? "" : leads.near, lines);
  if (own != nullptr) add_ticket_of_end(*own, leads.near, lines);
  if (!is_one_cable) add_serial_of_end(other, leads.far, lines);
  if (other != nullptr) add_ticket_of_end(*other, leads.far, lines);
  return lines;
}

bool has_unjudged_phy(const Port& port) {
  return port.phy && !port.phy->is_ticket && (!port.phy->unavailable.empty() || has_too_few_bits(*port.phy));
}

std::vector<std::string> phy_summary(const Ports& ports) {
  constexpr size_t kMostCauses = 3;
  size_t asked = 0;
  size_t whole = 0;
  size_t unjudged = 0;
  std::map<std::string_view, size_t> causes;
  for (const Port& port : ports) {
    if (!port.phy) continue;
    ++asked;
    ++(port.phy->unavailable.empty() ? whole : causes[port.phy->unavailable]);
    if (has_too_few_bits(*port.phy)) ++unjudged;
  }
  std::vector lines{fmt::format("physical layer: read at {} of {} cable ends", whole, asked)};
  if (unjudged > 0) lines.front() += fmt::format("; {} have too few bits to judge", unjudged);
  std::vector<std::pair<std::string_view, size_t>> commonest(causes.begin(), causes.end());
  std::ranges::stable_sort(commonest, std::greater(), [](const auto& cause) { return cause.second; });
  commonest.resize(std::min(commonest.size(), kMostCauses));
  for (const auto& [cause, count] : commonest)
    lines.push_back(fmt::format("not available at {}: {}", count, printable(cause)));
  return lines;
}

std::string phy_csv_headings(std::string_view end) {
  std::string text;
  for (const std::string& heading : phy_headings()) text += fmt::format(",{}_{}", heading, end);
  return text;
}

std::string phy_csv_cells(const Port* port) {
  const PhyReading nothing;
  std::string text;
  // A negative power must stay a number, so only text is guarded.
  for (size_t column = 0;
       const std::string& cell : phy_cells(port != nullptr && port->phy ? *port->phy : nothing))
    text += ',' + (column++ < kPhyTextHeadings.size() ? csv_cell(cell) : cell);
  return text;
}

void add_phy_metrics(Metrics& metrics, const Ports& ports, Labels (*labels_of)(const Port&)) {
  std::vector<std::pair<const Port*, PhyFigures>> asked;
  for (const Port& port : ports) {
    if (port.phy) asked.emplace_back(&port, figures_of(*port.phy));
  }
  for (const auto& [port, figures] : asked) {
    metrics.gauge("phy_available", "Whether the port's physical layer was read in full", labels_of(*port),
                  port->phy->unavailable.empty() ? 1 : 0);
  }
  for (const auto& [port, figures] : asked) {
    const CableModule cable = port->phy->cable.value_or(CableModule{});
    if (!cable.is_plugged) continue;
    metrics.gauge("module_info", "The cable or transceiver in the port",
                  with(with(with(labels_of(*port), "vendor", cable.vendor), "part", cable.part), "serial",
                       cable.serial),
                  1);
  }
  for (const auto& [port, figures] : asked) {
    const uint16_t code = port->phy->diagnosis.value_or(PhyDiagnosis{}).code;
    if (is_complaint(code))
      metrics.gauge("phy_diagnosis_code", "The firmware's code for what is wrong", labels_of(*port), code);
  }
  for (size_t index = 0; index < kPhyFigures.size(); ++index) {
    for (const auto& [port, figures] : asked) {
      if (const std::optional<double> value = figures[index])
        metrics.gauge(kPhyFigures[index].metric, kPhyFigures[index].help, labels_of(*port), *value);
    }
  }
}

}  // namespace pmad
