#include "store/record_writer.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "base/fail.hpp"

namespace pmad {
namespace {

Fd lock_record(const std::string& file) {
  Fd lock(checked(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644), "cannot write the record " + file));
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno == EWOULDBLOCK) fail("another sweep is recording in {}", file);
    fail("cannot lock the record {}: {}", file, error_text());
  }
  return lock;
}

// Adds the LIDs that go by another port now. A LID that came or went was not rerouted.
void note_rerouted(const RouteBlock& before, const RouteBlock& after, size_t number,
                   std::set<uint16_t>& lids) {
  for (size_t entry = 0; entry < kLidsPerBlock; ++entry) {
    if (before[entry] != after[entry] && before[entry] != kNoRoute && after[entry] != kNoRoute)
      lids.insert(static_cast<uint16_t>((number * kLidsPerBlock) + entry));
  }
}

}  // namespace

RecordWriter::RecordWriter(const std::string& file, RecordLimits limits)
    : lock_(lock_record(file)), database_(open_record_to_write(file)), limits_(limits) {
  database_.execute(
      fmt::format("PRAGMA max_page_count={}",
                  limits.bytes / static_cast<uint64_t>(database_.integer_of("PRAGMA page_size"))));
  load();
}

std::optional<WallTime> RecordWriter::last_round() const {
  Statement row = database_.prepare("SELECT until FROM watched ORDER BY since DESC LIMIT 1");
  return row.next() ? std::optional(time_in(row, 0)) : std::nullopt;
}

void RecordWriter::write(const RecordedRound& round) {
  if (is_stale_) load();
  // Rounds stay in order when the clock is set back.
  const WallTime before = last_round().value_or(round.time - 1ms);
  const Period when{before, std::max(round.time, before + 1ms)};
  is_stale_ = true;
  database_.in_transaction([&] {
    // This comes first: a transaction that begins by reading cannot wait for another writer.
    write_watch(round, when);
    write_links(round, when);
    write_readings(round);
    latest_.modules.write(database_, round.ports, when);
    write_news(round, when);
    write_routes(round.routes, when);
    for (const PortKey& port : round.forgotten)
      database_.prepare("DELETE FROM to_forget WHERE port = ?").run(stored_port(port).id);
  });
  is_stale_ = false;
}

RecordWriter::StoredPort& RecordWriter::stored_port(PortKey key) {
  const auto [entry, is_new] = latest_.ports.try_emplace(key);
  if (is_new) {
    database_.prepare("INSERT INTO ports(node, number) VALUES(?, ?)").run(raw(key.first), key.second);
    entry->second.id = sqlite3_last_insert_rowid(database_.handle());
  }
  return entry->second;
}

void RecordWriter::write_watch(const RecordedRound& round, Period when) {
  database_.prepare("UPDATE watched SET until = ?2, longest_gap = ?3 WHERE until = ?1 AND ?2 - ?1 <= ?3")
      .run(stored(when.since), stored(when.until), round.longest_gap.count());
  if (sqlite3_changes(database_.handle()) == 0)
    database_.prepare("INSERT INTO watched VALUES(?1, ?1, ?2)")
        .run(stored(when.until), round.longest_gap.count());

  // A round that could not ask says nothing about the manager.
  RecordedSubnet subnet{round.manager, round.routes.lmc};
  if (!subnet.manager && latest_.subnet) subnet.manager = latest_.subnet->manager;
  if (std::exchange(latest_.subnet, subnet) == subnet) return;
  const auto manager = subnet.manager ? std::optional(stored_port(*subnet.manager).id) : std::nullopt;
  database_.prepare("INSERT INTO subnet VALUES(?, ?, ?, ?)")
      .run(stored(when.since), stored(when.until), manager, subnet.lmc);
}

void RecordWriter::write_links(const RecordedRound& round, Period when) {
  Statement add_link = database_.prepare("INSERT INTO links VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  const auto note = [&](StoredPort& port, const RecordedLink& status) {
    if (port.status == status) return;
    port.status = status;
    std::optional<int64_t> peer;
    if (status.peer) peer = stored_port(*status.peer).id;
    add_link.run(port.id, stored(when.since), stored(when.until), raw(status.state), peer,
                 status.rate ? status.rate->name() : "", status.enabled_lanes,
                 encode_expected(status.expected), raw(status.lid), status.is_read,
                 status.saturated.to_ullong());
  };
  const auto note_name = [&](const Node& node) {
    const auto [name, is_new] = latest_.names.try_emplace(node.guid, node.name);
    if (!is_new && name->second == node.name) return;
    name->second = node.name;
    database_.prepare("INSERT OR REPLACE INTO nodes VALUES(?, ?, ?, ?, ?)")
        .run(raw(node.guid), stored(when.since), stored(when.until), node.is_switch, node.name);
  };
  const std::vector<RecordedLink> statuses = link_statuses(round.ports, round.history);
  for (size_t index = 0; index < statuses.size(); ++index) {
    const FabricPort& port = round.ports[index];
    note(stored_port(port.key()), statuses[index]);
    note_name(*port.self.node);
    // A far end that only a cabling plan knows is in no round.
    if (port.peer && port.is_down() && !latest_.names.contains(port.peer->node->guid))
      note_name(*port.peer->node);
  }
  auto present = round.ports.begin();
  for (auto& [key, port] : latest_.ports) {
    while (present != round.ports.end() && present->key() < key) ++present;
    if (port.status && (present == round.ports.end() || present->key() != key)) note(port, RecordedLink{});
  }
}

void RecordWriter::write_readings(const RecordedRound& round) {
  Statement save = database_.prepare("INSERT OR REPLACE INTO readings VALUES(?, ?)");
  WallTime began = round.time;
  for (const FabricPort& port : round.ports) {
    const PortHistory* history = round.history.find(port.key());
    if (history == nullptr) continue;
    if (port.error.empty()) began = std::min(began, history->read_at);
    StoredPort& known = stored_port(port.key());
    if (known.reading && !known.reading->is_outdated_by(*history, port, round.is_last)) continue;
    save.run(known.id, known.reading.emplace(SavedReading::of(*history, port, round.is_last)).encode());
  }
  database_.prepare("UPDATE progress SET reading_began = ?").run(stored(began));
}

void RecordWriter::write_news(const RecordedRound& round, Period when) {
  Statement add_count = database_.prepare(
      "INSERT INTO counts VALUES(?, ?, ?, ?, ?, ?) ON CONFLICT(hour, port, counter, seen) DO UPDATE SET "
      "count = count + excluded.count");
  for (const auto& [port, counter, rise] : round.news.counts) {
    auto id = latest_.counter_ids.find(counter);
    if (id == latest_.counter_ids.end()) {
      database_.prepare("INSERT INTO counters(name) VALUES(?)").run(counter);
      id = latest_.counter_ids.emplace(counter, sqlite3_last_insert_rowid(database_.handle())).first;
    }
    add_count.run(hour_of(rise.last), stored_port(port).id, id->second, stored(rise.last),
                  (rise.last - rise.first).count(), rise.count);
  }
  Statement add_restart = database_.prepare("INSERT OR IGNORE INTO restarts VALUES(?, ?, ?)");
  for (const auto& [port, restart] : round.news.restarts) {
    // A port that is new was not there in the round before.
    const WallTime after = restart.since == round.history.began ? when.since : restart.since;
    add_restart.run(stored_port(port).id, stored(after), stored(when.until));
  }
  Statement go_on = database_.prepare(
      "UPDATE congestion SET until = ?3, share = max(share, ?4) WHERE port = ?1 AND until = ?2");
  Statement begin = database_.prepare("INSERT INTO congestion VALUES(?, ?, ?, ?)");
  for (const auto& [port, share] : round.congested) {
    go_on.run(stored_port(port).id, stored(when.since), stored(when.until), share);
    if (sqlite3_changes(database_.handle()) == 0)
      begin.run(stored_port(port).id, stored(when.since), stored(when.until), share);
  }
}

void RecordWriter::write_routes(const Routes& routes, Period when) {
  Statement end =
      database_.prepare("UPDATE routes SET until = ? WHERE until = ? AND switch = ? AND block = ?");
  Statement add = database_.prepare("INSERT INTO routes VALUES(?, ?, ?, ?, ?)");
  std::set<uint16_t> rerouted;
  bool has_changed = false;
  for (const auto& [guid, table] : routes.tables) {
    ForwardingTable& known = latest_.routes.tables[guid];
    for (size_t number = 0; number < table.blocks.size(); ++number) {
      const RouteBlock* now = table.block(number);
      const RouteBlock* before = known.block(number);
      if (now == nullptr || (before != nullptr && *before == *now)) continue;
      if (before != nullptr) {
        note_rerouted(*before, *now, number, rerouted);
        end.run(stored(when.until), kStillHolds, raw(guid), number);
      }
      add.run(kStillHolds, raw(guid), number, stored(when.until), std::span<const uint8_t>(*now));
      known.set(number, *now);
      has_changed = true;
    }
  }
  if (!has_changed) return;
  std::vector<uint8_t> lids;
  for (const uint16_t lid : rerouted)
    lids.insert(lids.end(), {static_cast<uint8_t>(lid >> 8), static_cast<uint8_t>(lid)});
  database_.prepare("INSERT INTO reroutes VALUES(?, ?, ?)")
      .run(stored(when.since), stored(when.until), std::span<const uint8_t>(lids));
}

void ask_to_forget(const std::string& file, const std::vector<PortKey>& ports) {
  checked(eaccess(file.c_str(), W_OK), "cannot write the record " + file);
  Database database = open_record_to_write(file);
  database.in_transaction([&] {
    Statement add = database.prepare(
        "INSERT OR IGNORE INTO to_forget SELECT id FROM ports WHERE node = ? AND number = ?");
    for (const auto& [node, number] : ports) add.run(raw(node), number);
  });
}

}  // namespace pmad
