// What one port's counters show.
#pragma once

#include "health/findings.hpp"

namespace pmad {

struct Symptom {
  const FabricPort* port = nullptr;
  Trouble trouble{};
  bool is_fault = false;
  std::string text;
  double size = 0;  // among its kind
  double rise = 0;  // in the last interval, which weighs more

  // The worst is the least.
  auto rank() const { return std::tuple(!is_fault, trouble, -rise, -size); }
};

void add_counter_symptoms(const FabricPort& port, const Criteria& criteria, std::vector<Symptom>& symptoms);

}  // namespace pmad
