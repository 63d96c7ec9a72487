// A cable, a node or an outage, with what was found on it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "judge/finding.hpp"
#include "model/comment.hpp"

namespace pmad {

// Faults of one cable or node count as its first, second and so on within this time.
inline constexpr Millis kRecurrenceWindow = 24h * 30;

// How sure it is that some hosts may use a link. None of this shows that a packet crossed it.
struct LinkUse {
  // Surest first.
  enum class Certainty : uint8_t { own_cable, routed, shortest_path };
  static constexpr auto kCertaintyNames =
      std::to_array<std::string_view>({"own_cable", "routed", "shortest_path"});

  Certainty certainty{};
  size_t hosts = 0;  // that send or receive by a route over the link, if it is `routed`

  bool is_surer_than(const LinkUse& other) const {
    return certainty != other.certainty ? certainty < other.certainty : hosts > other.hosts;
  }
  bool operator==(const LinkUse&) const = default;
};

// One cause for many lost links: a switch that has died, or a host that is switched off.
struct Outage {
  // A switch, switches that are cabled to each other, or a host's adapters. Those next to the live fabric.
  std::vector<NodePtr> nodes;
  std::string name;  // of the host or the switch, or the switches as a host list
  bool is_host = false;
  bool is_silent = false;  // its links are up and it does not answer, so it may well be working
  // The first end of each is the one nearer to the live fabric, and links that reach it come first.
  std::vector<std::array<PortRef, 2>> links;
  size_t switches_beyond = 0;                       // that can be reached only through the nodes
  std::vector<std::string> hosts_cut_off;           // they have no link left
  std::vector<std::string> hosts_weakened;          // they have lost a link, and have another
  std::map<PortRef, std::vector<Finding>> effects;  // by the first end of a link
};

// A subject's faults that lie within an hour of each other.
struct Incident {
  Period when;
  bool lasts = false;             // to the last round
  std::vector<Finding> findings;  // worst first
  std::optional<LinkUse> use;
  size_t ordinal = 0;  // 3 for the subject's third in kRecurrenceWindow; 0 for the present
};

// What tells a subject's time series from others.
struct SeriesKey {
  PortRef near;  // of a cable, the switch or else the lesser end; otherwise a whole node
  std::optional<PortRef> far;
  std::string name;   // of `near`, or of an outage
  std::string label;  // of the worst finding
};

// What the recorder knows of a fault from round to round.
struct Life {
  enum class End : uint8_t {
    recovered,      // a state has ended, or a count that no cable causes has stopped
    clean_traffic,  // the cable has carried enough since
    new_cable,      // its serial number changed
    recabled,       // its ports no longer lead to each other
    mended,         // the operator says so
    forgotten,      // by forget-cable
    withdrawn,      // it turned out to be a restart, planned work or a part of another fault
  };
  static constexpr auto kEndNames = std::to_array<std::string_view>(
      {"recovered", "clean_traffic", "new_cable", "recabled", "mended", "forgotten", "withdrawn"});

  struct Closing {
    End cause{};
    WallTime time;
    std::string comment;  // its ID, if one closed the fault
  };
  // Printable, and empty where it is not known.
  struct Module {
    std::string serial;
    std::string part;
  };

  int64_t id = 0;
  WallTime since;   // the round before it first showed
  WallTime opened;  // the round that found it
  SeriesKey series;
  std::array<Module, 2> modules;  // as it opened, at the near and far end of an open fault's subject
  unsigned worsenings = 0;        // how often it got worse, which ends an ack
  std::optional<Closing> closed;
  std::optional<Comment> known;  // the ack or the downtime that holds for it

  bool has_ended_by(End cause) const { return closed && closed->cause == cause; }
  // Somebody has worked on the cable, so what it counted before says nothing about it now.
  bool was_repaired() const {
    return has_ended_by(End::new_cable) || has_ended_by(End::recabled) || has_ended_by(End::mended);
  }
};

// What some findings are about, with its ends and names as they were at the time.
struct Subject {
  // `subnet` is for what the subnet manager does: the tables of a switch, or something that is no device.
  enum class Kind : uint8_t { cable, node, outage, subnet };

  Kind kind = Kind::cable;
  PortRef near;  // the end of the worst finding; for a node or an outage, any of its ports
  std::optional<PortRef> far;
  std::optional<PortRef> belongs;  // where the far end of a miswired cable should be
  std::shared_ptr<const Outage> outage;
  std::vector<PortRef> ports;  // of a node or an outage: all at which it showed
  std::optional<LinkUse> use;
  std::vector<Incident> faults;  // oldest first
  std::vector<Finding> notes;    // all that is no fault, worst first
  std::optional<Life> life;      // of the latest fault, if a recorder has followed that
  std::string host_away;         // set if these are all the links of a host, and they are down
  std::string subnet;            // of its record
  bool is_of_a_restart = false;  // its notes are only what a restart leaves

  bool is_cable() const { return kind == Kind::cable; }
  // Of the latest fault, if there is one.
  const Finding& worst() const { return faults.empty() ? notes.front() : faults.back().findings.front(); }
  // Those of the latest fault, and then the notes.
  std::vector<Finding> findings() const;
  bool is_in_doubt() const { return !notes.empty() && notes.front().severity == Severity::unknown; }
  // A silent node is not among these, since a sweep counts it apart and names it on stderr.
  bool cannot_be_judged() const {
    return worst().severity == Severity::unknown && worst().label() != "silent";
  }
  bool is_known() const { return life && life->known; }
  bool needs_action() const { return !life || (!life->closed && !life->known); }
  // Whether its latest fault is over. Without a recorder's `life`, a fault that is a count never ends.
  bool has_ended() const { return life ? life->closed.has_value() : worst().has_ended(); }
  SeriesKey series() const;
};

// The same for a cable from either end.
using SubjectKey = std::tuple<Subject::Kind, PortRef, std::optional<PortRef>>;
SubjectKey key_of(const Subject& subject);

// The ends of a cable or of all the links of an outage, or the ports of a node.
std::vector<PortRef> ends_of(const Subject& subject);

}  // namespace pmad
