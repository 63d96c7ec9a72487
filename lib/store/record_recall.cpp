// The part of the record's writer that reads: where the last recorder left off.
#include "store/record_writer.hpp"

namespace pmad {
namespace {

PortHistory recalled_history(const SavedReading& saved, WallTime reading_began, Instant now) {
  PortHistory history = saved.history;
  if (!history.reading) return history;
  if (saved.is_current) history.read_at = std::max(history.read_at, reading_began);
  history.reading->read_at = now.time - std::clamp<Millis>(now.wall - history.read_at, 0ms, 24h * 3650);
  if (!saved.waiting_is_current) history.reading->present.reset(kXmitWait);
  return history;
}

}  // namespace

void RecordWriter::load() {
  RecordReader reader(database_);
  latest_ = Latest();
  latest_.modules = ModuleWriter(reader.ports);
  for (const auto& [key, id] : reader.port_ids) {
    StoredPort& port = latest_.ports[key] = {id};
    if (const auto& changes = reader.ports.at(key).changes; !changes.empty())
      port.status = changes.back().value;
  }
  for (auto row = database_.prepare("SELECT port, reading FROM readings"); row.next();)
    latest_.ports[reader.key_of(row.integer(0))].reading = SavedReading::decode(row.text(1));
  for (const auto& [guid, node] : reader.nodes) {
    if (!node.names.empty()) latest_.names[guid] = node.names.back().value;
  }
  for (const auto& [id, name] : reader.counter_names) latest_.counter_ids[name] = id;
  if (!reader.subnet.empty()) latest_.subnet = reader.subnet.back().value;
  if (!reader.watched.empty()) latest_.routes = reader.routes_at(reader.watched.back().until);
}

bool RecordWriter::is_of(const Ports& ports) const {
  size_t cabled = 0;
  size_t shared = 0;
  for (const FabricPort& port : ports) {
    if (!port.discovered || !port.peer) continue;
    ++cabled;
    shared += latest_.ports.count(port.key());
  }
  return shared * 10 >= std::min(cabled, latest_.ports.size());
}

std::optional<SweepMemory> RecordWriter::recall(Instant now, WallTime since) const {
  RecordReader reader(database_);
  if (reader.watched.empty()) return std::nullopt;
  const WallTime last = reader.watched.back().until;
  const WallTime reading_began{Millis(database_.integer_of("SELECT reading_began FROM progress"))};
  SweepMemory memory{reader.ports_at(last), {.began = reader.watched.front().since}, latest_.routes};

  for (const auto& [key, port] : latest_.ports) {
    if (!port.reading) continue;
    PortHistory& history = memory.history.ports[key] = recalled_history(*port.reading, reading_began, now);
    history.counts.restarts = reader.ports.at(key).restarts;
  }
  for (auto& [key, counters] : reader.counts({since, last}, {})) {
    for (CounterFacts& counter : counters)
      memory.history.ports[key].counts.find_or_add(counter.name).rises = std::move(counter.rises);
  }
  const auto complete = [&](CableEnd& end) {
    if (const auto& saved = latest_.ports.at(end.key()).reading) end.guid = saved->port_guid;
  };
  for (FabricPort& port : memory.ports) {
    complete(port.self);
    if (port.peer) complete(*port.peer);
    const PortHistory* history = memory.history.find(port.key());
    if (history == nullptr || !history->reading) continue;
    port.counters = *history->reading;
    port.counters.present &= kErrorsAndWait;
  }
  return memory;
}

std::vector<PortKey> RecordWriter::ports_to_forget() const {
  std::vector<PortKey> ports;
  for (auto row = database_.prepare("SELECT node, number FROM to_forget JOIN ports ON id = port");
       row.next();)
    ports.emplace_back(static_cast<Guid>(row.integer(0)), static_cast<uint8_t>(row.integer(1)));
  return ports;
}

}  // namespace pmad
