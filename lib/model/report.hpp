// The answer to a question about a fabric. Every output is made from this alone.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/cable_details.hpp"
#include "model/port_names.hpp"
#include "model/timeline.hpp"

namespace pmad {

// A cable that came to a port, or whose raw error rate rose.
struct CableChange {
  enum class Kind : uint8_t { replaced, moved, rising };
  static constexpr auto kKindNames = std::to_array<std::string_view>({"replaced", "moved", "rising"});

  Kind kind{};
  std::string serial;
  std::string old_serial;           // that it replaced
  std::optional<PortRef> old_port;  // that it moved from
  size_t old_faults = 0;            // there, in the 30 days before
  double old_raw_ber = 0;           // that it has risen from
  double raw_ber = 0;
};

// Something that happened, and that is no fault in itself.
struct FabricEvent {
  enum class Kind : uint8_t {
    manager,
    reroute,
    restart,
    clear,
    came,
    went,
    link,
    congestion,
    cable,
    added,
    replaced,
    downtime,
    uplinks
  };
  static constexpr auto kKindNames =
      std::to_array<std::string_view>({"manager", "reroute", "restart", "clear", "came", "went", "link",
                                       "congestion", "cable", "new", "replaced", "downtime", "uplinks"});

  Kind kind{};
  Period when;
  std::optional<PortRef> port;
  std::optional<PortRef> peer;
  std::optional<PortRef> replaced;  // a port of the node whose place it took
  std::optional<Link> link;         // as it was from then on
  std::optional<size_t> count;      // of the hosts whose routes changed, or without hosts, of the LIDs
  std::optional<double> share;      // of the time spent waiting
  std::optional<LinkUse> use;
  std::optional<CableChange> cable;
  std::optional<Comment> comment;   // of a downtime
  std::vector<std::string> leaves;  // that had `count` of their `usual` uplinks
  std::optional<size_t> usual;
  bool is_of_a_restart = false;  // or of an outage, which the report tells of too
};

// Hosts that go away within this time of each other are told as one event.
inline constexpr Millis kOneEvent = 15min;

// Hosts that restarted at about one time, and are back.
struct RestartGroup {
  std::vector<std::string> hosts;
  Period when;
};

// Oldest first.
std::vector<RestartGroup> grouped(std::vector<RestartGroup> restarts);

// One of the records that a report is from.
struct RecordState {
  Coverage coverage;
  WallTime last_round;
  bool is_stale = false;
  bool has_gaps = false;  // in the report's window
};

// `faults` are those that a recorder follows.
enum class ScopeKind : uint8_t { fabric, hosts, cable, paths, faults };

struct Report {
  ScopeKind scope{};
  Period window;
  bool is_present = false;  // it is about the last round, as a sweep is
  bool is_audit = false;    // it is about the subnet's set-up, and no counter was judged
  bool has_plan = false;
  WallTime first_round;  // a state that held then may be older
  Zone zone = nullptr;

  // The fabric at the end of the window. It has counters only for the present.
  SnapshotPtr snapshot;
  SnapshotPtr previous;  // these two may be null
  SnapshotPtr baseline;
  std::string baseline_file;
  PortNames name_of;

  size_t hosts = 0;                  // of the question, that the timeline knows
  const Port* asked_port = nullptr;  // for one cable; it is in the snapshot
  std::vector<TracedPath> paths;
  std::vector<PortRef> links;        // one end of each that was judged; none for the present
  std::vector<CableDetails> cables;  // those that were judged, if the question wants details

  std::vector<Subject> subjects;
  std::vector<FabricEvent> events;  // oldest first, and none for the present
  std::vector<std::string> unknown_hosts;
  std::vector<Period> gaps;
  std::vector<RestartGroup> restarts;  // that are no fault, oldest first
  size_t older_open_faults = 0;        // that a window up to the last round does not show
  std::vector<RecordState> records;    // none for a sweep
  std::vector<PortRef> known_ports;    // of a sweep: the hosts' ports that have a known fault or a downtime

  // Sorts the worst first, with known faults last within a severity. A report of the past is sorted by the
  // need for replacement if it is about the fabric, and by time if it is about hosts.
  void order_subjects();

  // Whether some of it is from a list of RoCE hosts, of which the switches cannot be read.
  bool lacks_switches() const { return are_listed(snapshot->ports); }
  // A list of faults counts those that are open and not known.
  size_t faults() const;
  // Whether all of the scope and the window could be read and judged.
  bool is_complete() const;
  // `note` stands for no fault.
  Severity status() const;

  // What was found on the cable at a port of the snapshot, with that port as the near side. Worst first.
  std::vector<Finding> findings_at(const Port& port) const;
};

}  // namespace pmad
