// A cable's physical layer in words. The results hold other people's text, and are not yet safe to print.
#pragma once

#include "counters/phy_reading.hpp"
#include "health/finding.hpp"

namespace pmad {

// For the kinds that health/phy_rules.hpp gives.
std::string phy_finding_text(const Finding& finding);

// "1.0e-10", or "0".
std::string ber_text(double rate);
// "RS(544,514) with PLR".
std::string fec_text(const FecMode& fec);
// "Cable is unplugged (code 1024)".
std::string diagnosis_text(const PhyDiagnosis& diagnosis);

struct NamedPhy {
  std::string name;
  const PhyReading* reading = nullptr;
};
// One column for each end. This one is safe to print.
std::string side_by_side(const std::vector<NamedPhy>& ends);

}  // namespace pmad
