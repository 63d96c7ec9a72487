// Finds the few rails that are set up unlike most. A host asks this of its own rails, and a sweep of its
// hosts'.
#pragma once

#include <span>
#include <vector>

#include "history/rail_setup.hpp"
#include "judge/finding.hpp"

namespace pmad {

struct OddSetting {
  std::string value;
  std::string usual;
  std::vector<size_t> places;  // in the list that was compared
  std::vector<size_t> usual_places;

  // `others` have the usual value.
  Finding finding(FindingKind kind, const SetupItemInfo& item, size_t others) const;
};

// Each rail has one value, and an empty one is left out. There is nothing odd unless more than half of the
// rest agree.
std::vector<OddSetting> odd_settings(std::span<const std::string_view> values);

}  // namespace pmad
