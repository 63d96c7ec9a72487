#include "json/phy_counts_json.hpp"

#include "json/fields.hpp"

namespace pmad {

Json phy_counts_json(const PhyCounts& counts) {
  Json histogram = Json::array();
  for (const FecBin& bin : counts.histogram) histogram.push_back({bin.symbols, bin.codewords});
  const auto plr_json = [](const PlrCounts& plr) { return Json{{"sent", plr.sent}, {"resent", plr.resent}}; };
  return {
      {"ms_since_clear", counts.bits.time.count()},     {"bits", counts.bits.bits},
      {"symbol_errors", or_null(counts.bits.symbol)},   {"effective_errors", or_null(counts.bits.effective)},
      {"corrected_bits", counts.bits.corrected},        {"raw_errors_by_lane", counts.bits.raw_by_lane},
      {"plr_codewords", or_null(counts.plr, plr_json)}, {"fec_histogram", std::move(histogram)}};
}

PhyCounts read_phy_counts(const Json& json) {
  PhyCounts counts{
      {},
      {.time = std::chrono::milliseconds(read_count(json.at("ms_since_clear"), kLongestClearAgeMs)),
       .bits = read_count(json.at("bits")),
       .effective = read_count_or_null(json.at("effective_errors")),
       .symbol = read_count_or_null(json.at("symbol_errors")),
       .corrected = read_count(json.at("corrected_bits"))}};
  for (size_t lane = 0; lane < counts.bits.raw_by_lane.size(); ++lane)
    counts.bits.raw_by_lane[lane] = read_count(json.at("raw_errors_by_lane").at(lane));
  if (const Json& plr = json.at("plr_codewords"); !plr.is_null())
    counts.plr = PlrCounts{read_count(plr.at("sent")), read_count(plr.at("resent"))};
  for (const Json& bin : json.at("fec_histogram"))
    counts.histogram.push_back(
        {static_cast<uint8_t>(read_count(bin.at(0), UINT8_MAX)), read_count(bin.at(1))});
  return counts;
}

PhyReading read_earlier_phy(const Json& phy) {
  PhyReading earlier{.counts = unless_null(phy.at("counts"), read_phy_counts)};
  if (const Json& cable = phy.at("cable"); cable.is_object() && !cable.at("serial").is_null())
    earlier.cable = CableModule{.is_plugged = true, .serial = cable.at("serial")};
  return earlier;
}

}  // namespace pmad
