// What one end of a link has counted, and when.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "counters/ethernet.hpp"
#include "history/wall_clock.hpp"

namespace pmad {

// After `since`, up to and including `until`.
struct Period {
  WallTime since;
  WallTime until;

  Millis length() const { return until - since; }
  bool operator==(const Period&) const = default;
};

inline bool overlap(Period a, Period b) { return a.since < b.until && b.since < a.until; }
inline Period hull_of(Period a, Period b) { return {std::min(a.since, b.since), std::max(a.until, b.until)}; }

// A counter rose by `count` from `first` to `last`.
struct Rise {
  WallTime first;
  WallTime last;
  uint64_t count = 0;
  bool unwatched = false;  // at any time between the two, as between two rounds of a sweep

  Period period() const { return {first - 1ms, last}; }
  bool is_inside(Period period) const { return first > period.since && last <= period.until; }
  bool overlaps(Period period) const { return last > period.since && first <= period.until; }
  bool operator==(const Rise&) const = default;
};

// Uncorrectable FEC blocks on a link whose PLR sends them again, and on one of which that is not known.
inline constexpr std::string_view kResentBlocks = "ResentFECBlocks";
inline constexpr std::string_view kPerhapsResentBlocks = "PerhapsResentFECBlocks";

// Whether these are FEC blocks that may have been lost, as a link without FEC loses symbols.
constexpr bool counts_lost_blocks(std::string_view counter) {
  return measure_of(counter) == kUncorrectableBlocks || counter == kPerhapsResentBlocks;
}

struct CounterFacts {
  std::string name;
  std::vector<Rise> rises;  // oldest first; those of the hour before a window count too
  uint64_t undated = 0;     // counted before the first reading, perhaps years ago
  bool is_saturated = false;
};

// Why a link went down, if it was not known to be a flap.
enum class DownCause : uint8_t {
  restart,    // of a node, which also explains some errors
  reset,      // of one adapter alone, which a bad cable may have prompted, so errors are in doubt
  unknown,    // a flap or a restart
  seen_down,  // a round saw the link down, which is a finding of its own
};

struct CausedDowns {
  Rise rise;  // of LinkDownedCounter, or a part of one
  DownCause cause{};
};

struct EndFacts {
  std::vector<CounterFacts> counters;   // one that has counted nothing and is not saturated may be left out
  std::vector<CausedDowns> causes;      // by their ends; any other link-down is a flap
  std::optional<double> bits_received;  // in the time of the undated counts

  // Null if it is left out.
  const CounterFacts* find(std::string_view name) const;
  CounterFacts& find_or_add(std::string_view name);
  void add_cause(const CausedDowns& caused);
  // Those whose rises overlap the period.
  std::span<const CausedDowns> causes_in(Period period) const;
};

// Bounds on the count in a window. A rise that is partly outside it adds in full only to `possible`.
struct WindowCount {
  uint64_t certain = 0;
  uint64_t possible = 0;
  std::optional<WallTime> latest;
};

// A counter's rises follow each other, so both their starts and their ends are in order.
std::span<const Rise> rises_overlapping(std::span<const Rise> rises, Period period);

WindowCount sum_in(std::span<const Rise> rises, Period window);
// The time of all the rises that overlap the window. Empty if none does.
std::optional<Period> period_of(const std::vector<Rise>& rises, Period window);
// A lower bound on the count in the busiest stretch of `length` that ends with a rise in the window.
WindowCount peak_in(const std::vector<Rise>& rises, Period window, Millis length);

}  // namespace pmad
