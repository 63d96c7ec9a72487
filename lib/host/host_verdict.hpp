// A question about a host's ports, and its two kinds of answer, as plain values.
#pragma once

#include "history/failed_adapter.hpp"
#include "history/port_label.hpp"
#include "history/port_pattern.hpp"
#include "history/window.hpp"
#include "host/host_port.hpp"

namespace pmad {

struct Inquiry {
  std::optional<Since> since;      // empty: as much of kDefaultWindow as is known
  std::vector<PortPattern> ports;  // empty: for a verdict, the rails; for events, all
  Limits limits;
  std::optional<Since> until;  // empty: now

  bool names(const PortLabel& port) const;
  // No later than now.
  Time end_on(const WallClock& clock, Instant now) const;
  bool operator==(const Inquiry&) const = default;
};

struct PortSummary {
  std::string port;
  std::optional<Link> link;
  uint64_t link_downs = 0;  // these two in the window
  uint64_t errors = 0;
  std::string model;
  RailSetup setup;
  std::vector<std::string> not_available;  // the measures that a RoCE port's driver lacks

  bool operator==(const PortSummary&) const = default;
};

struct Verdict {
  WallTime since;
  WallTime until;
  bool has_history = true;        // false: of the present state and rate alone
  std::vector<Finding> findings;  // worst first
  std::vector<PortSummary> ports;
  std::vector<Finding> notes;  // they change no status
  bool has_ended = false;      // the inquiry gave an end, and the ports are as they were then

  // Severity::note means healthy.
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
  Instant now;
  std::vector<HostPort> watched;
  std::vector<PortLabel> passed_over;  // there, but excluded or of a kind that is not watched
  bool has_no_device = false;          // set by the daemon, which runs only where RDMA is wanted
  size_t expect_rails = 0;
  std::vector<FailedAdapter> failed_adapters;  // of which no history tells
};

// As much of the history as the answer needs.
History excerpt_for(const Inquiry& inquiry, const History& history, Instant now);
// Those that are at their expected rate at the end of the window.
size_t count_active_rails(std::span<const HostPort> ports, const Inquiry& inquiry, Instant now);

Verdict give_verdict(const Inquiry& inquiry, const Evidence& evidence);
// Throws if a pattern names no watched port.
EventList list_events(const Inquiry& inquiry, const Evidence& evidence);

}  // namespace pmad
