// What the judge says. A finding is data: text, JSON and metrics are renderings of it.
#pragma once

#include <optional>
#include <string>

#include "history/link.hpp"
#include "history/wall_clock.hpp"

namespace pmad {

// Mildest first. A note changes no status, and a known fault outranks a doubt.
enum class Severity : uint8_t { note, warning, unknown, fault };
inline constexpr auto kSeverityNames =
    std::to_array<std::string_view>({"note", "warning", "unknown", "fault"});

// Among findings of one severity, causes come before their effects.
enum class FindingKind : uint8_t {
  outage,    // of a switch or a whole host, with `count` links
  miswired,  // `detail` is where the far end belongs
  missing,
  not_active,
  rate,
  pcie,
  no_verbs,
  bit_errors,
  module_alarm,
  fec_margin,
  raw_errors,
  weak_lane,
  heat,
  link_down,
  errors,
  retransmissions,
  restarting,
  restarted,
  silent,
  unreadable,
  saturated,
  congested,
  moved,        // `detail` is where the far end was
  wrong_rail,   // `detail` is the adapter that other hosts have on the leaf
  same_leaf,    // as the host's port in `detail`
  few_uplinks,  // `count`, where most leaves have `threshold`
  loop,
  duplicate,  // `count` nodes have its name, or the port in `detail` has its GUID
  unplanned,
  no_sample,
  not_watched,
  no_port,
  no_history,
  bad_window,
  timeout,
  error,
  other,  // from a newer pmad
};
inline constexpr auto kFindingKindNames = std::to_array<std::string_view>(
    {"outage",      "miswired",    "missing",      "not_active",      "rate",       "pcie",
     "no_verbs",    "bit_errors",  "module_alarm", "fec_margin",      "raw_errors", "weak_lane",
     "heat",        "link_down",   "errors",       "retransmissions", "restarting", "restarted",
     "silent",      "unreadable",  "saturated",    "congested",       "moved",      "wrong_rail",
     "same_leaf",   "few_uplinks", "loop",         "duplicate",       "unplanned",  "no_sample",
     "not_watched", "no_port",     "no_history",   "bad_window",      "timeout",    "error",
     "other"});

constexpr bool is_physical(FindingKind kind) {
  return kind >= FindingKind::bit_errors && kind <= FindingKind::heat;
}

// A rate that a link should reach, and why.
struct ExpectedRate {
  enum class Source : uint8_t {
    configured,  // by a flag or the configuration
    planned,     // by a cabling plan
    earlier,     // the link had it
    lanes,       // both ends allow more lanes
    like_links,  // nearly all links between like devices have it
    siblings,    // the host's other adapters of this model have it
    usual,       // many links of this kind have it, and many do not
    enabled,     // both ends have enabled its width and its speed
  };
  static constexpr auto kSourceNames = std::to_array<std::string_view>(
      {"configured", "planned", "earlier", "lanes", "like_links", "siblings", "usual", "enabled"});

  Source source{};
  double gbps = 0;
  std::optional<LinkRate> rate;  // where width and speed are known

  static ExpectedRate of(Source source, LinkRate rate) { return {source, rate.gbps(), rate}; }
  bool operator==(const ExpectedRate&) const = default;
};

// When a count was made.
enum class Dating : uint8_t { in_window, perhaps_earlier, undated };
inline constexpr auto kDatingNames =
    std::to_array<std::string_view>({"in_window", "perhaps_earlier", "undated"});

// An end of a link, as it stands in LinkFacts.
enum class Side : uint8_t { near, far };

struct Finding {
  FindingKind kind = FindingKind::error;
  Severity severity = Severity::unknown;
  // The judge gives the side, and its caller the names. A finding about a whole host has no port.
  Side side = Side::near;
  std::string port;
  std::string far_end;

  std::string counter;
  std::optional<uint64_t> count;
  std::optional<Millis> span;  // that the count covers
  std::optional<uint64_t> threshold;
  Dating dating = Dating::in_window;
  bool is_saturated = false;
  bool is_remembered = false;  // it rests on what the host remembers, which `pmactl forget` clears
  bool at_both_ends = false;

  std::optional<LinkState> state;
  std::optional<LinkRate> rate;
  std::optional<ExpectedRate> expected;

  std::optional<double> value;  // a measure that is no count, such as the share of time spent waiting
  std::optional<double> limit;
  std::optional<uint8_t> lane;
  std::optional<double> load;  // the share of the link's data rate that the port sent

  std::optional<WallTime> time;  // when it was last seen; for a state, since when it has held
  std::string detail;            // a cause that the judge was told, such as an error message
  std::string host_text;         // the daemon's own wording, in a verdict that was received

  bool is_fault() const { return severity == Severity::fault; }
  bool operator==(const Finding&) const = default;
};

// By severity, then causes before effects, then the larger count.
bool is_worse(const Finding& a, const Finding& b);

}  // namespace pmad
