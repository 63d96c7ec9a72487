#include "render/phy_text.hpp"

#include <algorithm>

namespace pmad {

std::string fec_text(const FecMode& fec) {
  return fmt::format("{}{}", fec.name, fec.retransmits ? " with PLR" : "");
}

std::string diagnosis_text(const PhyDiagnosis& diagnosis) {
  if (diagnosis.text.empty()) return fmt::format("firmware code {}", diagnosis.code);
  return fmt::format("{} (code {})", diagnosis.text, diagnosis.code);
}

}  // namespace pmad
