#include "record/record_schema.hpp"

#include "json/fields.hpp"
#include "os/fd.hpp"
#include "os/files.hpp"
#include "record/record_upgrade.hpp"

namespace pmad {
namespace {

constexpr int64_t kRecordApplicationId = 0x706d6672;  // "pmfr"

// The file's user_version.
constexpr size_t kRecordVersion = 5;

struct RecordTable {
  std::string_view name;
  std::string_view columns;
  size_t version = 2;  // from which on it is there with these columns
};

constexpr auto kRecordTables = std::to_array<RecordTable>({
    {"watched", "(since INTEGER PRIMARY KEY, until INTEGER NOT NULL, longest_gap INTEGER NOT NULL)"},
    {"nodes", R"((guid INTEGER, after INTEGER, seen INTEGER, is_switch INTEGER, name TEXT, description TEXT,
      vendor_id INTEGER, device_id INTEGER, PRIMARY KEY(guid, seen)) WITHOUT ROWID)"},
    {"ports", R"((id INTEGER PRIMARY KEY, node INTEGER NOT NULL, number INTEGER NOT NULL, guid INTEGER,
      forgotten INTEGER))"},
    {"links", R"((port INTEGER, after INTEGER, seen INTEGER, state INTEGER, peer INTEGER, rate TEXT,
      enabled_lanes INTEGER, expected TEXT, lid INTEGER, is_read INTEGER, saturated INTEGER, is_reached INTEGER,
      unexplored INTEGER, counts_link_downs INTEGER, is_fec_saturated INTEGER,
      PRIMARY KEY(port, seen)) WITHOUT ROWID)"},
    {"planned", R"((since INTEGER, until INTEGER, is_whole_plan INTEGER,
      node_a INTEGER, name_a TEXT, is_switch_a INTEGER, port_a INTEGER,
      node_b INTEGER, name_b TEXT, is_switch_b INTEGER, port_b INTEGER, UNIQUE(node_a, port_a, name_a, since)))"},
    {"restarts", "(port INTEGER, after INTEGER, seen INTEGER, PRIMARY KEY(port, seen)) WITHOUT ROWID"},
    {"counters", "(id INTEGER PRIMARY KEY, name TEXT NOT NULL)"},
    {"counts", R"((hour INTEGER, port INTEGER, counter INTEGER, seen INTEGER, span INTEGER, count INTEGER,
      PRIMARY KEY(hour, port, counter, seen)) WITHOUT ROWID)"},
    {"congestion",
     "(port INTEGER, since INTEGER, until INTEGER, share REAL, PRIMARY KEY(until, port)) WITHOUT ROWID"},
    {"subnet", "(after INTEGER, seen INTEGER PRIMARY KEY, manager INTEGER, lmc INTEGER)"},
    {"routes", R"((until INTEGER, switch INTEGER, block INTEGER, since INTEGER, ports BLOB,
      PRIMARY KEY(until, switch, block)) WITHOUT ROWID)"},
    {"reroutes", "(after INTEGER, seen INTEGER PRIMARY KEY, lids BLOB)"},
    {"modules",
     "(port INTEGER, after INTEGER, seen INTEGER, serial TEXT, PRIMARY KEY(port, seen)) WITHOUT ROWID"},
    {"measurements",
     R"((port INTEGER, seen INTEGER, measure TEXT, value REAL, low_alarm REAL, high_alarm REAL,
      reference REAL, lane INTEGER, errors INTEGER, span INTEGER, is_undated INTEGER,
      PRIMARY KEY(port, seen, measure)) WITHOUT ROWID)"},
    {"readings", "(port INTEGER PRIMARY KEY, reading TEXT NOT NULL)"},
    {"to_forget", "(port INTEGER PRIMARY KEY)"},
    {"progress", "(merged_until INTEGER NOT NULL, reading_began INTEGER NOT NULL)"},
    {"faults",
     R"((id INTEGER PRIMARY KEY, node TEXT, kind TEXT, since INTEGER, closed INTEGER, closed_by TEXT,
      comment TEXT, facts TEXT))",
     3},
    {"coverage", R"((subnet TEXT, links INTEGER, cables_in_doubt INTEGER, ports_unread INTEGER,
      ports_unexplored INTEGER, why_not_discovered TEXT, last_fault INTEGER))",
     3},
    // An operator's times are not the recorder's, so a correction of its clock leaves them alone.
    {"comments", R"((id TEXT PRIMARY KEY, kind TEXT, subject TEXT, author TEXT, text TEXT, written INTEGER,
      starts INTEGER, ends INTEGER, changed_by TEXT, changed INTEGER, is_deleted INTEGER, about TEXT)
      WITHOUT ROWID)",
     3},
    {"subnet_findings", "(after INTEGER, seen INTEGER PRIMARY KEY, findings TEXT)", 4},
    {"listed_hosts",
     "(port INTEGER PRIMARY KEY, entry TEXT NOT NULL, host TEXT, device TEXT, host_clock INTEGER, seen "
     "INTEGER)",
     5},
    {"host_findings", R"((until INTEGER, port INTEGER, since INTEGER, finding TEXT, seen INTEGER,
      PRIMARY KEY(until, port, since, finding)) WITHOUT ROWID)",
     5},
});

void upgrade_record(Database& database, size_t version, UpgradeInto into) {
  if (version == 1) upgrade_record_1(database, into);
  for (const RecordTable& table : kRecordTables) {
    if (table.version > std::max<size_t>(version, 2))
      database.execute(fmt::format("CREATE TABLE {}.{}{}", into == UpgradeInto::memory ? "temp" : "main",
                                   table.name, table.columns));
  }
}

void make_tables(Database& database) {
  for (const RecordTable& table : kRecordTables)
    database.execute(fmt::format("CREATE TABLE {}{}", table.name, table.columns));
  database.execute(
      "CREATE INDEX long_counts ON counts(port) WHERE span > 86400000;"
      "CREATE INDEX routes_by_start ON routes(since);"
      "INSERT INTO progress VALUES(0, 0)");
}

// 0 for an empty file.
size_t version_of_record(const Database& database, const std::string& file) {
  if (database.integer_of("SELECT count(*) FROM sqlite_master") == 0) return 0;
  if (database.integer_of("PRAGMA application_id") != kRecordApplicationId)
    fail("{} is a database, but no record of a fabric", file);
  const auto version = static_cast<size_t>(database.integer_of("PRAGMA user_version"));
  if (version > kRecordVersion) fail("{} is from a newer pmactl: its format is {}", file, version);
  return version;
}

std::string file_uri(const std::string& file) {
  std::string uri = "file:";
  for (const char byte : file) uri += fmt::format("%{:02x}", static_cast<uint8_t>(byte));
  return uri;
}

}  // namespace

std::string_view columns_of(std::string_view table) {
  return std::ranges::find(kRecordTables, table, &RecordTable::name)->columns;
}

std::vector<std::pair<std::string_view, std::string>> time_columns(const Database& database) {
  std::vector<std::pair<std::string_view, std::string>> columns;
  auto row = database.prepare(
      "SELECT name FROM pragma_table_info(?) "
      "WHERE name IN ('since', 'until', 'after', 'seen', 'forgotten', 'reading_began')");
  for (const RecordTable& table : kRecordTables) {
    for (row.with(table.name); row.next();) columns.emplace_back(table.name, row.text(0));
  }
  return columns;
}

std::vector<Period> watched_in(const Database& database) {
  std::vector<Period> watched;
  for (auto row = database.prepare("SELECT since, until FROM watched ORDER BY since"); row.next();)
    watched.push_back(period_in(row, 0));
  return watched;
}

WallTime reading_began(const Database& database) {
  return WallTime(Millis(database.integer_of("SELECT reading_began FROM progress")));
}

Database open_record_to_read(const std::string& file) {
  if (eaccess(file.c_str(), R_OK) != 0) {
    fail("cannot read the record {}: {}{}", file, error_text(),
         errno == ENOENT ? "; pmad-sweep.service or `pmactl sweep --record` makes one" : "");
  }
  // A recorder always leaves its log. A file without one is a copy, perhaps where SQLite cannot make a log.
  const bool is_copy = !is_there(fs::canonical(file).string() + "-wal");
  Database database(file_uri(fs::canonical(file)) + (is_copy ? "?immutable=1" : ""),
                    SQLITE_OPEN_READONLY | SQLITE_OPEN_URI);
  sqlite3_busy_timeout(database.handle(), kBusyTimeoutMs);
  // All of an answer comes from one state of the file.
  database.execute("PRAGMA temp_store=MEMORY; BEGIN");
  const size_t version = version_of_record(database, file);
  if (version == 0) fail("{} holds no round yet", file);
  upgrade_record(database, version, UpgradeInto::memory);
  return database;
}

Database open_record_to_write(const std::string& file, Upgrade upgrade) {
  checked(eaccess(file.c_str(), W_OK), "cannot write the record " + file);
  Database database(fs::absolute(file), SQLITE_OPEN_READWRITE);
  sqlite3_busy_timeout(database.handle(), kBusyTimeoutMs);
  const size_t version = version_of_record(database, file);
  // Readers who may not write to the folder need the log's files to be there.
  int keep = 1;
  sqlite3_file_control(database.handle(), "main", SQLITE_FCNTL_PERSIST_WAL, &keep);
  database.execute(
      "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA journal_size_limit=4194304;"
      "PRAGMA secure_delete=OFF");
  if (version == kRecordVersion || upgrade == Upgrade::no) return database;
  database.in_transaction([&] {
    version == 0 ? make_tables(database) : upgrade_record(database, version, UpgradeInto::file);
    database.execute(fmt::format("PRAGMA application_id={}; PRAGMA user_version={}", kRecordApplicationId,
                                 kRecordVersion));
  });
  return database;
}

std::string record_problem(const std::string& file, const SqliteError& error) {
  if (error.means_damage())
    return fmt::format("{} is damaged, or is no record ({}); move it away to begin a new one", file,
                       error.what());
  if (error.code == SQLITE_FULL)
    return fmt::format("no room for {}: the disk is full, or --record-size is too small", file);
  return fmt::format("cannot use the record {}: {}", file, error.what());
}

std::optional<LinkRate> decode_rate(const std::string& text) {
  return text.empty() ? std::nullopt : LinkRate::parse("(" + text + ")");
}

std::string encode_expected(const std::vector<ExpectedRate>& rates) {
  Json list = Json::array();
  for (const auto& [source, gbps, rate, links] : rates)
    list.push_back(
        Json::array({ExpectedRate::kSourceNames[raw(source)], gbps, rate ? rate->name() : "", links}));
  return rates.empty() ? "" : to_text(list);
}

std::vector<ExpectedRate> decode_expected(const std::string& text) {
  std::vector<ExpectedRate> rates;
  if (text.empty()) return rates;
  try {
    for (const Json& entry : Json::parse(text)) {
      rates.push_back({read_name<ExpectedRate::Source>(entry.at(0), ExpectedRate::kSourceNames),
                       entry.at(1).get<double>(), decode_rate(entry.at(2).get<std::string>()),
                       entry.size() > 3 ? read_count(entry[3]) : 1});
    }
  } catch (const std::exception&) {
    throw SqliteError(SQLITE_CORRUPT, "an expected rate cannot be read");
  }
  return rates;
}

}  // namespace pmad
