#include "weeks/work_planter.hpp"

#include <algorithm>

namespace weeks {
namespace {

using enum Event::Kind;

constexpr uint64_t kWorkDice = 0x776f'726b'0000'0000;
constexpr size_t kMaintenances = 2;

class WorkPlanter {
 public:
  WorkPlanter(History& history, const Expendable& expendable)
      : history_(history),
        layout_(history.layout),
        expendable_(expendable),
        dice_(history.seed ^ kWorkDice) {}

  void plant() {
    plant_fault_and_drain();
    for (const Event& event : std::vector(history_.events)) {
      if (event.kind == errors || event.kind == flaps) attend_to(event);
      if ((event.kind == dead_cable || event.kind == slow_rail) && dice_.chance(0.4))
        plant_ack(event.subject, event.at + dice_.between(3 * kMinute, 15 * kMinute));
    }
    for (size_t count = 0; count < kMaintenances; ++count) plant_maintenance();
    std::ranges::stable_sort(history_.events, {}, &Event::at);
  }

 private:
  double any_time() { return dice_.between(4 * kHour, kWeek - (24 * kHour)); }

  Event& add(Event::Kind kind, double at, double length, size_t subject) {
    return history_.events.emplace_back(Event{kind, at, length, subject, dice_.seed(), at});
  }

  // The operator's dates come from the recorder's clock.
  bool can_work(double begin, double end) const {
    return end < kWeek - (3 * kHour) && std::ranges::none_of(
                                            history_.events,
                                            [&](const Event& event) {
                                              return (event.kind == clock_step || event.kind == clock_leap) &&
                                                     event.at < end + kHour && begin < event.over() + kHour;
                                            });
  }

  // When the host next has a job, which is `time` if it has one then.
  double idle_until(size_t host, double time) const {
    double next = kWeek;
    for (const Job& job : history_.jobs) {
      if (job.end > time && std::ranges::count(job.hosts, host) > 0) next = std::min(next, job.start);
    }
    return std::max(next, time);
  }

  void add_job(double start, double end, size_t machine) {
    Job job{start, end};
    const double share = dice_.between(0.1, 0.7);
    const size_t first = layout_.machines[machine].is_switch ? dice_.one_of(expendable_.hosts) : machine;
    for (const size_t host : expendable_.hosts) {
      if (host == first || dice_.chance(share)) job.hosts.push_back(host);
    }
    history_.jobs.push_back(std::move(job));
  }

  void add_job_across(double time, size_t machine) {
    const double start = time - dice_.between(5 * kMinute, kHour);
    add_job(start, time + dice_.between(1, 10 * kMinute), machine);
  }

  // The fault ends its host's job at once, so that no traffic tries the cable afterwards.
  void plant_fault_and_drain() {
    const size_t cable = dice_.one_of(expendable_.cables);
    const double at = any_time();
    const Event::Kind kind = dice_.chance(0.5) ? errors : flaps;
    const Event fault = add(kind, at, dice_.between(0, 5 * kMinute), cable);
    add_job(at - dice_.between(5 * kMinute, kHour), at + 30, fault.machine_in(layout_));
  }

  // Returns the ack's date.
  double plant_ack(size_t cable, double at) {
    const double length = dice_.between(30 * kMinute, 12 * kHour);
    return can_work(at, at) ? add(ack, at, length, cable).over() : at;
  }

  // Traffic closes a fault after an hour, unless it is known or its host is drained.
  void attend_to(const Event& fault) {
    const size_t cable = fault.subject;
    const double seen = fault.over() + dice_.between(3 * kMinute, 15 * kMinute);
    double latest = seen + (35 * kMinute);
    if (dice_.chance(0.4)) latest = std::max(latest, plant_ack(cable, seen));
    if (!layout_.is_uplink(cable)) {
      const double drained_until = idle_until(fault.machine_in(layout_), seen) - (30 * kMinute);
      latest = std::max(latest, std::min(drained_until, seen + (24 * kHour)));
    }
    if (dice_.chance(0.7)) plant_repair(cable, dice_.between(seen + kMinute, latest));
  }

  double repair_time() {
    return dice_.chance(0.35) ? dice_.between(8, 30) : dice_.between(3 * kMinute, 20 * kMinute);
  }

  void plant_repair(size_t cable, double at) {
    if (!can_work(at, at + kHour)) return;
    const Event work = add(repair, at, repair_time(), cable);
    const size_t machine = work.machine_in(layout_);
    double done = work.over();
    if (dice_.chance(layout_.gives_serials() ? 0.2 : 0.6))
      add(resolve, done += dice_.between(5, 15 * kMinute), 0, cable);
    if (dice_.chance(0.3)) add_job_across(at, machine);
    const double resumed = done + dice_.between(2 * kMinute, 20 * kMinute);
    if (dice_.chance(0.6)) add_job(resumed, resumed + dice_.between(5 * kMinute, 2 * kHour), machine);
    if (!dice_.chance(0.25)) return;
    const double again = done + dice_.between(5 * kMinute, 2 * kHour);
    add(errors, again, dice_.between(0, 10 * kMinute), cable);
  }

  // One link stays down as its machine comes back, until after the downtime.
  void leave_down(const Event& work, size_t machine, double downtime_end) {
    std::vector<size_t> cables = layout_.machines[machine].cables;
    std::erase_if(cables, [&](size_t cable) { return std::ranges::count(expendable_.cables, cable) == 0; });
    if (cables.empty()) return;
    const double at = work.over() - 5;
    const double length = downtime_end - at + dice_.between(10 * kMinute, 5 * kHour);
    add(left_down, at, length, dice_.one_of(cables));
  }

  Event work_on(size_t machine, double at) {
    const Machine& its = layout_.machines[machine];
    const size_t cable = dice_.one_of(its.cables);
    const double length = dice_.between(2 * kMinute, 40 * kMinute);
    if (dice_.chance(0.2) && std::ranges::count(expendable_.cables, cable) > 0)
      return add(repair, at, repair_time(), cable);
    if (its.is_switch) return add(switch_work, at, length, machine);
    if (dice_.chance(0.25)) return add(swapped_adapter, at, length, cable);
    return add(dice_.chance(0.5) ? reboot : reboot_with_driver_drop, at, length, machine);
  }

  // Up to three machines, one after another.
  void plant_maintenance() {
    const double begin = any_time();
    if (!can_work(begin - kHour, begin + (8 * kHour))) return;
    const std::vector<size_t>& choices = dice_.chance(0.5) ? expendable_.switches : expendable_.hosts;
    const size_t first = dice_.below(choices.size());
    const size_t count = std::min(1 + dice_.below(3), choices.size());
    std::vector<std::pair<size_t, Event>> done;
    double time = begin;
    for (size_t next = first; next < first + count; ++next) {
      const size_t machine = choices[next % choices.size()];
      const Event work = work_on(machine, time + dice_.between(kMinute, 10 * kMinute));
      if (dice_.chance(0.6)) add_job_across(work.at, machine);
      done.emplace_back(machine, work);
      time = work.over();
    }
    const double end = time + dice_.between(10 * kMinute, kHour);
    const double said =
        dice_.chance(0.65) ? begin - dice_.between(0, kHour) : end + dice_.between(0, 4 * kHour);
    for (const auto& [machine, work] : done) {
      add(downtime, begin, end - begin, machine).said = said;
      if (work.kind != repair && dice_.chance(0.2)) leave_down(work, machine, end);
    }
  }

  History& history_;
  const Layout& layout_;
  const Expendable& expendable_;
  Dice dice_;
};

}  // namespace

void plant_work(History& history, const Expendable& expendable) { WorkPlanter(history, expendable).plant(); }

}  // namespace weeks
