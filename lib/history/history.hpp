// What has happened to a port, in this boot and earlier ones. It is made from one observation after another.
#pragma once

#include <map>

#include "history/condition.hpp"
#include "history/ethernet_reading.hpp"
#include "history/series.hpp"

namespace pmad {

// What one sample found.
struct Observation {
  Instant now;
  Time next_due = kNever;    // of the next sample
  std::optional<Link> link;  // empty if it could not be read
  uint64_t device_instance = 0;
  uint64_t totals_id = 0;
  std::map<std::string, uint64_t> totals;  // by counter name
  NameSet unreadable;                      // at their last good value
  NameSet saturated;
  NameSet reset;              // by someone else, since the last sample
  bool hides_errors = false;  // the port counts errors, but none could ever be read
  // Other counts of link-downs, best first. The first two replace LinkDownedCounter on RoCE, and the last
  // stands in where that is absent or stuck.
  std::optional<uint64_t> physical_link_downs;
  std::optional<uint64_t> carrier_losses;
  uint64_t port_error_events = 0;           // since the last sample
  std::optional<EthernetReading> ethernet;  // only in some of a RoCE port's samples
  std::string ethernet_failure;             // why this one should have that, and does not
};

// What the next observation is compared with.
struct LatestState {
  struct Baseline {
    uint64_t total = 0;
    std::optional<Time> unreadable_since;

    bool operator==(const Baseline&) const = default;
  };

  bool is_overdue(Time now) const;
  RailSetup setup() const;
  // Those of its bond that carry nothing.
  NameSet lost_members() const;
  bool operator==(const LatestState&) const = default;

  Time began;  // nothing is known of the time before
  std::optional<Time> observed_at;
  Time next_due = kNever;
  std::optional<Time> stopped_at;  // when the daemon was stopped in an orderly way
  bool interrupted = false;        // the daemon has started again since `observed_at`
  bool rebooted = false;           // and so has the host
  WallClock clock;

  std::optional<Link> link;
  bool link_unreadable = false;
  std::optional<Link> last_active;
  bool down_awaits_count = false;  // the link was seen down before a counter had counted that
  uint64_t link_downs = 0;         // in this boot
  AdapterState adapter;
  Expected expected;

  uint64_t device_instance = 0;
  uint64_t totals_id = 0;
  bool shows_errors = false;
  std::map<std::string, Baseline> baselines;
  std::optional<uint64_t> physical_link_downs;
  std::optional<uint64_t> carrier_losses;
  NameSet saturated;

  // The last good reading. It also has the GID indexes of addresses that have gone since.
  EthernetReading ethernet;
  std::optional<Time> ethernet_read_at;
  std::optional<Occurrence> ethernet_failure;  // of the readings since
};

// Times are on this boot's monotonic clock, so those of earlier boots are usually negative.
struct History : LatestState {
  using Events = std::vector<Event>;

  // These return the new events, but not those of congestion, which are no news. The first observation of a
  // total only sets its baseline.
  Events observe(const Observation& seen);
  // For a port whose counters are not read. An empty Link means that the device is gone.
  Events observe_link(const std::optional<Link>& seen, Instant now);
  Events observe_adapter(const AdapterState& seen, Time now);
  // Makes the port's present state the expected one.
  Events forget(Time now);
  // Appends it. What it has in common with the last few is kept once.
  void add_condition(Condition condition);
  // Another adapter has taken the port's place.
  Events note_replacement(Time now);
  // The device has joined or left a bond, so its last link-downs were no faults.
  Events note_bonding(Time now);
  void record(const Event& event);
  // Notes that sampling has stopped, so that the time from now on is unwatched.
  void stop_watching(Time now);
  // Adds a condition if the latest state differs from the last one.
  void update_condition(Time now);

  // Adds `shift` to every time, and drops what held for the earlier boot alone.
  void carry_into_new_boot(Duration shift);
  // Takes in a history of the same port that ended before this one began.
  void prepend(const History& older);
  void drop_before(Time cutoff);
  // A copy with only what is needed to judge the time after `start`.
  History excerpt(Time start) const;

  const Series& series_of(const Topic& topic) const;
  // Null before the first.
  const Condition* condition_at(Time time) const;
  // Of anything that it holds.
  Time last_time() const;
  // Only the wall clock says how long the host was off, so each such time adds an hour at most to the age.
  Time time_of_age(Duration age, Time now) const;
  bool operator==(const History&) const = default;

  std::map<Topic, Series> series;
  std::vector<Condition> conditions;  // oldest first, and at most kMaxSeriesLength
};

// PortXmitWait and corrected bits grow on a healthy link. They are kept for the rules, and never listed.
bool is_routine(std::string_view counter);

}  // namespace pmad
