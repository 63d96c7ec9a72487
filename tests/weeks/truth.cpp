#include "weeks/truth.hpp"

#include <algorithm>

namespace weeks {
namespace {

using Subject = Happening::Subject;

// A state is sure to have been seen after this time, and a link to be active.
constexpr double kTwoRounds = 2.5 * kMinute;
constexpr double kBoot = 12 * kMinute;

}  // namespace

std::vector<size_t> Truth::cables_of(Subject subject, size_t number) const {
  return subject == Subject::cable ? std::vector{number} : history_.layout.machines[number].cables;
}

bool Truth::was_inactive(size_t cable, double begin, double end) const {
  return std::ranges::any_of(devices_.links[cable].inactive,
                             [&](const auto& time) { return time[0] <= end && begin <= time[1]; });
}

bool Truth::is_at(const Happening& happening, size_t cable) const {
  return happening.cable ? happening.cable == cable
                         : std::ranges::count(cables_of(happening.subject, happening.number), cable) > 0;
}

// The loss of such a link cannot be told from the loss of its host.
bool Truth::is_last_rail(size_t cable, double begin, double end) const {
  const Machine& host = history_.layout.machines[history_.layout.cables[cable].ends[0].machine];
  return !host.is_switch &&
         std::ranges::all_of(host.cables, [&](size_t rail) { return was_inactive(rail, begin, end); });
}

bool Truth::uses(const Job& job, size_t cable, double time) const {
  const Layout& layout = history_.layout;
  const auto [lower, upper] = layout.cables[cable].ends;
  if (!layout.is_uplink(cable)) return std::ranges::count(job.hosts, lower.machine) > 0;
  const auto works = [&](size_t one) { return !was_inactive(one, time - kTwoRounds, time - 0.001); };
  const auto hosts_at = [&](size_t leaf) {
    std::vector<size_t> hosts;
    for (const size_t own : layout.machines[leaf].cables) {
      if (!layout.is_uplink(own) && uses(job, own, time) && works(own))
        hosts.push_back(layout.cables[own].ends[0].machine);
    }
    return hosts;
  };
  const std::vector<size_t> senders = hosts_at(lower.machine);
  return works(cable) && !senders.empty() &&
         std::ranges::any_of(layout.machines[upper.machine].cables, [&](size_t other) {
           const std::vector<size_t> receivers = hosts_at(layout.cables[other].ends[0].machine);
           return other != cable && works(other) && !receivers.empty() &&
                  (receivers.size() > 1 || receivers != senders);
         });
}

// What began before a job hits it only if its hosts' own links are still down in it.
bool Truth::hits(const Happening& happening, const Job& job) const {
  const bool begins_in_it = happening.begin > job.start;
  if (happening.begin >= job.end) return false;
  const bool is_deadlock = history_.events[happening.event].kind == Event::Kind::deadlock;
  return std::ranges::any_of(cables_of(happening.subject, happening.number), [&](size_t cable) {
    const bool is_uplink = history_.layout.is_uplink(cable);
    if ((is_deadlock && !is_uplink) || !uses(job, cable, happening.begin)) return false;
    // A switch takes nothing from a host that is off.
    if (happening.subject == Subject::switch_ &&
        was_inactive(cable, happening.begin - kTwoRounds, happening.begin - 0.001))
      return false;
    if (begins_in_it) return true;
    const double later = job.start + kTwoRounds;
    return !is_uplink && happening.end > later && (happening.is_state || was_inactive(cable, later, job.end));
  });
}

double Truth::last_trouble(size_t cable, double now) const {
  double last = 0;
  for (const Happening& happening : devices_.happenings) {
    if (happening.begin < now && is_at(happening, cable)) last = std::max(last, happening.end);
  }
  for (const auto& [begin, end] : devices_.links[cable].inactive)
    last = begin < now ? std::max(last, end) : last;
  return last;
}

bool Truth::is_under(const Event& downtime, Subject subject, size_t number) const {
  if (downtime.kind != Event::Kind::downtime) return false;
  if (subject != Subject::cable) return downtime.subject == number;
  return std::ranges::count(history_.layout.cables[number].ends, downtime.subject, &CableEnd::machine) > 0;
}

bool Truth::is_in_downtime(size_t cable, double time) const {
  return std::ranges::any_of(history_.events, [&](const Event& event) {
    return is_under(event, Subject::cable, cable) && event.said < time && event.at < time &&
           time < event.over() + 1;
  });
}

bool Truth::is_loss(const Happening& happening) const {
  const Event::Kind kind = history_.events[happening.event].kind;
  return kind != Event::Kind::errors && kind != Event::Kind::deadlock;
}

// The last reading before the loss and the first after it. A cable may have been down already.
std::array<double, 2> Truth::rounds_around(const Happening& loss) const {
  double begin = loss.begin;
  if (loss.subject == Subject::cable) {
    for (const auto& [down, up] : devices_.links[loss.number].inactive)
      begin = down < loss.begin && loss.begin < up ? down : begin;
  }
  std::array rounds{0.0, kNever};
  for (const size_t cable : cables_of(loss.subject, loss.number)) {
    rounds[0] = std::max(rounds[0], readings_around(cable, begin)[0]);
    rounds[1] = std::min(rounds[1], readings_around(cable, loss.end)[1]);
  }
  return {begin > rounds[0] + kTwoRounds ? rounds[0] : begin, rounds[1]};
}

// Rounds saw it begin in a downtime that was known at `said`, and had not seen it outlast that by then.
bool Truth::is_planned(const Happening& loss, double said) const {
  return std::ranges::any_of(history_.events, [&](const Event& event) {
    if (!is_under(event, loss.subject, loss.number) || event.said > said) return false;
    const auto [before, after] = rounds_around(loss);
    return event.at < before && std::min(after + kMinute, said + 2) < event.over();
  });
}

bool Truth::is_work(const Happening& happening, double said) const {
  return is_loss(happening) && is_planned(happening, said);
}

// A switch that goes down next to a dead one becomes a part of that outage, and is no other fault.
bool Truth::joins_an_outage(const Claim& claim) const {
  return claim.is_shared && std::ranges::any_of(devices_.happenings, [&](const Happening& other) {
           return other.subject == Subject::switch_ && other.number != claim.number && meet(claim, other) &&
                  !is_work(other, claim.said);
         });
}

// In hindsight, the fault that was open may have been work in a downtime.
bool Truth::repairs_a_fault(const Happening& repair) const {
  const Happening* last = nullptr;
  for (const Happening& one : devices_.happenings) {
    if (one.subject == Subject::cable && one.number == repair.number && one.begin < repair.begin &&
        (last == nullptr || one.begin > last->begin))
      last = &one;
  }
  return is_plain_repair(repair) && (last == nullptr || !may_be_work(*last));
}

// A link that is lost in the first or last round of a downtime may have been lost in it.
bool Truth::may_be_work(const Happening& fault) const {
  const size_t cable = cables_of(fault.subject, fault.number).front();
  const std::array round = readings_around(cable, fault.begin);
  return is_loss(fault) && std::ranges::any_of(history_.events, [&](const Event& event) {
           return is_under(event, fault.subject, fault.number) && round[1] > event.at &&
                  round[0] < event.over() && fault.end < event.over() + kTwoRounds;
         });
}

// A round that finds a new serial number cannot say which of the two cables its counts are from.
bool Truth::may_be_of_the_old_cable(const Happening& fault) const {
  if (fault.subject != Subject::cable || fault.is_state || !history_.layout.gives_serials()) return false;
  const double before = readings_around(fault.number, fault.begin)[0];
  return std::ranges::any_of(history_.events, [&](const Event& event) {
    return event.kind == Event::Kind::repair && event.subject == fault.number && event.over() > before &&
           event.over() < fault.begin;
  });
}

bool Truth::is_plain_repair(const Happening& happening) const {
  return history_.events[happening.event].kind == Event::Kind::repair && deeds_.contains(happening.event) &&
         (happening.is_state || history_.layout.gives_serials());
}

std::vector<Happening> Truth::faults_of(const Job* job, bool in_hindsight) const {
  const auto is_of_the_fabric = [&](const Happening& one) {
    const bool is_planned_work = is_work(one, kNever) && (in_hindsight || is_work(one, one.end + kTwoRounds));
    return one.is_fault && !is_planned_work && !deeds_.contains(one.event);
  };
  std::vector<Happening> faults;
  std::ranges::copy_if(devices_.happenings, std::back_inserter(faults), [&](const Happening& one) {
    return job != nullptr ? hits(one, *job) : is_of_the_fabric(one);
  });
  return faults;
}

// While the recorder's clock is wrong, so are its dates.
double Truth::clock_slack(double begin, double end) const {
  double slack = 0;
  for (const Event& event : history_.events) {
    const bool is_leap = event.kind == Event::Kind::clock_leap;
    const double most = is_leap ? event.length + (5 * kMinute) : 10 * kMinute;
    if ((is_leap || event.kind == Event::Kind::clock_step) && end > event.at - most &&
        begin < event.at + event.length + most)
      slack += most;
  }
  return slack;
}

bool Truth::meet(const Claim& claim, const Happening& happening) const {
  const double slack = 5 + clock_slack(happening.begin, happening.end);
  return claim.begin <= happening.end + slack && happening.begin <= claim.end + slack;
}

bool Truth::tells_of(const Claim& claim, const Happening& fault) const {
  if (!meet(claim, fault)) return false;
  if (claim.subject == fault.subject && claim.number == fault.number) return true;
  const std::vector<size_t> cables = cables_of(claim.subject, claim.number);
  return std::ranges::any_of(cables, [&](size_t cable) {
    if (!is_at(fault, cable)) return false;
    if (claim.is_doubt || claim.is_away || claim.is_a_count) return true;
    return claim.subject == Subject::host && fault.is_state && is_last_rail(cable, fault.begin, fault.end);
  });
}

// Work in a downtime is down only for a job, or in an answer that says it is such work.
bool Truth::is_down(const Claim& claim, const Job* job) const {
  const auto was_down = [&](size_t cable) {
    return std::ranges::any_of(devices_.links[cable].inactive, [&](const auto& time) {
      return meet({.begin = time[0], .end = time[1] + kTwoRounds}, {.begin = claim.end, .end = claim.end}) &&
             (job != nullptr || claim.is_in_downtime ||
              !is_planned({0, claim.subject, claim.number, time[0], time[1]}, claim.said));
    });
  };
  return std::ranges::any_of(cables_of(claim.subject, claim.number), was_down);
}

// A sweep shows a repair as a part of the open fault, and lives.cpp sees to it that it is no other.
bool Truth::is_excused(const Happening& happening, const Claim& claim) const {
  return (is_work(happening, claim.said) && !joins_an_outage(claim)) ||
         (claim.said == kNever && claim.subject == Subject::cable && repairs_a_fault(happening));
}

bool Truth::is_true(const Claim& claim, const Job* job) const {
  const std::vector<size_t> cables = cables_of(claim.subject, claim.number);
  const auto is_others = [&](size_t cable) {
    return !history_.layout.is_uplink(cable) && !uses(*job, cable, claim.begin);
  };
  if (job != nullptr && std::ranges::all_of(cables, is_others)) return false;
  if (claim.is_away && claim.subject != Subject::switch_ && is_down(claim, job)) return true;
  return std::ranges::any_of(devices_.happenings, [&](const Happening& happening) {
    if (job == nullptr && is_excused(happening, claim)) return false;
    // A boot may take a link down a few times. If a cable flaps then too, nobody can say which were its own.
    if (claim.subject == Subject::cable && happening.subject == Subject::cable &&
        claim.number == happening.number && claim.begin > happening.begin &&
        claim.begin < happening.end + kBoot && is_masked(happening, job))
      return true;
    if (!meet(claim, happening) || (!happening.is_fault && job == nullptr)) return false;
    if (claim.is_a_count) return is_at(happening, claim.number);
    if (claim.subject == happening.subject) return claim.number == happening.number;
    return claim.subject == Subject::host && happening.subject == Subject::cable &&
           std::ranges::count(cables, happening.number) > 0 &&
           (is_last_rail(happening.number, claim.begin, claim.end) || is_masked(happening, job));
  });
}

// The time that lies between the same two readings of an end as `time`.
std::array<double, 2> Truth::readings_around(size_t cable, double time) const {
  std::array around{time, time};
  for (const DevicePort& port : devices_.links[cable].ports) {
    const auto next = std::ranges::lower_bound(port.readings, time);
    around[0] = std::min(around[0], next == port.readings.begin() ? 0 : *std::prev(next));
    around[1] = std::max(around[1], next == port.readings.end() ? kNever : *next);
  }
  return around;
}

bool Truth::was_erased(size_t cable, double time) const {
  return std::ranges::any_of(devices_.links[cable].ports, [&](const DevicePort& port) {
    const auto reading = std::ranges::lower_bound(port.readings, time);
    const auto reset =
        std::ranges::lower_bound(port.resets, reading == port.readings.begin() ? 0 : *std::prev(reading));
    return reset != port.resets.end() && (reading == port.readings.end() || *reset < *reading);
  });
}

bool Truth::looks_like(const Happening& fault, const Happening& restart, const Job* job) const {
  const size_t cable = fault.number;
  if (restart.subject == Subject::cable || !is_at(restart, cable)) return false;
  if (fault.is_state) {
    const double end = job != nullptr ? std::min(fault.end, job->end) : fault.end;
    if (fault.begin > restart.begin - kTwoRounds && end < restart.end + (5 * kMinute)) return true;
    const bool restarts_meanwhile =
        restart.end > fault.begin - kTwoRounds && restart.begin < fault.end + kTwoRounds;
    return restart.subject == Subject::host && restarts_meanwhile &&
           is_last_rail(cable, fault.begin - kTwoRounds, fault.begin + kTwoRounds);
  }
  const auto [before, after] = readings_around(cable, fault.begin);
  const bool is_flap = fault.end > fault.begin;
  if (is_flap) return after > restart.begin - kMinute && before < restart.end + kBoot;
  return after > restart.begin && before < restart.end;
}

bool Truth::is_masked_deadlock(const Happening& fault) const {
  const std::vector<size_t> cables = cables_of(fault.subject, fault.number);
  const auto is_uplink = [&](size_t cable) { return history_.layout.is_uplink(cable); };
  const std::array round = readings_around(*std::ranges::find_if(cables, is_uplink), fault.begin);
  const auto is_near = [&](double time) {
    return time > std::min(round[0], fault.begin - kTwoRounds) && time < round[1] + kMinute;
  };
  const auto went_down = [&](const Link& link) {
    return std::ranges::any_of(link.inactive,
                               [&](const auto& time) { return is_near(time[0]) || is_near(time[1]); });
  };
  size_t counting = 0;
  for (const size_t cable : cables) {
    const bool is_stuck =
        devices_.links[cable].ports[0].ever[kDiscards] + 3000 >= devices_.maximum_of(kDiscards);
    if (is_uplink(cable) && !was_inactive(cable, fault.begin, fault.begin) && !is_stuck &&
        !was_erased(cable, fault.begin))
      ++counting;
  }
  return counting < 2 || std::ranges::any_of(devices_.reroutes, is_near) ||
         std::ranges::any_of(devices_.links, went_down);
}

bool Truth::is_masked(const Happening& fault, const Job* job) const {
  if (history_.events[fault.event].kind == Event::Kind::deadlock) return is_masked_deadlock(fault);
  if (job == nullptr && (may_be_work(fault) || may_be_of_the_old_cable(fault))) return true;
  if (fault.subject == Subject::cable) {
    return (!fault.is_state && was_erased(fault.number, fault.begin)) ||
           std::ranges::any_of(devices_.happenings,
                               [&](const Happening& other) { return looks_like(fault, other, job); });
  }
  // A restart shows only at a link that worked, and whose other end kept its count of the link-down.
  size_t telling = 0;
  const std::vector<size_t> cables =
      fault.cable ? std::vector{*fault.cable} : cables_of(fault.subject, fault.number);
  for (const size_t cable : cables) {
    const auto [before, after] = readings_around(cable, fault.begin);
    const size_t far = history_.layout.cables[cable].ends[0].machine == fault.number ? 1 : 0;
    const auto is_between = [since = before, until = after](double time) {
      return time > since && time < until;
    };
    if (!was_inactive(cable, before - kMinute, fault.begin - 0.001) &&
        std::ranges::none_of(devices_.links[cable].ports.at(far).resets, is_between))
      ++telling;
  }
  return fault.subject == Subject::host ? telling == 0 : 2 * telling <= cables.size();
}

}  // namespace weeks
