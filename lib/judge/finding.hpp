// What the judge says. A finding is data: text, JSON and metrics are renderings of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "history/counts.hpp"
#include "history/link.hpp"
#include "history/wall_clock.hpp"
#include "judge/finding_kinds.hpp"

namespace pmad {

// Mildest first. A note changes no status, and a fault outranks an unknown.
enum class Severity : uint8_t { note, warning, unknown, fault };
inline constexpr auto kSeverityNames =
    std::to_array<std::string_view>({"note", "warning", "unknown", "fault"});

// A rate that a link should reach, and why.
struct ExpectedRate {
  enum class Source : uint8_t {
    configured,  // by a flag or the configuration
    planned,     // by a cabling plan
    earlier,     // the link had it
    lanes,       // both ends allow more lanes
    like_links,  // nearly all links between like devices have it
    rails,       // the host's other rails have it, and so do most such rails of like hosts
    siblings,    // the host's other adapters of this model have it
    usual,       // many links of this kind have it, and many do not
    enabled,     // both ends have enabled its width and its speed
  };
  static constexpr auto kSourceNames = std::to_array<std::string_view>(
      {"configured", "planned", "earlier", "lanes", "like_links", "rails", "siblings", "usual", "enabled"});

  Source source{};
  double gbps = 0;
  std::optional<LinkRate> rate;  // where width and speed are known
  size_t links = 1;              // between like devices, that all fall short of it

  static ExpectedRate of(Source source, LinkRate rate) { return {source, rate.gbps(), rate}; }
  bool operator==(const ExpectedRate&) const = default;
};

// When a count was made.
enum class Dating : uint8_t { in_window, perhaps_earlier, undated };
inline constexpr auto kDatingNames =
    std::to_array<std::string_view>({"in_window", "perhaps_earlier", "undated"});

// An end of a link, as it stands in LinkFacts.
enum class Side : uint8_t { near, far };
constexpr Side opposite(Side side) { return side == Side::near ? Side::far : Side::near; }

// What a check of the subnet found. The names are as they were then.
struct SubnetEvidence {
  std::vector<std::string> ports;  // the managers, the hops of a loop, or the owners of an address
  std::string hosts;               // a host list of those that it is about
  std::string targets;             // the hosts, or the one adapter, that they cannot reach
  std::optional<Lid> lid;          // the first entry at fault
  bool is_unsettled = false;       // the subnet manager may still be at work on it
  bool may_be_busy = false;        // a manager runs, and did not answer as the master

  bool operator==(const SubnetEvidence&) const = default;
};

struct Finding {
  FindingKind kind = "error"_kind;
  Severity severity = Severity::unknown;
  // The judge gives the side, and its caller the names. A finding about a whole host has no port.
  Side side = Side::near;
  std::string port;
  std::string far_end;

  std::string counter;  // or another measure
  std::optional<uint64_t> count;
  std::optional<Millis> span;  // that the count covers
  std::optional<uint64_t> threshold;
  std::optional<uint64_t> usual;  // the count that most similar nodes have
  Dating dating = Dating::in_window;
  bool is_hourly = false;  // the count is of the worst hour, and differs from that of the window
  bool is_saturated = false;
  bool is_remembered = false;  // it rests on what the host remembers, which `pmactl forget` clears
  bool at_both_ends = false;
  bool has_restarted = false;       // of an outage
  bool is_planned = false;          // it fell in a downtime, and so is a fault only for a job
  bool is_after_new_cable = false;  // the ports' last fault ended with a new cable
  bool is_of_another_port = false;  // in a host's verdict: `port` is not the one that was asked

  std::optional<LinkState> state;
  std::optional<LinkRate> rate;
  std::optional<ExpectedRate> expected;

  std::optional<double> value;  // a measure that is no count, such as the share of time spent waiting
  std::optional<double> limit;
  std::optional<uint8_t> lane;
  std::optional<double> load;  // the share of the link's data rate that the port sent

  std::optional<WallTime> time;  // when it was last seen; for a state, since when it has held
  // In a fabric's timeline: when it may have held, and whether the last round still saw it.
  std::optional<Period> period;
  bool lasts = false;
  std::string detail;         // a cause that the judge was told, such as an error message
  std::string usual_setting;  // where `counter` names an item of a RailSetup, and `detail` is its odd value
  std::string host_text;      // the daemon's own wording, in a verdict that was received
  std::optional<SubnetEvidence> subnet;

  bool is_fault() const { return severity == Severity::fault; }
  // It is about a state, such as a link that is down, and that state is over.
  bool has_ended() const { return period && !lasts && row().is_state; }
  // Both ends would say the same, unlike with a count of errors.
  bool is_of_the_link() const {
    return host_text.empty() &&
           (kind == "link_down"_kind || kind == "not_active"_kind || kind == "rate"_kind);
  }
  // Its row in kFindingKinds.
  const KindRow& row() const;
  // The word that heads a row of a report.
  std::string_view label() const;
  // What to do about it. It may be empty.
  std::string_view advice() const;
  bool operator==(const Finding&) const = default;
};

// The one order of findings: by severity, then by rank, and then the larger first.
bool is_worse(const Finding& a, const Finding& b);

}  // namespace pmad
