// A port's story in this boot, made from one observation after another.
#pragma once

#include <map>
#include <set>

#include "history/link.hpp"
#include "history/series.hpp"

namespace pmad {

using NameSet = std::set<std::string>;

// What one sample found.
struct Observation {
  Instant now;
  Time next_due = kNever;    // of the next sample
  std::optional<Link> link;  // empty if it could not be read
  uint64_t totals_id = 0;
  std::map<std::string, uint64_t> totals;  // by counter name
  NameSet unreadable;                      // at their last good value
  NameSet saturated;
  NameSet reset;              // by someone else, since the last sample
  bool hides_errors = false;  // the port counts errors, but none could ever be read
  // Two more witnesses of a short flap, for where LinkDownedCounter is absent or stuck.
  std::optional<uint64_t> carrier_losses;  // a RoCE port's network interface has counted so many
  uint64_t port_error_events = 0;          // since the last sample
};

// The fields are what the file holds.
struct History {
  struct Baseline {
    uint64_t total = 0;
    std::optional<Time> unreadable_since;

    bool operator==(const Baseline&) const = default;
  };

  // Both return what is new. The first observation of a total only sets its baseline.
  std::vector<Event> observe(const Observation& seen);
  std::vector<Event> observe_removal(Instant now);
  void record(const Event& event) { append(series[event.topic], event.occurrence); }
  // No sample follows for the time being.
  void stop_watching(Time now);

  bool is_overdue(Time now) const;
  const Series& series_of(const Topic& topic) const;
  bool operator==(const History&) const = default;

  std::optional<Time> observed_at;
  Time next_due = kNever;
  bool interrupted = false;  // the daemon has started again since `observed_at`
  WallClock clock;

  std::optional<Link> link;
  bool link_unreadable = false;
  std::optional<Link> last_active;
  double best_gbps = 0;
  bool down_awaits_count = false;  // the state has shown a fall that no counter has yet

  uint64_t totals_id = 0;
  bool shows_errors = false;  // an error counter can be read
  std::map<std::string, Baseline> baselines;
  std::optional<uint64_t> carrier_losses;
  NameSet saturated;

  std::map<Topic, Series> series;
};

// PortXmitWait grows and fills on a healthy link. It is kept for those who set a threshold, and never told.
bool is_routine(std::string_view counter);

}  // namespace pmad
