#include "assess/cable_details.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "judge/measures.hpp"
#include "model/watched_time.hpp"

namespace pmad {
namespace {

// Counts are known from one reading to the next.
std::vector<Period> times_counted(const PortTimeline& past, const std::optional<PortRef>& peer, Period window,
                                  WallTime last_round) {
  std::vector<Period> times;
  const auto& links = past.links;
  for (auto change = links.begin(); change != links.end(); ++change) {
    if (!change->value.is_read || change->value.peer != peer) continue;
    const bool was_read = change != links.begin() && (change - 1)->value.is_read;
    const Period time{
        std::max(was_read ? change->when.since : change->when.until, window.since),
        std::min(change + 1 == links.end() ? last_round : (change + 1)->when.since, window.until)};
    if (time.since < time.until) times.push_back(time);
  }
  return joined(std::move(times));
}

void add_without_gaps(Period time, const std::vector<Period>& gaps, std::vector<Period>& times) {
  for (const Period& gap : gaps) {
    if (!overlap(gap, time)) continue;
    if (time.since < gap.since) times.push_back({time.since, gap.since});
    time.since = gap.until;
  }
  if (time.since < time.until) times.push_back(time);
}

std::vector<CounterFacts> rises_on_cable(const EndFacts& counts, const PortTimeline& past,
                                         const std::optional<PortRef>& peer, Period window) {
  std::vector<CounterFacts> counters;
  for (const CounterFacts& counter : counts.counters) {
    if (measure_named(counter.name).measure_class == MeasureClass::evidence) continue;
    CounterFacts own{counter.name};
    std::ranges::copy_if(rises_overlapping(counter.rises, window), std::back_inserter(own.rises),
                         [&](const Rise& rise) { return past.link_read_at(rise.last).peer == peer; });
    if (!own.rises.empty()) counters.push_back(std::move(own));
  }
  return counters;
}

void add_serial(std::vector<std::string>& serials, const std::string& serial) {
  if (!serial.empty() && std::ranges::count(serials, serial) == 0) serials.push_back(serial);
}

// A cable that was read only because it was faulty has its serial numbers in the fault, so copy them.
void add_serials_of_faults(CableDetails& cable, const Faults& faults, Period window) {
  const auto [first, last] = faults.equal_range(key_of({.near = cable.near, .far = cable.far}));
  for (auto entry = first; entry != last; ++entry) {
    const Fault& fault = entry->second;
    const Life& life = fault.life;
    if (!overlap({life.since, life.closed ? life.closed->time : WallTime::max()}, window)) continue;
    const size_t near = fault.subject.near == cable.near ? 0 : 1;
    add_serial(cable.ends[0].serials, life.modules.at(near).serial);
    add_serial(cable.ends[1].serials, life.modules.at(1 - near).serial);
  }
}

}  // namespace

void add_cable_details(Report& report, const Timeline& timeline, const std::vector<Cable>& cables,
                       const PortCounts& counts) {
  const Period window = report.window;
  // The counts since a baseline are complete, however old it is, so there are no gaps.
  const std::vector<Period> gaps = timeline.baseline ? std::vector<Period>() : timeline.gaps_in(window);
  const auto add_end = [&](EndDetails& end, const PortRef& port, const std::optional<PortRef>& peer) {
    const PortTimeline& past = timeline.past_of(port);
    for (const Period& time : times_counted(past, peer, window, timeline.last_round()))
      add_without_gaps(time, gaps, end.counted);
    if (const auto own = counts.find(port); own != counts.end())
      end.counters = rises_on_cable(own->second, past, peer, window);
    for (const auto& [when, module] : held_in(past.modules, window)) {
      if (past.link_read_at(when.until).peer == peer) add_serial(end.serials, module.serial);
    }
  };
  for (const Cable& cable : cables) {
    CableDetails& details =
        report.cables.emplace_back(CableDetails{timeline.port_at(cable.near, window.until)});
    if (cable.far) details.far = timeline.port_at(*cable.far, window.until);
    add_serials_of_faults(details, timeline.faults, window);
    add_end(details.ends[0], cable.near, cable.far);
    if (cable.far) add_end(details.ends[1], *cable.far, cable.near);
  }
}

void add_fabric_of_faults(Report& report, Timeline& timeline) {
  report.snapshot = std::make_shared<FabricSnapshot>(timeline.snapshot_at(timeline.last_round()));
  std::vector<Cable> cables;
  std::vector<PortRef> ends;
  for (const Subject& subject : report.subjects) {
    if (!subject.is_cable() || subject.has_ended()) continue;
    cables.push_back(Cable::between(timeline, subject.near, subject.far));
    std::ranges::move(ends_of(subject), std::back_inserter(ends));
  }
  report.name_of.add(PortNames(report.snapshot->ports));
  if (!cables.empty()) add_cable_details(report, timeline, cables, timeline.counts(report.window, ends));
}

}  // namespace pmad
