#include "judge/odd_setups.hpp"

#include <algorithm>
#include <map>

#include "judge/measures.hpp"

namespace pmad {

Finding OddSetting::finding(FindingKind kind, const SetupItemInfo& item, size_t others) const {
  return {.kind = kind,
          .severity = Severity::warning,
          .counter = std::string(item.name),
          .count = others,
          .detail = value,
          .usual_setting = usual};
}

std::vector<OddSetting> odd_settings(std::span<const std::string_view> values) {
  std::map<std::string_view, std::vector<size_t>> by_value;
  size_t known = 0;
  for (size_t place = 0; place < values.size(); ++place) {
    if (values[place].empty()) continue;
    by_value[values[place]].push_back(place);
    ++known;
  }
  if (known == 0) return {};
  const auto& [usual, most] =
      *std::ranges::max_element(by_value, {}, [](const auto& one) { return one.second.size(); });
  std::vector<OddSetting> odd;
  for (const auto& [value, places] : by_value) {
    if (2 * most.size() > known && are_few(places.size(), most.size()))
      odd.push_back({std::string(value), std::string(usual), places, most});
  }
  return odd;
}

}  // namespace pmad
