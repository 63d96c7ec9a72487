#include "report/rates.hpp"

#include <fmt/format.h>

namespace pmad {

std::string with_si_prefix(double value) {
  constexpr std::array kPrefixes{"", "k", "M", "G", "T", "P", "E"};
  size_t prefix = 0;
  for (; value >= 999.5 && prefix + 1 < kPrefixes.size(); ++prefix) value /= 1000;
  if (prefix == 0) return fmt::format("{:.3g} ", value);
  return fmt::format("{:.{}f} {}", value, static_cast<int>(value < 99.95) + static_cast<int>(value < 9.995),
                     kPrefixes[prefix]);
}

uint64_t error_count(const Readings& readings) {
  uint64_t sum = 0;
  for (const auto& counter : kCounters) {
    if (counter.unit == Unit::errors) sum = saturating_add(sum, readings[counter.id].value_or(0));
  }
  return sum;
}

std::string error_list(const Readings& readings, std::string_view sign) {
  std::string text;
  for (const auto& counter : kCounters) {
    const uint64_t value = readings[counter.id].value_or(0);
    if (counter.unit != Unit::errors || value == 0) continue;
    text += fmt::format("{}{} {}{}", text.empty() ? "" : ", ", counter.name, sign, value);
  }
  return text;
}

Change Change::between(const Readings& before, const Readings& after, Duration elapsed) {
  Change change{.elapsed = elapsed};
  for (const auto& counter : kCounters) {
    const auto& old = before[counter.id];
    const auto& now = after[counter.id];
    if (old && now) change.counted[counter.id] = *now < *old ? *now : *now - *old;
  }
  return change;
}

std::optional<double> Change::per_second(Counter counter) const {
  const auto& count = counted[counter];
  if (!count || elapsed <= 0s) return std::nullopt;
  return static_cast<double>(*count) / to_seconds(elapsed);
}

std::string Change::rate_text(Counter counter) const {
  const auto rate = per_second(counter);
  if (!rate) return "-";
  constexpr double kBitsPerWord = 8 * static_cast<double>(to_bytes(Words{1}));
  switch (kCounters[counter].unit) {
    case Unit::words: return with_si_prefix(*rate * kBitsPerWord) + "b/s";
    case Unit::packets: return with_si_prefix(*rate) + "pkt/s";
    default: return with_si_prefix(*rate) + "/s";
  }
}

}  // namespace pmad
