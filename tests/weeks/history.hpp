// A week as it is planted: a fabric, what happens to it, and its jobs.
#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace weeks {

// Times are true seconds since the week began.
inline constexpr double kMinute = 60;
inline constexpr double kHour = 3600;
inline constexpr double kWeek = 7 * 24 * kHour;

// The same numbers from any standard library, which its distributions do not promise.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  uint64_t seed() { return engine_(); }
  double between(double low, double high) {
    return low + ((high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53);
  }
  size_t below(size_t count) { return engine_() % count; }
  bool chance(double share) { return between(0, 1) < share; }
  size_t one_of(const std::vector<size_t>& choices) { return choices.at(below(choices.size())); }

 private:
  std::mt19937_64 engine_;
};

// A switch, or a host with its adapters.
struct Machine {
  std::string name;
  bool is_switch = false;
  bool is_new = false;  // it is in the rack that is cabled during the week
  std::vector<size_t> cables;
};

struct CableEnd {
  size_t machine = 0;
  uint8_t port = 0;  // on a host, the adapter's number
};

// The first end is a host, or else a leaf.
struct Cable {
  std::array<CableEnd, 2> ends;
  bool is_edr = false;  // on purpose
};

// The recorder is on the first machine, which is at the first cable.
struct Layout {
  std::string name;
  std::vector<Machine> machines;
  std::vector<Cable> cables;
  bool has_narrow_counters = false;  // PortCounters' own widths, and not 64 bits
  bool gives_down_reasons = false;

  // The firmware that gives the one gives the other.
  bool gives_serials() const { return gives_down_reasons; }
  bool is_uplink(size_t cable) const { return machines[cables[cable].ends[0].machine].is_switch; }
  // "gpu01 mlx5_1" or "leaf1".
  std::string node_name(CableEnd end) const;
  std::string cable_name(size_t cable) const;
};

struct Event {
  // The faults come last, from `errors` on.
  enum class Kind : uint8_t {
    reboot,
    reboot_with_driver_drop,
    swapped_adapter,
    new_rack,
    reroute,
    clear,
    lost_packets,
    recorder_stop,
    clock_step,
    clock_leap,
    ack,
    resolve,
    downtime,
    repair,
    switch_work,
    errors,
    flaps,
    dead_cable,
    slow_rail,
    crash,
    adapter_reset,
    switch_death,
    switch_reset,
    deadlock,
    left_down,
  };
  static constexpr auto kNames = std::to_array<std::string_view>({"reboot",
                                                                  "reboot with a driver's drop",
                                                                  "swapped adapter",
                                                                  "new rack",
                                                                  "reroute",
                                                                  "clear",
                                                                  "lost packets",
                                                                  "recorder stop",
                                                                  "clock step",
                                                                  "clock leap",
                                                                  "ack",
                                                                  "resolve",
                                                                  "downtime",
                                                                  "repair",
                                                                  "work on a switch",
                                                                  "errors",
                                                                  "flaps",
                                                                  "dead cable",
                                                                  "slow rail",
                                                                  "crash",
                                                                  "adapter reset",
                                                                  "switch death",
                                                                  "switch reset",
                                                                  "deadlock",
                                                                  "link left down"});

  Kind kind{};
  double at = 0;
  double length = 0;  // until it is over, or repaired
  size_t subject = 0;
  uint64_t seed = 0;  // for its details, so that they stay when other events are left out
  double said = 0;    // when the operator acts, which for a downtime is before or after it

  double over() const { return at + length; }
  std::string_view name() const { return kNames.at(static_cast<size_t>(kind)); }
  bool is_on_a_cable() const;
  // For a cable, the one at its first end.
  size_t machine_in(const Layout& layout) const {
    return is_on_a_cable() ? layout.cables[subject].ends[0].machine : subject;
  }
};

struct Job {
  double start = 0;
  double end = 0;
  std::vector<size_t> hosts;
};

struct History {
  uint64_t seed = 0;
  Layout layout;
  std::vector<Event> events;  // in order
  std::vector<Job> jobs;
};

History generate(uint64_t seed);

// "day 2 03:10:07".
std::string time_text(double time);
std::string job_text(const Layout& layout, const Job& job);
// A line for the fabric, and one for each event and job.
std::string history_text(const History& history);

}  // namespace weeks
