// Turns a planted event into what its devices go through.
#pragma once

#include "weeks/devices.hpp"

namespace weeks {

class EventPlayer {
 public:
  EventPlayer(Devices& devices, const History& history, size_t number)
      : devices_(devices),
        history_(history),
        layout_(history.layout),
        event_(history.events[number]),
        number_(number),
        dice_(event_.seed) {}

  // Schedules all of it.
  void play();

 private:
  using Drop = Devices::Drop;

  size_t end_at(size_t cable, size_t machine) const {
    return layout_.cables[cable].ends[0].machine == machine ? 0 : 1;
  }
  void note(Happening happening);
  Counts signal_loss(double level);
  Drop drop_by(size_t end, double level, DownReason reason);
  void interrupt(size_t cable, double begin, double end, const Drop& drop);
  void restart_port(size_t cable, size_t end, double begin, double back, const Drop& drop);
  void discard_on_uplinks(double time, double most, std::optional<size_t> unless_down = {});

  bool restarts_again(size_t host, double before) const;
  void restart_host(size_t host, bool is_orderly, bool driver_drops);
  void restart_switch();
  void cable_new_rack();
  void clear_counters();
  void count_errors();
  void flap();
  void kill_cable();
  void slow_down();
  void change_cable();
  void stall_uplinks();
  // Adds the amount to the value for as long as the event lasts.
  template <typename Value>
  void add_meanwhile(Value& value, Value amount);

  Devices& devices_;
  const History& history_;
  const Layout& layout_;
  const Event& event_;
  const size_t number_;
  Dice dice_;
};

}  // namespace weeks
