// A port's life, as a pure function. docs/architecture.md has the diagram.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/time.hpp"

namespace pmad {

enum class PortPhase : uint8_t { absent, waiting_for_udev, starting, serving, backing_off, leaving };

enum class PortEvent : uint8_t {
  wanted,         // the host has it, and the configuration asks for it
  unwanted,       // either has ceased to hold
  udev_finished,  // its device file has its permissions and marks
  host_changed,   // a reload or a device event may have removed what was in the way
  thread_ready,
  thread_ended,
  timer_expired,
};

enum class PortAction : uint8_t { none, start_thread, stop_thread, report_failure };

// If udev takes longer, the port is tried anyway, and says what is missing.
inline constexpr Duration kUdevPatience = 10s;
inline constexpr Duration kFirstBackoff = 250ms;
inline constexpr Duration kLongestBackoff = 30s;
// Only this much service erases the backoff.
inline constexpr Duration kStableAfter = 60s;

struct PortLife {
  PortPhase phase = PortPhase::absent;
  Duration backoff{};  // the last one

  bool operator==(const PortLife&) const = default;
};

struct Transition {
  PortLife next;
  PortAction action = PortAction::none;
  std::optional<Duration> timer;  // replaces the one that is running; empty stops it
};

// Empty if the event means nothing in that state.
std::optional<Transition> transition(PortLife life, PortEvent event);

std::string_view to_string(PortPhase phase);

}  // namespace pmad
