#include "health/phy_rules.hpp"

#include <algorithm>

namespace pmad {
namespace {

constexpr double kSymbolBerLimit = 1e-13;
constexpr double kEffectiveBerLimit = 1e-12;
constexpr double kFewestBits = 1e12;
// One codeword that FEC cannot correct spoils many bits, so a short reading with a few errors proves no rate.
constexpr uint64_t kMostExcusedBitErrors = 120;
constexpr double kHotCelsius = 70;
constexpr double kNearAlarmCelsius = 5;
constexpr double kNearAlarmDb = 2;
constexpr double kBelowBestLaneDb = 4;
constexpr double kTimesUsualRawRate = 100;
constexpr double kUnremarkableRawRate = 1e-6;
constexpr size_t kFewestLikeEnds = 8;

Finding phy_finding(FindingKind kind, Severity severity, std::string_view measure, double value,
                    double limit) {
  Finding finding{.kind = kind, .severity = severity, .counter = std::string(measure)};
  finding.value = value;
  finding.limit = limit;
  return finding;
}

void judge_rates(const PhyRates& rates, FecMode fec, std::optional<double> usual,
                 std::vector<Finding>& found) {
  const auto add = [&](Finding finding, std::optional<uint64_t> count) {
    finding.count = count;
    finding.span = rates.span;
    finding.dating = rates.is_increase ? Dating::in_window : Dating::undated;
    found.push_back(std::move(finding));
  };
  const auto judge = [&](std::string_view measure, ErrorRate past, double limit) {
    if (past.rate > limit && past.errors > kMostExcusedBitErrors)
      add(phy_finding(FindingKind::bit_errors, Severity::fault, measure, past.rate, limit), past.errors);
  };
  // With retransmission, codewords that FEC cannot correct are part of a healthy link's day.
  if (rates.symbol) {
    judge(kSymbolBer, *rates.symbol, kSymbolBerLimit);
  } else if (rates.effective && !fec.retransmits) {
    judge(kEffectiveBer, *rates.effective, kEffectiveBerLimit);
  }
  const int least_margin = (fec.correctable / 5) + 1;
  if (rates.fec_margin && *rates.fec_margin < least_margin && !fec.retransmits)
    add(phy_finding(FindingKind::fec_margin, Severity::note, "", *rates.fec_margin, least_margin), {});
  if (usual) {
    const double limit = std::max(*usual * kTimesUsualRawRate, kUnremarkableRawRate);
    if (rates.raw.rate > limit)
      add(phy_finding(FindingKind::raw_errors, Severity::note, kRawBer, rates.raw.rate, limit),
          rates.raw.errors);
  }
}

std::optional<Finding> alarm_of(std::string_view measure, const Monitor& monitor) {
  if (!monitor.alarms) return std::nullopt;
  const double limit = std::clamp(monitor.value, monitor.alarms->low, monitor.alarms->high);
  if (limit == monitor.value) return std::nullopt;
  return phy_finding(FindingKind::module_alarm, Severity::fault, measure, monitor.value, limit);
}

std::optional<Finding> judge_heat(const Monitor& celsius) {
  if (auto alarm = alarm_of(kModuleTemperature, celsius)) return alarm;
  const double limit = celsius.alarms ? celsius.alarms->high - kNearAlarmCelsius : kHotCelsius;
  if (celsius.value <= limit) return std::nullopt;
  return phy_finding(FindingKind::heat, Severity::note, kModuleTemperature, celsius.value, limit);
}

// One finding at most, for the worst lane.
std::optional<Finding> judge_power(std::string_view measure, const std::vector<Monitor>& lanes) {
  if (lanes.empty()) return std::nullopt;
  const auto [weakest, strongest] = std::ranges::minmax_element(lanes, {}, &Monitor::value);
  const auto on_lane = [&](Finding finding, auto lane) {
    finding.lane = static_cast<uint8_t>(lane - lanes.begin());
    return finding;
  };
  for (const auto lane : {weakest, strongest}) {
    if (const auto alarm = alarm_of(measure, *lane)) return on_lane(*alarm, lane);
  }
  const double limit = std::max(strongest->value - kBelowBestLaneDb,
                                weakest->alarms.value_or(Monitor::Alarms{kNoLightDbm}).low + kNearAlarmDb);
  if (weakest->value >= limit) return std::nullopt;
  return on_lane(phy_finding(FindingKind::weak_lane, Severity::note, measure, weakest->value, limit),
                 weakest);
}

void judge_module(const CableModule& cable, bool is_active, std::vector<Finding>& found) {
  const auto add = [&](std::optional<Finding> finding) {
    if (finding) found.push_back(std::move(*finding));
  };
  if (cable.celsius) add(judge_heat(*cable.celsius));
  if (cable.volts) add(alarm_of(kModuleVoltage, *cable.volts));
  // A port that is disabled, or whose peer is switched off, is dark through no fault of its cable.
  if (!is_active) return;
  add(judge_power(kRxPowerName, cable.rx_dbm));
  add(judge_power(kTxPowerName, cable.tx_dbm));
}

}  // namespace

bool has_enough_bits(const PhyRates& rates) { return rates.bits >= kFewestBits; }

std::optional<UsualRawRates::Likeness> UsualRawRates::likeness_of(const PhyReading& reading) {
  if (!reading.operation || !reading.cable) return std::nullopt;
  const PhyOperation& link = *reading.operation;
  if (!link.rate || !link.fec) return std::nullopt;
  return Likeness{link.rate->speed, link.fec->name, reading.cable->type};
}

UsualRawRates::UsualRawRates(const Ports& ports) {
  std::map<Likeness, std::vector<double>> groups;
  for (const FabricPort& port : ports) {
    if (!port.phy) continue;
    const auto likeness = likeness_of(*port.phy);
    const auto rates = phy_rates(*port.phy);
    if (likeness && rates && has_enough_bits(*rates)) groups[*likeness].push_back(rates->raw.rate);
  }
  for (auto& [likeness, rates] : groups) {
    std::ranges::sort(rates);
    if (rates.size() >= kFewestLikeEnds) medians_[likeness] = rates[rates.size() / 2];
  }
}

std::optional<double> UsualRawRates::of(const PhyReading& reading) const {
  const auto likeness = likeness_of(reading);
  const auto found = likeness ? medians_.find(*likeness) : medians_.end();
  return found == medians_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<Finding> judge_phy(const PhyReading& reading, std::optional<double> usual_raw_rate, Side side) {
  std::vector<Finding> found;
  if (const auto rates = phy_rates(reading); rates && has_enough_bits(*rates))
    judge_rates(*rates, reading.fec().value_or(FecMode{}), usual_raw_rate, found);
  if (reading.cable) judge_module(*reading.cable, reading.is_active(), found);
  for (Finding& finding : found) finding.side = side;
  return found;
}

}  // namespace pmad
