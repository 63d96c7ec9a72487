#include "weeks/devices.hpp"

#include <algorithm>

#include "weeks/event_player.hpp"

namespace weeks {
namespace {

constexpr double kIdleWordsPerSecond = 40;
constexpr double kBusyWordsPerSecond = 1e9;

// What a port has counted in up to a year before the week. A switch has seen its hosts reboot.
void add_past(Link& link, bool is_uplink, Dice& dice) {
  link.words = dice.between(1e14, 5e15);
  for (size_t end = 0; end < 2; ++end) {
    const bool is_adapter = end == 0 && !is_uplink;
    DevicePort& port = link.ports.at(end);
    port.words_at_zero = link.words * dice.between(0, 0.9);
    port.counts[kDowns] = dice.below(is_adapter || is_uplink ? 3 : 60);
    if (dice.chance(0.3)) port.counts[kSymbols] = dice.below(300);
    if (dice.chance(0.2)) port.counts[kReceiveErrors] = dice.below(100);
    if (!is_adapter) port.counts[kDiscards] = port.counts[kInactiveDiscards] = dice.below(3000);
  }
}

}  // namespace

Devices::Devices(const History& history) : layout(history.layout), links(layout.cables.size()) {
  Dice dice(history.seed);
  for (size_t cable = 0; cable < links.size(); ++cable) {
    if (layout.machines[layout.cables[cable].ends[0].machine].is_new) {
      take_down(cable, {});
    } else {
      add_past(links[cable], layout.is_uplink(cable), dice);
    }
  }
  for (size_t event = 0; event < history.events.size(); ++event) EventPlayer(*this, history, event).play();
  for (const Job& job : history.jobs) {
    const auto add_jobs = [this, &job](int count) {
      for (const size_t host : job.hosts) {
        for (const size_t cable : layout.machines[host].cables) {
          add_traffic(cable);
          links[cable].jobs += count;
        }
      }
    };
    job_changes_.emplace(job.start, [=] { add_jobs(1); });
    job_changes_.emplace(job.end, [=] { add_jobs(-1); });
  }
}

double Devices::next_change() const { return changes_.empty() ? kNever : changes_.begin()->first; }

void Devices::advance_to(double time) {
  while (true) {
    const bool is_job = !job_changes_.empty() && job_changes_.begin()->first < next_change();
    auto& queue = is_job ? job_changes_ : changes_;
    if (queue.empty() || queue.begin()->first > time) break;
    const auto change = queue.extract(queue.begin());
    now_ = change.key();
    if (!is_job) last_change_ = now_;
    change.mapped()();
  }
  now_ = time;
}

void Devices::add_traffic(size_t cable) {
  Link& link = links[cable];
  const double rate = link.jobs > 0 || layout.is_uplink(cable) ? kBusyWordsPerSecond : kIdleWordsPerSecond;
  if (is_up(cable)) link.words += rate * std::max(0.0, now_ - std::max(link.words_until, link.active_from));
  link.words_until = now_;
}

uint64_t Devices::words_of(size_t cable, size_t end) {
  add_traffic(cable);
  return static_cast<uint64_t>(links[cable].words - links[cable].ports.at(end).words_at_zero);
}

double Devices::bytes_of(size_t cable) {
  add_traffic(cable);
  return 4 * links[cable].words;
}

uint64_t Devices::maximum_of(Count count) const {
  if (count == kAgedDiscards || count == kInactiveDiscards) return UINT16_MAX;
  if (!layout.has_narrow_counters) return UINT64_MAX;
  return count == kDowns ? UINT8_MAX : UINT16_MAX;
}

Counts Devices::read(size_t cable, size_t end) {
  DevicePort& port = links[cable].ports.at(end);
  port.readings.push_back(now_);
  return port.counts;
}

void Devices::count(size_t cable, size_t end, const Counts& counts) {
  DevicePort& port = links[cable].ports.at(end);
  for (size_t which = 0; which < kCounts; ++which) {
    port.counts[which] = std::min(port.counts[which] + counts[which], maximum_of(static_cast<Count>(which)));
    port.ever[which] += counts[which];
  }
}

void Devices::take_down(size_t cable, const Drop& drop) {
  add_traffic(cable);
  Link& link = links[cable];
  if (link.causes_down++ > 0) return;
  if (!link.inactive.empty()) link.inactive.back()[1] = std::min(link.inactive.back()[1], now_);
  link.inactive.push_back({now_, kNever});
  for (size_t end = 0; end < 2; ++end) {
    Counts counts = drop.errors.at(end);
    counts[kDowns] = drop.counted_at.at(end) ? 1 : 0;
    count(cable, end, counts);
    link.ports.at(end).last_down = drop.reason;
  }
}

void Devices::bring_up(size_t cable, double until_active) {
  add_traffic(cable);
  Link& link = links[cable];
  if (--link.causes_down > 0) return;
  link.inactive.back()[1] = link.active_from = now_ + until_active;
  schedule(link.active_from, [] {});
}

void Devices::reset(size_t cable, size_t end, bool with_traffic) {
  add_traffic(cable);
  DevicePort& port = links[cable].ports.at(end);
  port.counts = {};
  if (with_traffic) port.words_at_zero = links[cable].words;
  port.resets.push_back(now_);
}

}  // namespace weeks
