// A port's totals, which never go down, and the baselines that a Set moves.
#pragma once

#include <map>
#include <string>

#include "counters/table.hpp"
#include "counters/total.hpp"
#include "mad/link.hpp"

namespace pmad {

// Values from hw_counters/, under the driver's own names.
using DriverCounts = std::map<std::string, uint64_t>;
inline constexpr size_t kMaxDriverCounters = 256;

// One reading of a port's source.
struct Sample {
  Time at;
  Readings readings;
  CounterSet wide;     // known to have 64 bits
  std::string source;  // "counters" or "hw_counters"
  LinkRate link = kFastestLink;
  DriverCounts driver;  // empty where they were not read
  bool driver_wraps = false;
};

class Ledger {
 public:
  struct Entry {
    Total total;
    std::array<uint64_t, 2> baseline{};  // by CounterAttribute; never above the total
    bool known = false;                  // the source has given a value at least once
    bool wide = false;                   // the source counts beyond the PortCounters field

    bool operator==(const Entry&) const = default;
  };

  // All that a state file keeps.
  struct Contents {
    uint64_t totals_id = 0;  // another one means that the totals have started again
    std::string source;
    std::array<Entry, kCounterCount> entries{};
    std::map<std::string, Total> driver;
    bool has_manager = false;  // OpenSM's PerfMgr has read these counters from pmad

    bool operator==(const Contents&) const = default;
  };

  Ledger() = default;
  explicit Ledger(Contents contents) : contents_(std::move(contents)) {}

  // Adds what the source has counted. Returns the counters that another program is now known to have reset.
  CounterSet absorb(const Sample& sample);
  // We have restarted these counters of the source from zero.
  void note_source_reset(CounterSet counters);
  // The device may have been away.
  void note_gap();
  void clear(CounterAttribute attribute, CounterSet counters);
  // Moves the baselines so that both attributes show the source's last readings.
  void rebase_to_source();
  void note_manager() { contents_.has_manager = true; }
  // The manager may have read zeros while no agent was registered, and would then count everything again. So
  // what it reads starts again from these totals, which are at least the last that it was shown. False, and
  // nothing changes, if there is no manager.
  bool restart_for_manager(const Counts& last_shown);

  const Contents& contents() const { return contents_; }
  Counts totals() const;
  Counts since_clear(CounterAttribute attribute) const;
  CounterSet known() const;
  CounterSet fallen_in(const Readings& readings) const;
  // Those for which the attribute shows another value than the source's last reading.
  CounterSet differs_from_source(CounterAttribute attribute) const;
  // When a sample would settle a fall; kNever if there is none among these counters.
  Time recheck_at(CounterSet counters) const;
  // Narrow source counters whose last reading is at least this share of their maximum.
  CounterSet filled_to(unsigned percent) const;
  CounterSet saturated() const { return filled_to(100); }

  bool operator==(const Ledger&) const = default;

 private:
  template <typename Holds>
  CounterSet counters_where(Holds holds) const;

  Contents contents_;
};

}  // namespace pmad
