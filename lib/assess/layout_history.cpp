#include "assess/layout_history.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "assess/wiring.hpp"

namespace pmad {
namespace {

// A node's ports stop and start answering within this time of its links.
constexpr Millis kSettlingTime = 2min;

// A round in which links or the plan changed.
struct Epoch {
  WallTime since;
  std::vector<PortRef> ports;
  bool has_new_plan = false;
};

std::map<WallTime, Epoch> epochs_in(const Timeline& timeline, Period period) {
  std::map<WallTime, Epoch> epochs{{period.since, {period.since - 1ms, {}, true}}};
  for (const auto& [port, past] : timeline.ports) {
    for (const auto& [when, status] : held_in(past.links, period)) {
      if (when.until > period.since)
        epochs.try_emplace(when.until, Epoch{when.since}).first->second.ports.push_back(port);
    }
  }
  for (const WallTime time : timeline.plan_changes) {
    if (time > period.since && time <= period.until)
      epochs.try_emplace(time, Epoch{time - 1ms}).first->second.has_new_plan = true;
  }
  return epochs;
}

bool touches(const Subject& subject, const std::set<PortRef>& ports) {
  return std::ranges::any_of(ends_of(subject), [&](const PortRef& end) { return ports.contains(end); });
}

bool goes_on_as(const Found& earlier, const Found& now) {
  if (earlier.finding.kind != now.finding.kind || earlier.finding.severity != now.finding.severity)
    return false;
  if (!now.subject.outage) return key_of(earlier.subject) == key_of(now.subject);
  const auto key = [](const NodePtr& node) { return PortRef{node}; };
  const auto& nodes = earlier.subject.outage->nodes;
  return std::ranges::find_first_of(nodes, now.subject.outage->nodes, {}, key, key) != nodes.end();
}

class LayoutWalk {
 public:
  // Without `only`, it looks at every round in which something changed.
  LayoutWalk(Timeline& timeline, OutageRule& outages, const PortNames& name_of, Period window,
             const std::set<PortRef>* only)
      : timeline_(timeline), outages_(outages), name_of_(name_of), window_(window), only_(only) {}

  std::vector<LayoutFault> run(Period period) {
    const std::map<WallTime, Epoch> epochs = epochs_in(timeline_, period);
    for (auto entry = epochs.begin(); entry != epochs.end(); ++entry) {
      const auto& [time, epoch] = *entry;
      update_suspects(epoch, time);
      const auto next = std::next(entry);
      const bool ends_window =
          epoch.since < window_.until && (next == epochs.end() || next->second.since >= window_.until);
      const auto is_followed = [&](const PortRef& port) { return only_ == nullptr || only_->contains(port); };
      if (ends_window || epoch.has_new_plan || std::ranges::any_of(epoch.ports, is_followed))
        look_at(epoch, time, ends_window);
    }
    for (LayoutFault& fault : open_) {
      fault.finding.lasts = true;
      close(std::move(fault), timeline_.last_round());
    }
    return std::move(closed_);
  }

 private:
  bool is_suspect(const PortRef& port, const SeenLink& link) const {
    const ExpectedCable* planned = plan_->cable_at(port);
    if (link.is_live()) return planned != nullptr && planned->other_than(port) != link.peer;
    return link.peer || planned != nullptr || outages_.peer_in_baseline(port) != nullptr;
  }

  void update_suspects(const Epoch& epoch, WallTime time) {
    const auto update = [&](const PortRef& port, const SeenLink& link) {
      if (is_suspect(port, link)) {
        suspects_.insert(port);
      } else {
        suspects_.erase(port);
      }
    };
    for (const PortRef& port : epoch.ports) update(port, timeline_.link_at(port, time));
    if (!epoch.has_new_plan) return;
    plan_ = timeline_.plan_at(time);
    suspects_.clear();
    for (const auto& [port, past] : timeline_.ports) update(port, past.link_at(time));
    for (const ExpectedCable& cable : plan_->cables()) {
      for (const PortRef& end : cable.ends) update(end, timeline_.link_at(end, time));
    }
  }

  void look_at(const Epoch& epoch, WallTime time, bool ends_window) {
    const Moment at{timeline_, time, *plan_, suspects_};
    std::vector<Found> found = outages_.find(at);
    std::ranges::move(compare_with_plan(at, name_of_), std::back_inserter(found));
    std::vector<LayoutFault> earlier = std::exchange(open_, {});
    for (Found& now : found) {
      if (only_ != nullptr && !touches(now.subject, *only_)) continue;
      const auto same =
          std::ranges::find_if(earlier, [&](const LayoutFault& fault) { return goes_on_as(fault, now); });
      now.finding.period = same != earlier.end() ? same->finding.period : Period{epoch.since, time};
      LayoutFault& fault = open_.emplace_back(same != earlier.end() ? std::move(*same) : LayoutFault{now});
      if (same != earlier.end()) {
        std::swap(*same, earlier.back());
        earlier.pop_back();
      }
      if (now.subject.outage) note_lost_ends(fault, *now.subject.outage, at, epoch.since);
      if (ends_window || (epoch.since < window_.until && now.finding.count >= fault.finding.count))
        static_cast<Found&>(fault) = std::move(now);
    }
    // A fault that ended only because the plan changed was a mistake in the plan, and is dropped.
    const std::set<PortRef> changed =
        epoch.has_new_plan ? std::set(epoch.ports.begin(), epoch.ports.end()) : std::set<PortRef>();
    for (LayoutFault& fault : earlier) {
      if (!epoch.has_new_plan || touches(fault.subject, changed)) close(std::move(fault), time);
    }
  }

  static void note_lost_ends(LayoutFault& fault, const Outage& outage, const Moment& at, WallTime since) {
    for (auto& [port, end] : fault.lost) {
      if (std::exchange(end.lasts, false)) end.when.until = at.time;
    }
    for (const auto& link : outage.links) {
      for (const PortRef& port : link) {
        if (at[port].is_live()) continue;
        auto end = fault.lost.find(port);
        if (end == fault.lost.end())
          end = fault.lost.emplace(port, LayoutFault::LostEnd{link[0], {since, at.time}});
        end->second.lasts = true;
      }
    }
  }

  void close(LayoutFault fault, WallTime time) {
    fault.finding.period = {fault.period().since, time};
    for (auto& [port, end] : fault.lost) {
      if (end.lasts) end = {end.first_end, {end.when.since, time}, fault.finding.lasts};
    }
    closed_.push_back(std::move(fault));
  }

  Timeline& timeline_;
  OutageRule& outages_;
  const PortNames& name_of_;
  const Period window_;
  const std::set<PortRef>* only_;
  ExpectationsPtr plan_;
  std::set<PortRef> suspects_;
  std::vector<LayoutFault> open_;
  std::vector<LayoutFault> closed_;
};

struct LostBy {
  const LayoutFault* fault = nullptr;
  Outage* outage = nullptr;
  const LayoutFault::LostEnd* end = nullptr;
};
using LostEnds = std::multimap<PortRef, LostBy>;

// Whether the outage caused the finding. It did not if the finding began earlier or lasts longer, or is of
// errors that no restart explains.
bool is_effect(const Finding& finding, const LostBy& lost) {
  const LayoutFault::LostEnd& end = *lost.end;
  if (finding.is_fault() && lost.outage->is_silent) return false;
  if (!finding.period) return end.lasts;
  if (!finding.row().is_state && (finding.severity > Severity::warning || lost.fault->is_everyday))
    return false;
  const Millis margin = finding.is_fault() ? 0ms : kSettlingTime;
  return finding.period->since >= end.when.since - margin &&
         (end.lasts || finding.period->until <= end.when.until + (finding.lasts ? 0ms : margin));
}

// Returns whether an outage has taken the finding as one of its effects.
bool give_to_outage(const Found& found, const LostEnds& lost) {
  if (!found.subject.is_cable()) return false;
  for (const PortRef& port : ends_of(found.subject)) {
    for (auto [entry, last] = lost.equal_range(port); entry != last; ++entry) {
      const auto [fault, outage, end] = entry->second;
      if (!is_effect(found.finding, entry->second)) continue;
      Finding& effect = outage->effects[end->first_end].emplace_back(found.finding);
      if (found.subject.near != end->first_end) effect.side = opposite(effect.side);
      return true;
    }
  }
  return false;
}

}  // namespace

// It walks twice: through the window to find the ports, and through all of time for those ports alone.
std::vector<LayoutFault> layout_history(Timeline& timeline, Period window, std::set<PortRef> also,
                                        const PortNames& name_of) {
  OutageRule outages(timeline);
  const Period all{timeline.first_round(), timeline.last_round()};
  const Period asked{std::max(window.since, all.since), window.until};
  std::vector<LayoutFault> faults = LayoutWalk(timeline, outages, name_of, window, nullptr).run(asked);
  if (asked == all) return faults;
  for (const LayoutFault& fault : faults) {
    for (const PortRef& end : ends_of(fault.subject)) also.insert(end);
  }
  return also.empty() ? faults : LayoutWalk(timeline, outages, name_of, window, &also).run(all);
}

void add_layout_faults(std::vector<Found>& found, const std::vector<LayoutFault>& faults, Period window) {
  LostEnds lost;
  std::vector<std::shared_ptr<Outage>> outages;
  for (const LayoutFault& fault : faults) {
    const Period when = fault.period();
    const bool is_in_window = overlap(when, window) && !fault.is_everyday;
    if (is_in_window) found.push_back(static_cast<const Found&>(fault));
    if (!fault.subject.outage || !overlap({when.since - kSettlingTime, when.until + kSettlingTime}, window))
      continue;
    const auto& outage = outages.emplace_back(std::make_shared<Outage>(*fault.subject.outage));
    if (is_in_window) found.back().subject.outage = outage;
    for (const auto& [port, end] : fault.lost) {
      lost.emplace(port, LostBy{&fault, outage.get(), &end});
      if (is_in_window && overlap(end.when, window)) found.back().subject.ports.push_back(port);
    }
  }
  std::erase_if(found, [&](const Found& one) { return give_to_outage(one, lost); });
}

}  // namespace pmad
