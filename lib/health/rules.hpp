// The one rule set that judges a port.
#pragma once

#include "health/thresholds.hpp"
#include "history/history.hpp"

namespace pmad {

// Best first. A known fault outranks a doubt.
enum class Health : uint8_t { healthy, warning, unknown, unhealthy };
inline constexpr auto kStatusNames =
    std::to_array<std::string_view>({"healthy", "warning", "unknown", "unhealthy"});

struct Limits {
  double expect_gbps = 0;
  Thresholds thresholds;  // in place of the built-in ones; above one of these, a port is unhealthy

  // With those of `other` where both have one.
  Limits overridden_by(const Limits& other) const;
  bool operator==(const Limits&) const = default;
};

struct Finding {
  Health status = Health::unknown;
  std::string port;  // empty if it is about the host
  std::string kind;  // for programs: docs/health.md lists them
  std::string text;  // for people
  std::string counter;
  std::optional<uint64_t> count;  // in the window; for symbol errors, in its worst hour
  std::optional<uint64_t> threshold;
  std::optional<double> gbps;
  std::optional<double> threshold_gbps;
  std::optional<WallTime> time;  // when it was last seen

  bool operator==(const Finding&) const = default;
};

// About the present, and about what happened after `start`. Among equals, causes come before their effects.
std::vector<Finding> judge(const History& history, const Limits& limits, Time start, Instant now);

}  // namespace pmad
