#include "weeks/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "weeks/layouts.hpp"
#include "weeks/work_planter.hpp"

namespace weeks {
namespace {

using enum Event::Kind;

constexpr size_t kFirstSpine = 1;
constexpr size_t kEverydayEvents = 14;
constexpr size_t kFaults = 7;
constexpr size_t kOrdinaryJobs = 40;

std::vector<size_t> numbers_where(size_t count, const std::function<bool(size_t)>& holds) {
  std::vector<size_t> numbers;
  for (size_t number = 0; number < count; ++number) {
    if (holds(number)) numbers.push_back(number);
  }
  return numbers;
}

// The first spine and its cables never go down, so that the switches that work can reach each other.
class Planter {
 public:
  explicit Planter(uint64_t seed) : dice_(seed), history_{seed, any_layout(dice_)} {
    const Layout& layout = history_.layout;
    const auto is_old = [&](size_t machine) { return machine != 0 && !layout.machines[machine].is_new; };
    const auto is_spared = [&](size_t machine) { return layout.machines[machine].name == "spine1"; };
    hosts_ = numbers_where(layout.machines.size(),
                           [&](size_t one) { return is_old(one) && !layout.machines[one].is_switch; });
    switches_ = numbers_where(layout.machines.size(), [&](size_t one) {
      return is_old(one) && layout.machines[one].is_switch && !is_spared(one);
    });
    cables_ = numbers_where(layout.cables.size(), [&](size_t one) {
      return is_old(layout.cables[one].ends[0].machine) && !is_spared(layout.cables[one].ends[1].machine);
    });
  }

  History plant() {
    const std::vector<Machine>& machines = history_.layout.machines;
    if (machines.back().is_new) add(new_rack, any_time(), 0, machines.size() - 1);
    for (size_t count = 0; count < kEverydayEvents; ++count) plant_everyday();
    for (size_t count = 0; count < kFaults; ++count) plant_fault();
    if (dice_.chance(0.5)) plant_rolling_upgrade();
    if (dice_.chance(0.3)) plant_clock_step();
    std::ranges::stable_sort(history_.events, {}, &Event::at);
    for (size_t count = 0; count < kOrdinaryJobs; ++count) {
      const double start = any_time();
      add_job(start, start + dice_.between(5 * kMinute, 3 * kHour), dice_.one_of(hosts_));
    }
    for (const Event& event : history_.events) plant_jobs_around(event);
    if (dice_.chance(0.5)) plant_clock_leap();
    std::ranges::stable_sort(history_.events, {}, &Event::at);
    plant_work(history_, {hosts_, switches_, cables_});
    return std::move(history_);
  }

 private:
  double any_time() { return dice_.between(2 * kHour, kWeek - (12 * kHour)); }

  void add(Event::Kind kind, double at, double length, size_t subject) {
    history_.events.push_back({kind, at, length, subject, dice_.seed()});
  }

  // One event in three falls within minutes of another, and if it can, on the same machine.
  void place(Event::Kind kind, double length, const std::vector<size_t>& subjects) {
    Event event{kind};
    if (history_.events.empty() || dice_.chance(2.0 / 3))
      return add(kind, any_time(), length, dice_.one_of(subjects));
    const Event other = history_.events[dice_.below(history_.events.size())];
    std::vector<size_t> nearby = subjects;
    std::erase_if(nearby, [&](size_t subject) {
      event.subject = subject;
      return event.machine_in(history_.layout) != other.machine_in(history_.layout);
    });
    add(kind, other.at + dice_.between(-5 * kMinute, 10 * kMinute), length,
        dice_.one_of(nearby.empty() ? subjects : nearby));
  }

  std::vector<size_t> host_cables(bool with_edr = true) const {
    std::vector<size_t> cables = cables_;
    std::erase_if(cables, [&](size_t cable) {
      return history_.layout.is_uplink(cable) || (!with_edr && history_.layout.cables[cable].is_edr);
    });
    return cables;
  }

  void plant_everyday() {
    const size_t draw = dice_.below(14);
    if (draw < 4) return place(reboot, dice_.between(40, 8 * kMinute), hosts_);
    if (draw < 7) return place(reboot_with_driver_drop, dice_.between(40, 8 * kMinute), hosts_);
    if (draw < 8) return place(swapped_adapter, dice_.between(10 * kMinute, 2 * kHour), host_cables());
    if (draw < 10) return place(reroute, 0, switches_);
    if (draw < 12) return place(clear, 0, dice_.chance(0.5) ? hosts_ : switches_);
    if (draw < 13) return place(lost_packets, dice_.between(20, 5 * kMinute), switches_);
    place(recorder_stop, dice_.chance(0.7) ? dice_.between(5, 90) : dice_.between(10 * kMinute, 3 * kHour),
          {0});
  }

  void plant_fault() {
    const size_t draw = dice_.below(15);
    if (draw < 3) return place(errors, dice_.between(0, 15 * kMinute), cables_);
    if (draw < 6) return place(flaps, dice_.chance(0.4) ? 0 : dice_.between(0, 20 * kMinute), cables_);
    if (draw < 8) return place(dead_cable, dice_.between(15 * kMinute, 8 * kHour), cables_);
    if (draw < 9) return place(slow_rail, dice_.between(kHour, 8 * kHour), host_cables(false));
    if (draw < 11) return place(crash, dice_.between(2 * kMinute, 3 * kHour), hosts_);
    if (draw < 12) return place(adapter_reset, dice_.between(8, 2 * kMinute), host_cables());
    if (draw < 13) return place(switch_death, dice_.between(10 * kMinute, 4 * kHour), switches_);
    if (draw < 14) return place(switch_reset, dice_.between(15, 3 * kMinute), switches_);
    std::vector<size_t> leaves = switches_;
    std::erase_if(leaves,
                  [&](size_t one) { return !history_.layout.machines[one].name.starts_with("leaf"); });
    if (history_.layout.machines[kFirstSpine].name == "spine1")
      place(deadlock, dice_.between(0, 6 * kMinute), leaves);
  }

  void plant_rolling_upgrade() {
    double at = any_time();
    const double apart = dice_.chance(0.3) ? 2 : dice_.between(10, 5 * kMinute);
    const Event::Kind kind = dice_.chance(0.5) ? reboot : reboot_with_driver_drop;
    for (const size_t host : hosts_) add(kind, at += apart, dice_.between(2 * kMinute, 5 * kMinute), host);
  }

  // The clock is set wrong, and later right. A recorder that is stopped meanwhile cannot see both steps.
  void plant_clock_step() {
    place(clock_step, dice_.between(2 * kMinute, kHour), {0});
    const Event step = history_.events.back();
    std::erase_if(history_.events, [&](const Event& event) {
      return event.kind == recorder_stop && event.at < step.at + step.length + kHour &&
             step.at < event.at + event.length + kHour;
    });
  }

  // The clock is wrong by hours or by a year. The recorder may be restarted meanwhile, or when it is set
  // right.
  void plant_clock_leap() {
    place(clock_leap, dice_.between(kMinute, 30 * kMinute), {0});
    const Event leap = history_.events.back();
    const double over = leap.at + leap.length;
    if (dice_.chance(0.4))
      add(recorder_stop, dice_.between(leap.at - kMinute, over), dice_.between(kMinute, 5 * kMinute), 0);
    add_job(over, over + dice_.between(5 * kMinute, kHour), dice_.one_of(hosts_));
  }

  void add_job(double start, double end, size_t with_host) {
    Job job{start, end, {with_host}};
    const double share = dice_.between(0, 0.7);
    for (const size_t host : hosts_) {
      if (host != with_host && dice_.chance(share)) job.hosts.push_back(host);
    }
    std::ranges::sort(job.hosts);
    history_.jobs.push_back(std::move(job));
  }

  // A fault ends a job. A host is drained for a reboot, and gets the next job as soon as it is up.
  void plant_jobs_around(const Event& event) {
    const size_t machine = event.machine_in(history_.layout);
    const size_t host = std::ranges::count(hosts_, machine) > 0 ? machine : dice_.one_of(hosts_);
    const double run_time = dice_.between(5 * kMinute, kHour);
    if (event.kind >= errors) add_job(event.at - run_time, event.at + dice_.between(1, 10 * kMinute), host);
    if (event.kind != reboot) return;
    add_job(event.at - run_time, event.at - dice_.between(1, 4 * kMinute), host);
    const double resumed = event.at + event.length + dice_.between(50, 2 * kMinute);
    add_job(resumed, resumed + run_time, host);
  }

  Dice dice_;
  History history_;
  std::vector<size_t> hosts_;
  std::vector<size_t> switches_;
  std::vector<size_t> cables_;
};

}  // namespace

bool Event::is_on_a_cable() const {
  return std::ranges::count(std::array{swapped_adapter, errors, flaps, dead_cable, slow_rail, adapter_reset,
                                       ack, resolve, repair, left_down},
                            kind) > 0;
}

History generate(uint64_t seed) { return Planter(seed).plant(); }

std::string time_text(double time) {
  const auto seconds = static_cast<int64_t>(time);
  return fmt::format("day {} {:02}:{:02}:{:02}", (seconds / 86400) + 1, seconds / 3600 % 24,
                     seconds / 60 % 60, seconds % 60);
}

std::string job_text(const Layout& layout, const Job& job) {
  std::string hosts;
  for (const size_t host : job.hosts) hosts += (hosts.empty() ? "" : ",") + layout.machines[host].name;
  return fmt::format("{}  job on {} until {}", time_text(job.start), hosts, time_text(job.end));
}

std::string history_text(const History& history) {
  const Layout& layout = history.layout;
  std::string text = fmt::format("week {}: {} with {} cables{}{}\n", history.seed, layout.name,
                                 layout.cables.size(), layout.has_narrow_counters ? ", narrow counters" : "",
                                 layout.gives_down_reasons ? ", reasons for link-downs" : "");
  for (const Event& event : history.events) {
    text += fmt::format(
        "{}  {}, {:.0f} s: {}{}\n", time_text(event.at), event.name(), event.length,
        event.is_on_a_cable() ? layout.cable_name(event.subject) : layout.machines[event.subject].name,
        event.kind == downtime ? ", said at " + time_text(event.said) : "");
  }
  for (const Job& job : history.jobs) text += job_text(layout, job) + '\n';
  return text;
}

}  // namespace weeks
