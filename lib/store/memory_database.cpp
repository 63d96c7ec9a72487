#include "store/memory_database.hpp"

#include <algorithm>

#include "json/fields.hpp"
#include "store/memory_json.hpp"

namespace pmad {
namespace {

// Version 2 has the same tables, and kinds of event that a reader of version 1 would take for damage.
constexpr int kMemoryVersion = 2;
constexpr std::string_view kConditionKind = "condition";
// Differences of times between these fit 64 bits.
constexpr Duration kEarliestStored = -24h * 365;
constexpr Duration kLatestStored = 24h * 365 * 130;
constexpr Duration kLatestOrigin = 24h * 365 * 120;

// `tie` numbers the events of a series that end at the same time.
constexpr std::string_view kMemorySchema = R"(
  CREATE TABLE ports (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, origin_ns INTEGER NOT NULL, state TEXT NOT NULL);
  CREATE TABLE events (
    port INTEGER NOT NULL, kind TEXT NOT NULL, counter TEXT NOT NULL, last_ns INTEGER NOT NULL,
    tie INTEGER NOT NULL, first_ns INTEGER NOT NULL, count INTEGER NOT NULL, unwatched INTEGER NOT NULL,
    detail TEXT NOT NULL, PRIMARY KEY (port, kind, counter, last_ns, tie)) WITHOUT ROWID;)";

auto naming_damage(const auto& work) {
  try {
    return work();
  } catch (const SqliteError& error) {
    // SQLITE_ERROR means that a table or a column is missing.
    if (error.means_damage() || error.code == SQLITE_ERROR) throw DamagedMemory(error.what());
    throw;
  }
}

Duration stored_time(const Statement& row, int column) {
  const Duration time(row.integer(column));
  if (time < kEarliestStored || time > kLatestStored) fail("a time is out of range");
  return time;
}

// From the columns first_ns, last_ns, count, unwatched and detail.
Occurrence occurrence_in(const Statement& row, Duration origin) {
  return {Time{stored_time(row, 0) - origin}, Time{stored_time(row, 1) - origin},
          static_cast<uint64_t>(row.integer(2)), row.integer(3) != 0, row.text(4)};
}

// A condition is stored as an event from `state_since` to `since`, whose count says if it has the first.
// Conditions never change, so only the newest are written and the oldest deleted.
void save_conditions(const Database& database, const StoredPort& port) {
  const auto stored = [&](Time time) { return (time.time_since_epoch() + port.origin).count(); };
  constexpr std::string_view kRows = "FROM events WHERE port = ?1 AND kind = ?2 AND counter = ''";
  Statement newest = database.prepare(fmt::format("SELECT max(last_ns) {}", kRows));
  newest.with(port.id, kConditionKind).next();
  const int64_t written_until = newest.is_null(0) ? INT64_MIN : newest.integer(0);
  newest.next();

  Statement replace = database.prepare("REPLACE INTO events VALUES (?, ?, '', ?, ?, ?, ?, 0, ?)");
  std::pair<Time, int64_t> key{kLongAgo, 0};
  for (const Condition& condition : port.history.conditions) {
    if (stored(condition.since) < written_until) continue;
    key = {condition.since, condition.since == key.first ? key.second + 1 : 0};
    replace.run(port.id, kConditionKind, stored(condition.since), key.second,
                stored(condition.state_since.value_or(condition.since)), condition.state_since.has_value(),
                format_condition(condition));
  }
  database
      .prepare(fmt::format("DELETE {0} AND (last_ns, tie) <= "
                           "(SELECT last_ns, tie {0} ORDER BY last_ns DESC, tie DESC LIMIT 1 OFFSET ?3)",
                           kRows))
      .run(port.id, kConditionKind, port.history.conditions.size());
}

void add_stored_row(History& history, const std::string& kind, std::string counter, Occurrence row) {
  if (row.first > row.last) fail("an event ends before it begins");
  if (kind == kConditionKind) {
    if (history.conditions.size() == kMaxSeriesLength || !counter.empty()) fail("too many conditions");
    Condition condition = parse_condition(row.detail);
    condition.since = row.last;
    if (row.count != 0) condition.state_since = row.first;
    return history.add_condition(std::move(condition));
  }
  const auto* known = std::ranges::find(kEventKinds, kind, &EventKindInfo::name);
  if (known == kEventKinds.end()) fail("an event is of no known kind");
  Series& series = history.series[{static_cast<EventKind>(known - kEventKinds.begin()), std::move(counter)}];
  if (series.size() == kMaxSeriesLength) fail("too many events");
  series.push_back(std::move(row));
}

}  // namespace

StoredPort StoredPort::make(int64_t id, PortLabel label, std::string boot_id, Instant now) {
  const Millis wall =
      std::clamp(now.wall.time_since_epoch(), Millis{}, std::chrono::floor<Millis>(kLatestOrigin));
  return {id, std::move(label), std::move(boot_id), wall - now.time.time_since_epoch()};
}

void StoredPort::carry_into(const std::string& new_boot_id, Instant now) {
  history.interrupted = true;
  if (boot_id == new_boot_id) return;
  boot_id = new_boot_id;
  // The wall clock may have gone back, and is often wrong early in a boot.
  const Duration new_origin =
      std::max(make(id, {}, {}, now).origin, origin + (history.last_time() + 1ms - now.time));
  history.carry_into_new_boot(std::exchange(origin, new_origin) - new_origin);
}

MemoryDatabase::MemoryDatabase(const std::string& file)
    : database_(file, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE) {
  naming_damage([&] {
    database_.execute("PRAGMA busy_timeout = 500");
    const int64_t version = database_.integer_of("PRAGMA user_version");
    if (version > kMemoryVersion) fail("it is from a later release of pmad");
    database_.execute(
        "PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL; PRAGMA cache_size = 16;"
        "PRAGMA temp_store = MEMORY");
    data_version_ = database_.integer_of("PRAGMA data_version");
    if (version == kMemoryVersion) return;
    database_.in_transaction([&] {
      database_.execute(
          fmt::format("{} PRAGMA user_version = {}", version == 0 ? kMemorySchema : "", kMemoryVersion));
    });
  });
}

bool MemoryDatabase::is_as_left() const {
  int has_moved = 0;
  sqlite3_file_control(database_.handle(), "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
  return has_moved == 0 && database_.integer_of("PRAGMA data_version") == data_version_;
}

std::vector<StoredPort> MemoryDatabase::load() {
  return naming_damage([&] {
    std::vector<StoredPort> ports;
    Statement events = database_.prepare(
        "SELECT first_ns, last_ns, count, unwatched, detail, kind, counter FROM events WHERE port = ?"
        " ORDER BY kind, counter, last_ns, tie");
    for (Statement row = database_.prepare("SELECT id, origin_ns, state FROM ports"); row.next();) {
      try {
        StoredPort& port = ports.emplace_back(parse_port_state(row.text(2)));
        port.id = row.integer(0);
        port.origin = stored_time(row, 1);
        for (events.with(port.id); events.next();)
          add_stored_row(port.history, events.text(5), events.text(6), occurrence_in(events, port.origin));
      } catch (const SqliteError&) {
        throw;
      } catch (const std::runtime_error& error) {
        throw DamagedMemory(error.what());
      }
    }
    return ports;
  });
}

void MemoryDatabase::save(std::span<const PortChanges> changes, std::span<const int64_t> kept) {
  naming_damage([&] {
    database_.in_transaction([&] {
      const std::string gone = fmt::format("FROM ports WHERE id NOT IN ({})", fmt::join(kept, ","));
      database_.execute(fmt::format("DELETE FROM events WHERE port IN (SELECT id {0}); DELETE {0}", gone));
      for (const PortChanges& port : changes) save_port(port);
    });
  });
  sqlite3_db_release_memory(database_.handle());
}

void MemoryDatabase::save_port(const PortChanges& changes) {
  const StoredPort& port = changes.port;
  if (changes.is_whole) database_.prepare("DELETE FROM events WHERE port = ?").run(port.id);
  database_.prepare("REPLACE INTO ports VALUES (?, ?, ?, ?)")
      .run(port.id, port.label.name(), port.origin.count(), format_port_state(port));
  for (const auto& [topic, series] : port.history.series)
    save_series(port, kind_info(topic.kind).name, topic.counter, series);
  if (!port.history.conditions.empty()) save_conditions(database_, port);
}

// Writes only the rows that differ.
void MemoryDatabase::save_series(const StoredPort& port, std::string_view kind, const std::string& counter,
                                 const Series& series) {
  const auto stored = [&](Time time) { return (time.time_since_epoch() + port.origin).count(); };
  std::map<std::pair<Time, int64_t>, Occurrence> old_rows;
  Statement rows = database_.prepare(
      "SELECT first_ns, last_ns, count, unwatched, detail, tie FROM events"
      " WHERE port = ? AND kind = ? AND counter = ?");
  for (rows.with(port.id, kind, counter); rows.next();) {
    Occurrence row = occurrence_in(rows, port.origin);
    const std::pair key(row.last, rows.integer(5));
    old_rows.emplace_hint(old_rows.end(), key, std::move(row));
  }

  Statement replace = database_.prepare("REPLACE INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)");
  std::pair<Time, int64_t> key{kLongAgo, 0};
  for (const Occurrence& row : series) {
    key = {row.last, row.last == key.first ? key.second + 1 : 0};
    if (const auto old = old_rows.extract(key); !old.empty() && old.mapped() == row) continue;
    replace.run(port.id, kind, counter, stored(row.last), key.second, stored(row.first), row.count,
                row.unwatched, row.detail);
  }
  Statement remove = database_.prepare(
      "DELETE FROM events WHERE port = ? AND kind = ? AND counter = ? AND last_ns = ? AND tie = ?");
  for (const auto& [old, row] : old_rows) remove.run(port.id, kind, counter, stored(old.first), old.second);
}

}  // namespace pmad
