#include "weeks/event_player.hpp"

#include <algorithm>

namespace weeks {
namespace {

using Subject = Happening::Subject;

Counts discards(Count cause, double count) {
  Counts counts{};
  counts[kDiscards] = counts[cause] = static_cast<uint64_t>(count);
  return counts;
}

}  // namespace

void EventPlayer::note(Happening happening) {
  happening.event = number_;
  devices_.happenings.push_back(happening);
}

// A signal that fades is counted as errors. The level, up to 1, is of the way in which it went.
Counts EventPlayer::signal_loss(double level) {
  return {static_cast<uint64_t>(level * dice_.between(6000, 20'000)),
          static_cast<uint64_t>(level * dice_.between(150, 500))};
}

EventPlayer::Drop EventPlayer::drop_by(size_t end, double level, DownReason reason) {
  Drop drop{.reason = reason};
  drop.counted_at.at(1 - end) = true;
  Counts& counts = drop.errors.at(1 - end) = signal_loss(level);
  counts[kDiscards] = counts[kInactiveDiscards] = dice_.below(2000);
  return drop;
}

// The subnet manager takes some seconds to make a link active.
void EventPlayer::interrupt(size_t cable, double begin, double end, const Drop& drop) {
  Devices& devices = devices_;
  devices.schedule(begin, [=, &devices] { devices.take_down(cable, drop); });
  devices.schedule(end, [=, &devices, wait = dice_.between(1, 20)] { devices.bring_up(cable, wait); });
}

void EventPlayer::restart_port(size_t cable, size_t end, double begin, double back, const Drop& drop) {
  Devices& devices = devices_;
  interrupt(cable, begin, back, drop);
  devices.schedule(back, [=, &devices] { devices.reset(cable, end, true); });
}

// Packets that wait for a lost link or an old route grow too old.
void EventPlayer::discard_on_uplinks(double time, double most, std::optional<size_t> unless_down) {
  Devices& devices = devices_;
  for (size_t cable = 0; cable < layout_.cables.size(); ++cable) {
    if (!layout_.is_uplink(cable)) continue;
    devices.schedule(time, [=, &devices, counts = discards(kAgedDiscards, dice_.between(most / 2, most))] {
      const bool was_down = unless_down && devices.links[*unless_down].inactive.back()[0] < time - 2;
      if (devices.is_up(cable) && !was_down) devices.count(cable, 0, counts);
    });
  }
}

// Then this boot does not get as far as its driver.
bool EventPlayer::restarts_again(size_t host, double before) const {
  using enum Event::Kind;
  return std::ranges::any_of(history_.events, [&](const Event& other) {
    return std::ranges::count(std::array{reboot, reboot_with_driver_drop, swapped_adapter, crash},
                              other.kind) > 0 &&
           other.machine_in(layout_) == host && other.at < before &&
           other.at + other.length > event_.at + event_.length;
  });
}

// A driver stops one adapter after another, and a cut of power stops all at once.
void EventPlayer::restart_host(size_t host, bool is_orderly, bool driver_drops) {
  Devices& devices = devices_;
  const double level = dice_.chance(is_orderly ? 0.2 : 0.6) ? dice_.between(0.01, 1) : 0;
  const double apart = is_orderly ? dice_.between(0, 3) : 0;
  const DownReason reason = is_orderly ? DownReason::peer_disabled : DownReason::lost_lock;
  const double back = event_.at + event_.length;
  const double driver_loads = back + dice_.between(20, driver_drops ? 5 * kMinute : 45);
  const bool both_count = dice_.chance(0.5);
  double over = back;
  for (double rail = 0; const size_t cable : layout_.machines[host].cables) {
    const double lag = apart * rail++;
    const bool is_swapped = event_.kind == Event::Kind::swapped_adapter && cable == event_.subject;
    restart_port(cable, 0, event_.at + lag, back + lag, drop_by(0, level, reason));
    devices.schedule(back + lag, [=, &devices] {
      DevicePort& adapter = devices.links[cable].ports[0];
      adapter.is_named = false;
      adapter.generation += is_swapped ? 1 : 0;
    });
    devices.schedule(driver_loads + lag, [=, &devices] { devices.links[cable].ports[0].is_named = true; });
    over = std::max(over, back + lag);
    if (!driver_drops || restarts_again(host, driver_loads)) continue;
    Drop drop = drop_by(0, level, DownReason::peer_disabled);
    drop.counted_at[0] = both_count;
    const double again = driver_loads + lag + dice_.between(3, 30);
    interrupt(cable, driver_loads + lag, again, drop);
    over = std::max(over, again);
  }
  if (!is_orderly && dice_.chance(0.3))
    discard_on_uplinks(event_.at + 1, 5000, layout_.machines[host].cables[0]);
  note({.subject = Subject::host, .number = host, .begin = event_.at, .end = over, .is_fault = false});
}

void EventPlayer::restart_switch() {
  const double level = dice_.chance(0.5) ? dice_.between(0.01, 1) : 0;
  const double back = event_.at + event_.length;
  constexpr double kLinksTrainFor = 10;
  for (const size_t cable : layout_.machines[event_.subject].cables) {
    const size_t end = end_at(cable, event_.subject);
    interrupt(cable, event_.at, back + dice_.between(0, kLinksTrainFor),
              drop_by(end, level, DownReason::lost_lock));
    devices_.schedule(back, [=, &devices = devices_] { devices.reset(cable, end, true); });
  }
  note({.subject = Subject::switch_,
        .number = event_.subject,
        .begin = event_.at,
        .end = back + kLinksTrainFor});
}

// The leaves get their uplinks, and then the hosts are switched on.
void EventPlayer::cable_new_rack() {
  Devices& devices = devices_;
  for (size_t cable = 0; cable < layout_.cables.size(); ++cable) {
    const size_t machine = layout_.cables[cable].ends[0].machine;
    if (!layout_.machines[machine].is_new) continue;
    const bool is_uplink = layout_.is_uplink(cable);
    const double up = event_.at + (is_uplink ? dice_.between(0, 5 * kMinute)
                                             : (6 * kMinute) + (20 * static_cast<double>(machine)));
    devices.schedule(up, [=, &devices, wait = dice_.between(1, 20)] { devices.bring_up(cable, wait); });
    if (is_uplink) continue;
    interrupt(cable, up + 100, up + 110, drop_by(0, 0, DownReason::peer_disabled));
    note({.subject = Subject::host, .number = machine, .begin = up, .end = up + 110, .is_fault = false});
  }
}

// Of one machine or of all, in band, and so only where a link is active.
void EventPlayer::clear_counters() {
  Devices& devices = devices_;
  const bool of_all = dice_.chance(0.5);
  const bool with_traffic = dice_.chance(0.5);
  for (size_t cable = 0; cable < layout_.cables.size(); ++cable) {
    for (size_t end = 0; end < 2; ++end) {
      const size_t machine = layout_.cables[cable].ends.at(end).machine;
      if (!of_all && machine != event_.subject) continue;
      devices.schedule(event_.at + (0.05 * static_cast<double>(machine)), [=, &devices] {
        const auto is_active = [&](size_t one) { return devices.is_active(one); };
        const Machine& cleared = devices.layout.machines[machine];
        if (cleared.is_switch ? std::ranges::any_of(cleared.cables, is_active) : is_active(cable))
          devices.reset(cable, end, with_traffic);
      });
    }
  }
}

void EventPlayer::count_errors() {
  Devices& devices = devices_;
  const size_t cable = event_.subject;
  const size_t end = dice_.below(2);
  const Count which = dice_.chance(0.5) ? kSymbols : kReceiveErrors;
  for (double time = event_.at; time <= event_.at + event_.length;) {
    Counts counts{};
    counts[which] = (which == kSymbols ? 200 : 20) + dice_.below(1500);
    devices.schedule(time, [=, &devices, event = number_] {
      if (!devices.is_up(cable)) return;
      devices.count(cable, end, counts);
      devices.happenings.push_back({event, Subject::cable, cable, time, time});
    });
    time += dice_.between(20, 4 * kMinute);
  }
}

// An end that gives a link up for its errors has intended the drop, and only the other counts it.
void EventPlayer::flap() {
  Devices& devices = devices_;
  const size_t cable = event_.subject;
  const size_t receiver = dice_.below(2);
  const bool is_given_up = dice_.chance(0.3);
  const double level = dice_.chance(is_given_up ? 0.9 : 0.6) ? dice_.between(0.1, 2) : 0;
  for (double time = event_.at; time <= event_.at + event_.length;) {
    Drop drop{{true, true}, {}, is_given_up ? DownReason::bit_errors : DownReason::lost_lock};
    drop.counted_at.at(receiver) = !is_given_up;
    drop.errors.at(receiver) = signal_loss(level);
    const double back = time + dice_.between(2, 25);
    devices.schedule(time, [=, &devices, event = number_] {
      if (devices.is_up(cable)) devices.happenings.push_back({event, Subject::cable, cable, time, back});
    });
    interrupt(cable, time, back, drop);
    time = back + dice_.between(10, 5 * kMinute);
  }
}

// It ends with a repair.
void EventPlayer::kill_cable() {
  Drop drop{{true, true}, {}, dice_.chance(0.5) ? DownReason::bit_errors : DownReason::lost_lock};
  if (dice_.chance(0.6)) drop.errors = {signal_loss(1.4), signal_loss(1.4)};
  const double back = event_.at + event_.length;
  interrupt(event_.subject, event_.at, back, drop);
  note({.number = event_.subject, .begin = event_.at, .end = back, .is_state = true});
}

// The link trains again at a lower speed, and is later reseated.
void EventPlayer::slow_down() {
  const size_t cable = event_.subject;
  const double repaired = event_.at + event_.length;
  add_meanwhile(devices_.links[cable].causes_slow, 1);
  interrupt(cable, event_.at, event_.at + 10, {{true, true}});
  interrupt(cable, repaired, repaired + kMinute, {{true, true}, {}, DownReason::unplugged});
  note({.number = cable, .begin = event_.at, .end = repaired + kMinute, .is_state = true});
}

// Both ends see the signal fade, and may count errors again as the new cable is pushed home.
void EventPlayer::change_cable() {
  Devices& devices = devices_;
  const size_t cable = event_.subject;
  Drop drop{{true, true}, {}, DownReason::unplugged};
  if (dice_.chance(0.7)) drop.errors = {signal_loss(dice_.between(0, 2)), signal_loss(dice_.between(0, 2))};
  interrupt(cable, event_.at, event_.over(), drop);
  add_meanwhile(devices.links[cable].causes_unplugged, 1);
  const size_t end = dice_.below(2);
  devices.schedule(event_.over(), [=, &devices, counts = signal_loss(dice_.chance(0.3) ? 0.1 : 0)] {
    ++devices.links[cable].repairs;
    if (devices.is_up(cable)) devices.count(cable, end, counts);
  });
  note({.number = cable, .begin = event_.at, .end = event_.over(), .is_state = event_.length > 2 * kMinute});
}

void EventPlayer::stall_uplinks() {
  Devices& devices = devices_;
  const size_t leaf = event_.subject;
  for (double time = event_.at; time <= event_.at + event_.length;) {
    devices.schedule(time, [=, &devices, event = number_, count = dice_.between(3000, 60'000)] {
      size_t stalled = 0;
      for (const size_t cable : devices.layout.machines[leaf].cables) {
        if (!devices.layout.is_uplink(cable) || !devices.is_active(cable)) continue;
        devices.count(cable, 0, discards(kAgedDiscards, count));
        ++stalled;
      }
      if (stalled > 0) devices.happenings.push_back({event, Subject::switch_, leaf, time, time});
    });
    time += dice_.between(20, kMinute);
  }
}

template <typename Value>
void EventPlayer::add_meanwhile(Value& value, Value amount) {
  devices_.schedule(event_.at, [&value, amount] { value += amount; });
  devices_.schedule(event_.at + event_.length, [&value, amount] { value -= amount; });
}

void EventPlayer::play() {
  using enum Event::Kind;
  const size_t subject = event_.subject;
  const size_t machine = event_.machine_in(layout_);
  const double over = event_.at + event_.length;
  switch (event_.kind) {
    case reboot:
    case swapped_adapter: return restart_host(machine, true, false);
    case reboot_with_driver_drop: return restart_host(machine, true, true);
    case crash: return restart_host(machine, false, dice_.chance(0.5));
    case new_rack: return cable_new_rack();
    case reroute:
      devices_.schedule(event_.at, [&devices = devices_] { devices.reroutes.push_back(devices.now()); });
      return discard_on_uplinks(event_.at, dice_.chance(0.3) ? 20'000 : 300);
    case clear: return clear_counters();
    case lost_packets:
      return add_meanwhile(devices_.packet_loss, static_cast<double>(1 + dice_.below(6)) / 16);
    case recorder_stop: return add_meanwhile(devices_.causes_stopped, 1);
    case clock_step:
      return add_meanwhile(devices_.clock_error,
                           std::round(dice_.between(20, 10 * kMinute)) * (dice_.chance(0.5) ? 1 : -1));
    case clock_leap: {
      const double size =
          dice_.chance(0.5) ? 365 * 24 * kHour : std::round(dice_.between(3 * kHour, 12 * kHour));
      return add_meanwhile(devices_.clock_error, dice_.chance(0.6) ? size : -size);
    }
    case ack:
    case resolve:
    case downtime:
      // These only bring the rounds close together.
      for (const double time : {event_.said, event_.at, over}) devices_.schedule(time, [] {});
      return;
    case repair: return change_cable();
    case left_down:
      interrupt(subject, event_.at, over, {{true, true}});
      return note({.number = subject, .begin = event_.at, .end = over, .is_state = true});
    case errors: return count_errors();
    case flaps: return flap();
    case dead_cable: return kill_cable();
    case slow_rail: return slow_down();
    case adapter_reset:
      restart_port(subject, 0, event_.at, over,
                   drop_by(0, dice_.chance(0.2) ? 0.5 : 0, DownReason::peer_disabled));
      return note({0, Subject::host, machine, event_.at, over, false, false, subject});
    case switch_work:
    case switch_death:
    case switch_reset: return restart_switch();
    case deadlock: return stall_uplinks();
  }
}

}  // namespace weeks
