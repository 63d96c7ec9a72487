// Answers "was it the network?" from a record: for some hosts, for one cable, or for the whole fabric.
#pragma once

#include "health/cable_history.hpp"
#include "health/serial_history.hpp"

namespace pmad {

inline constexpr Millis kRecurrenceWindow = 24h * 30;

struct ExplainQuestion {
  Period window;
  std::vector<std::string> hosts;  // at most one of these two is given
  std::optional<PortKey> port;
  NodeNames mapped_names;
  Thresholds thresholds;
};

struct NamedPort {
  PortKey key;
  std::string node;  // other people's text
};

struct CableReport {
  NamedPort near;
  NamedPort far;
  std::optional<LinkUse> use;
  std::vector<Incident> incidents;
  std::vector<Finding> remarks;
  bool has_gap = false;

  bool is_in_doubt() const;
};

// Something that happened, and that is no fault in itself.
struct FabricEvent {
  enum class Kind : uint8_t { manager, reroute, restart, clear, came, went, link, congestion, cable };
  static constexpr auto kKindNames = std::to_array<std::string_view>(
      {"manager", "reroute", "restart", "clear", "came", "went", "link", "congestion", "cable"});

  Kind kind{};
  Period when;
  std::optional<NamedPort> port;
  std::optional<NamedPort> peer;
  std::optional<Link> link;     // as it was from then on
  std::optional<size_t> count;  // of the hosts whose routes changed, or without hosts, of the LIDs
  std::optional<double> share;  // of the time spent waiting
  std::optional<LinkUse> use;
  std::optional<CableNews> cable;
};

struct Explanation {
  enum class Scope : uint8_t { hosts, cable, fabric };

  Scope scope{};
  Period window;
  size_t hosts = 0;  // that the record knows
  std::vector<std::string> unknown_hosts;
  std::vector<Period> gaps;
  std::vector<PortKey> link_ends;  // one end of each link that was judged
  // Those with something to say. For the whole fabric the worst comes first, and else the earliest fault.
  std::vector<CableReport> cables;
  std::vector<FabricEvent> events;  // oldest first

  size_t faults() const;
  bool is_complete() const;
};

Explanation explain(RecordedFabric& fabric, const ExplainQuestion& question);

}  // namespace pmad
