// What switches and adapters count as time passes, and what really happened. It uses none of the product.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <vector>

#include "weeks/history.hpp"

namespace weeks {

inline constexpr double kNever = std::numeric_limits<double>::infinity();

enum Count : uint8_t {
  kSymbols,
  kReceiveErrors,
  kDowns,
  kDiscards,
  kAgedDiscards,
  kInactiveDiscards,
  kCounts
};
using Counts = std::array<uint64_t, kCounts>;

// The codes of NVIDIA's firmware.
enum class DownReason : uint8_t {
  none = 0,
  bit_errors = 2,
  lost_lock = 3,
  unplugged = 23,
  peer_disabled = 33
};

struct DevicePort {
  Counts counts{};
  Counts ever{};  // which nothing clears
  double words_at_zero = 0;
  DownReason last_down{};
  uint64_t generation = 0;  // of an adapter, which is one more for each swap
  bool is_named = true;     // an adapter has the firmware's description until its host is up
  std::vector<double> resets;
  std::vector<double> readings;
};

struct Link {
  std::array<DevicePort, 2> ports;
  int causes_down = 0;
  double active_from = 0;  // it is in Init from coming up until then
  int causes_slow = 0;
  int jobs = 0;
  int causes_unplugged = 0;
  uint64_t repairs = 0;  // each gives it another serial number
  double words = 0;      // in each direction, up to `words_until`
  double words_until = 0;
  std::vector<std::array<double, 2>> inactive;
};

// Something that a report may name.
struct Happening {
  enum class Subject : uint8_t { cable, host, switch_ };

  size_t event = 0;
  Subject subject{};
  size_t number = 0;  // of the cable or the machine
  double begin = 0;
  double end = 0;
  bool is_fault = true;         // a host that restarts is one only for a job that runs on it
  bool is_state = false;        // a round can see it without a count
  std::optional<size_t> cable;  // of an adapter that was reset alone
};

class Devices {
 public:
  explicit Devices(const History& history);

  // Time only moves forward.
  void advance_to(double time);
  double now() const { return now_; }
  // When the next thing happens that is more than traffic.
  double next_change() const;
  double last_change() const { return last_change_; }

  bool is_up(size_t cable) const { return links[cable].causes_down == 0; }
  bool is_active(size_t cable) const { return is_up(cable) && now_ >= links[cable].active_from; }
  uint64_t words_of(size_t cable, size_t end);
  // In each direction, whatever was cleared.
  double bytes_of(size_t cable);
  // The counts as its agent shows them.
  Counts read(size_t cable, size_t end);
  uint64_t maximum_of(Count count) const;

  const Layout& layout;
  std::vector<Link> links;
  std::vector<Happening> happenings;
  std::vector<double> reroutes;
  // What the recorder goes through.
  double packet_loss = 0;
  int causes_stopped = 0;
  double clock_error = 0;

 private:
  friend class EventPlayer;

  // A link goes down. Only the ends that did not intend that count it.
  struct Drop {
    std::array<bool, 2> counted_at{};
    std::array<Counts, 2> errors{};
    DownReason reason = DownReason::lost_lock;
  };

  void schedule(double time, std::function<void()> change) { changes_.emplace(time, std::move(change)); }
  void add_traffic(size_t cable);
  void count(size_t cable, size_t end, const Counts& counts);
  void take_down(size_t cable, const Drop& drop);
  void bring_up(size_t cable, double until_active);
  void reset(size_t cable, size_t end, bool with_traffic);

  double now_ = 0;
  double last_change_ = 0;
  std::multimap<double, std::function<void()>> changes_;
  std::multimap<double, std::function<void()>> job_changes_;
};

}  // namespace weeks
