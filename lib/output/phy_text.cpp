#include "output/phy_text.hpp"

#include <algorithm>

#include "health/phy_rules.hpp"

namespace pmad {
namespace {

struct MeasureWords {
  std::string_view name;
  std::string_view words;
  std::string_view unit;  // empty for an error rate
};

constexpr auto kMeasureWords = std::to_array<MeasureWords>({
    {kSymbolBer, "symbol BER"},
    {kEffectiveBer, "effective BER"},
    {kRawBer, "raw BER"},
    {kModuleTemperature, "module at", "C"},
    {kModuleVoltage, "module at", "V"},
    {kRxPowerName, "Rx power", "dBm"},
    {kTxPowerName, "Tx power", "dBm"},
});

}  // namespace

std::string ber_text(double rate) { return rate == 0 ? "0" : fmt::format("{:.1e}", rate); }

std::string phy_finding_text(const Finding& finding) {
  const double value = finding.value.value_or(0);
  const double limit = finding.limit.value_or(0);
  if (finding.kind == FindingKind::fec_margin)
    return fmt::format("FEC had {:g} symbol{} to spare", value, value == 1 ? "" : "s");
  const auto* known = std::ranges::find(kMeasureWords, finding.counter, &MeasureWords::name);
  const MeasureWords measure = known != kMeasureWords.end() ? *known : MeasureWords{"", finding.counter};
  if (measure.unit.empty()) {
    return fmt::format("{} {} in {}{} ({})", measure.words, ber_text(value),
                       finding.dating == Dating::undated ? "the last " : "",
                       span_text(finding.span.value_or(Millis{})),
                       finding.kind == FindingKind::raw_errors ? "far above like cables"
                                                               : fmt::format("limit {:.0e}", limit));
  }
  const std::string lane = finding.lane ? fmt::format(" on lane {}", *finding.lane) : "";
  const std::string measured = fmt::format("{} {:.3g} {}{}", measure.words, value, measure.unit, lane);
  if (finding.kind == FindingKind::module_alarm) return fmt::format("{} (alarm at {:.3g})", measured, limit);
  return measured + (finding.kind == FindingKind::heat ? " (hot)" : " (weak)");
}

std::string fec_text(const FecMode& fec) {
  return fmt::format("{}{}", fec.name, fec.retransmits ? " with PLR" : "");
}

std::string diagnosis_text(const PhyDiagnosis& diagnosis) {
  if (diagnosis.text.empty()) return fmt::format("firmware code {}", diagnosis.code);
  return fmt::format("{} (code {})", diagnosis.text, diagnosis.code);
}

}  // namespace pmad
