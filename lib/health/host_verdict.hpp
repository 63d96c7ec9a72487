// A question about a host's ports, and its two kinds of answer, as plain values.
#pragma once

#include "health/host_port.hpp"
#include "history/window.hpp"
#include "topology/port_label.hpp"
#include "topology/port_pattern.hpp"

namespace pmad {

struct Inquiry {
  Since since = kDefaultWindow;
  std::vector<PortPattern> ports;  // empty: for a verdict, those that have been active; for events, all
  Limits limits;

  bool names(const PortLabel& port) const;
  bool operator==(const Inquiry&) const = default;
};

struct PortSummary {
  std::string port;
  std::optional<Link> link;
  uint64_t link_downs = 0;  // these two in the window
  uint64_t errors = 0;

  bool operator==(const PortSummary&) const = default;
};

struct Verdict {
  WallTime since;
  WallTime until;
  bool has_history = true;        // false: of the present state and rate alone
  std::vector<Finding> findings;  // worst first
  std::vector<PortSummary> ports;
  std::vector<Finding> notes;  // they change no status

  // That of a note means healthy.
  Severity severity() const { return findings.empty() ? Severity::note : findings.front().severity; }
  // Among findings of one severity, the new one goes last.
  void add(Finding finding);
  bool operator==(const Verdict&) const = default;
};

struct ListedEvent {
  std::string port;
  std::string kind;
  std::string text;
  std::string counter;
  std::string detail;
  uint64_t count = 1;
  bool unwatched = false;
  WallTime first;
  WallTime last;

  bool operator==(const ListedEvent&) const = default;
};

struct EventList {
  std::vector<ListedEvent> events;  // oldest first
  Time cursor;                      // as `since`, it gives what has happened after this list

  bool operator==(const EventList&) const = default;
};

// What is known of the host.
struct Evidence {
  struct Port {
    PortLabel label;
    History history;
    Limits limits;          // from the configuration
    bool is_fresh = false;  // a sample came in time
  };

  Instant now;
  std::vector<Port> watched;
  std::vector<PortLabel> passed_over;  // there, but excluded or of a kind that is not watched
};

Verdict give_verdict(const Inquiry& inquiry, const Evidence& evidence);
// Throws if a pattern names no watched port.
EventList list_events(const Inquiry& inquiry, const Evidence& evidence);

}  // namespace pmad
