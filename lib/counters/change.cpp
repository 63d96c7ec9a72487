#include "counters/change.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "counters/step.hpp"

namespace pmad {
namespace {

// A counter was reset if it stays low for this long, and for more than one reading.
constexpr Duration kLongestGlitch = 1s;

// A traffic counter can step back without a reset. None counts faster than the fastest link's words.
SourceLimits limits_of(const CounterInfo& counter, Duration elapsed) {
  if (counter.unit == Unit::errors) return {};
  return {.per_second = elapsed > 0s ? most_per_second(Unit::words, kFastestLink) : 0,
          .reset_must_halve = true};
}

std::optional<uint64_t> counted_between(const CounterInfo& counter, const PortReading& before,
                                        const PortReading& after) {
  const uint64_t old = before.values[counter.id];
  const uint64_t now = after.values[counter.id];
  if (now == old && after.saturated[counter.id]) return std::nullopt;
  const auto fall = std::ranges::find(before.falls, counter.id, &PortReading::Fall::counter);
  const bool came_back = fall != before.falls.end() && now >= fall->from;
  const Duration elapsed = after.read_at - before.read_at;
  const Step step = step_between(came_back ? fall->from : old, now, elapsed, limits_of(counter, elapsed));
  return step.kind == Step::Kind::stepped_back ? std::nullopt : std::optional(step.counted);
}

}  // namespace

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

void note_falls(const PortReading& before, PortReading& after) {
  after.falls.clear();
  for (const auto& counter : kCounters) {
    if (!before.present[counter.id] || !after.present[counter.id]) continue;
    const uint64_t now = after.values[counter.id];
    const auto fall = std::ranges::find(before.falls, counter.id, &PortReading::Fall::counter);
    if (fall != before.falls.end() && now < fall->from && after.read_at - fall->at < kLongestGlitch) {
      after.falls.push_front(*fall);
    } else if (now < before.values[counter.id]) {
      after.falls.push_front({counter.id, before.values[counter.id], after.read_at});
    }
  }
}

Change Change::between(const PortReading& before, const PortReading& after) {
  Change change{.elapsed = after.read_at - before.read_at};
  for (const auto& counter : kCounters) {
    if (before.present[counter.id] && after.present[counter.id]) {
      change.counted[counter.id] = counted_between(counter, before, after);
    }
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
