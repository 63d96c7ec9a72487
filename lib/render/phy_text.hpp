// A cable's physical layer in words. The results hold other people's text, and are not yet safe to print.
#pragma once

#include "counters/phy_reading.hpp"

namespace pmad {

// "RS(544,514) with PLR".
std::string fec_text(const FecMode& fec);
// "Cable is unplugged (code 1024)".
std::string diagnosis_text(const PhyDiagnosis& diagnosis);

// A row of `pmactl cable`, for one end.
struct PhyRow {
  std::string_view heading;
  std::string text;               // empty if it was not read, or does not apply
  std::vector<Monitor> monitors;  // that the text gives
  bool is_power = false;          // they are those of the lanes, in dBm
};
// Every end has the same headings, in the same order.
std::vector<PhyRow> phy_rows(const PhyReading& end);

struct NamedPhy {
  std::string name;
  const PhyReading* reading = nullptr;
};
// One column for each end. This one is safe to print.
std::string side_by_side(const std::vector<NamedPhy>& ends);

}  // namespace pmad
