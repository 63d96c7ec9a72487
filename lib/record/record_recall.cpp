// The part of the record's writer that reads: where the last recorder left off.
#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "assess/cable_rules.hpp"
#include "model/watched_time.hpp"
#include "record/record_comments.hpp"
#include "record/record_reader.hpp"
#include "record/record_writer.hpp"

namespace pmad {
namespace {

Time monotonic(WallTime time, Instant now) {
  return now.time - std::clamp<Millis>(now.wall - time, 0ms, 24h * 3650);
}

PortCounting recalled(const SavedReading& saved, WallTime reading_began, Instant now) {
  PortCounting counted = saved.counted;
  if (counted.phy)
    counted.phy = std::make_shared<PhyReading>(counted.phy->dated(monotonic(saved.phy_read_at, now)));
  if (!counted.reading) return counted;
  if (saved.is_current) counted.read_at = std::max(counted.read_at, reading_began);
  auto reading = std::make_shared<PortReading>(*counted.reading);
  reading->read_at = monotonic(counted.read_at, now);
  if (!saved.waiting_is_current) reading->present.reset(kXmitWait);
  counted.reading = reading;
  return counted;
}

}  // namespace

void RecordWriter::load() {
  RecordReader reader(database_);
  ports_.clear();
  counter_ids_.clear();
  for (const auto& [port, id] : reader.port_ids) ports_[port] = {id};
  for (auto row = database_.prepare("SELECT port, reading FROM readings"); row.next();)
    ports_[reader.port_with_id(row.integer(0))].reading = SavedReading::decode(row.text(1));
  for (const auto& [id, name] : reader.counter_names) counter_ids_[name] = id;
  routes_ = reader.watched.empty() ? Routes() : reader.routes_at(reader.last_round());
  plan_ = reader.plan_at(reader.watched.empty() ? WallTime() : reader.last_round());
}

bool RecordWriter::is_of(const Ports& ports) const {
  if (!ports_.empty() && !ports.empty() && ports_.begin()->first.node->is_listed() != are_listed(ports))
    return false;
  size_t cabled = 0;
  size_t shared = 0;
  for (const Port& port : ports) {
    if (!port.discovered || !port.peer) continue;
    ++cabled;
    shared += ports_.count(port.self);
  }
  return shared * 10 >= std::min(cabled, ports_.size());
}

void RecordWriter::recall(LiveTimeline& timeline, Instant now, Millis window) const {
  RecordReader reader(database_);
  if (reader.watched.empty()) {
    // The timeline in memory is complete only for the last `window`, so only that is stored as watched.
    const WallTime start = timeline.watched.empty() ? WallTime() : timeline.last_round() - window;
    std::erase_if(timeline.watched, [&](Period stretch) { return stretch.until < start; });
    for (Period& stretch : timeline.watched) stretch.since = std::max(stretch.since, start);
    timeline.stored_until = {};
    timeline.unstored_corrections.clear();
    return;
  }
  LiveTimeline memory;
  memory.stored_until = reader.last_round();
  // A gap may be a leap of the clock, and close when that is corrected.
  const WallTime start = time_of_age(reader.watched, window + kLongGap);
  const WallTime began = reading_began(database_);
  for (const auto& [port, known] : ports_) {
    if (known.reading) memory.counting[port] = recalled(*known.reading, began, now);
  }
  for (auto& [port, facts] : reader.counts({start - kLookBack, reader.last_round()}, {})) {
    for (CounterFacts& counter : facts.counters) {
      std::erase_if(counter.rises, [&, forgotten = reader.ports[port].forgotten](const Rise& rise) {
        return rise.last <= forgotten;
      });
      memory.counting[port].counts.find_or_add(counter.name).rises = std::move(counter.rises);
    }
  }
  auto last = std::make_shared<FabricSnapshot>(reader.snapshot_at(reader.last_round()));
  for (Port& port : last->ports) {
    if (const auto& reading = memory.counting[port.self].reading) port.counters = *reading;
    port.counters.present &= kErrorsAndWait;
  }
  last->routes = routes_;
  memory.latest = last;
  memory.of_hosts = reader.host_findings({start - kLookBack, reader.last_round()});
  memory.rerouted = reader.reroutes({start - kLookBack, reader.last_round()});
  std::vector<WallTime>& changes = reader.plan_changes;
  if (const auto next = std::ranges::upper_bound(changes, start); next != changes.begin())
    changes.erase(changes.begin(), std::prev(next));
  for (const WallTime time : changes) memory.plans.push_back(reader.plan_at(time));
  static_cast<TimelineFacts&>(memory) = std::move(static_cast<TimelineFacts&>(reader));
  timeline = std::move(memory);
}

// A new file gets the comments of the one that it follows.
void RecordWriter::read_comments(LiveTimeline& timeline) const {
  if (timeline.stored_until != WallTime()) timeline.comments = pmad::read_comments(database_);
}

std::vector<PortRef> RecordWriter::ports_to_forget() const {
  std::vector<PortRef> ports;
  for (auto row = database_.prepare("SELECT node, number FROM to_forget JOIN ports ON id = port");
       row.next();)
    ports.push_back({std::make_shared<Node>(Node{static_cast<Guid>(row.integer(0))}),
                     static_cast<uint8_t>(row.integer(1))});
  return ports;
}

}  // namespace pmad
