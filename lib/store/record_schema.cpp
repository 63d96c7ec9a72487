#include "store/record_schema.hpp"

#include "json/fields.hpp"
#include "os/files.hpp"

namespace pmad {
namespace {

constexpr int64_t kRecordApplicationId = 0x706d6672;  // "pmfr"

// Entry n takes a file from version n to n + 1. The version is the file's user_version.
constexpr auto kRecordVersions = std::to_array<std::string_view>({R"(
CREATE TABLE watched(since INTEGER PRIMARY KEY, until INTEGER NOT NULL, longest_gap INTEGER NOT NULL);
CREATE TABLE nodes(guid INTEGER, after INTEGER, seen INTEGER, is_switch INTEGER, name TEXT,
                   PRIMARY KEY(guid, seen)) WITHOUT ROWID;
CREATE TABLE ports(id INTEGER PRIMARY KEY, node INTEGER NOT NULL, number INTEGER NOT NULL);
CREATE TABLE links(port INTEGER, after INTEGER, seen INTEGER, state INTEGER, peer INTEGER, rate TEXT,
                   enabled_lanes INTEGER, expected TEXT, lid INTEGER, is_read INTEGER, saturated INTEGER,
                   PRIMARY KEY(port, seen)) WITHOUT ROWID;
CREATE TABLE restarts(port INTEGER, after INTEGER, seen INTEGER, PRIMARY KEY(port, seen)) WITHOUT ROWID;
CREATE TABLE counters(id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE counts(hour INTEGER, port INTEGER, counter INTEGER, seen INTEGER, span INTEGER, count INTEGER,
                    PRIMARY KEY(hour, port, counter, seen)) WITHOUT ROWID;
CREATE INDEX long_counts ON counts(port) WHERE span > 86400000;
CREATE TABLE congestion(port INTEGER, since INTEGER, until INTEGER, share REAL,
                        PRIMARY KEY(until, port)) WITHOUT ROWID;
CREATE TABLE subnet(after INTEGER, seen INTEGER PRIMARY KEY, manager INTEGER, lmc INTEGER);
CREATE TABLE routes(until INTEGER, switch INTEGER, block INTEGER, since INTEGER, ports BLOB,
                    PRIMARY KEY(until, switch, block)) WITHOUT ROWID;
CREATE INDEX routes_by_start ON routes(since);
CREATE TABLE reroutes(after INTEGER, seen INTEGER PRIMARY KEY, lids BLOB);
CREATE TABLE readings(port INTEGER PRIMARY KEY, reading TEXT NOT NULL);
CREATE TABLE to_forget(port INTEGER PRIMARY KEY);
CREATE TABLE progress(merged_until INTEGER NOT NULL, reading_began INTEGER NOT NULL);
INSERT INTO progress VALUES(0, 0);
CREATE TABLE modules(node INTEGER, number INTEGER, after INTEGER, seen INTEGER, serial TEXT, raw_ber REAL,
                     fault TEXT, measure TEXT, value REAL, bound REAL, lane INTEGER, span INTEGER,
                     is_undated INTEGER, PRIMARY KEY(node, number, seen)) WITHOUT ROWID;
)"});

// 0 for an empty file.
size_t version_of_record(const Database& database, const std::string& file) {
  if (database.integer_of("SELECT count(*) FROM sqlite_master") == 0) return 0;
  if (database.integer_of("PRAGMA application_id") != kRecordApplicationId)
    fail("{} is a database, but no record of a fabric", file);
  const auto version = static_cast<size_t>(database.integer_of("PRAGMA user_version"));
  if (version > kRecordVersions.size()) fail("{} is from a newer pmactl: its format is {}", file, version);
  return version;
}

std::string file_uri(const std::string& file) {
  std::string uri = "file:";
  for (const char byte : file) uri += fmt::format("%{:02x}", static_cast<uint8_t>(byte));
  return uri;
}

}  // namespace

Database open_record_to_read(const std::string& file) {
  if (eaccess(file.c_str(), R_OK) != 0) {
    fail("cannot read the record {}: {}{}", file, error_text(),
         errno == ENOENT ? "; pmad-sweep.service or `pmactl sweep --record` makes one" : "");
  }
  // A recorder always leaves its log. A file without one is a copy, perhaps where SQLite cannot make a log.
  const bool is_copy = !is_there(fs::canonical(file).string() + "-wal");
  Database database(file_uri(fs::canonical(file)) + (is_copy ? "?immutable=1" : ""),
                    SQLITE_OPEN_READONLY | SQLITE_OPEN_URI);
  // All of an answer comes from one state of the file.
  database.execute("PRAGMA busy_timeout=5000; BEGIN");
  if (version_of_record(database, file) == 0) fail("{} holds no round yet", file);
  return database;
}

Database open_record_to_write(const std::string& file) {
  Database database(fs::absolute(file), SQLITE_OPEN_READWRITE);
  database.execute("PRAGMA busy_timeout=5000");
  const size_t version = version_of_record(database, file);
  // Readers who may not write to the folder need the log's files to be there.
  int keep = 1;
  sqlite3_file_control(database.handle(), "main", SQLITE_FCNTL_PERSIST_WAL, &keep);
  database.execute(
      "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA journal_size_limit=4194304; PRAGMA "
      "secure_delete=OFF");
  for (size_t step = version; step < kRecordVersions.size(); ++step) {
    database.in_transaction([&] {
      database.execute(fmt::format("{} PRAGMA application_id={}; PRAGMA user_version={}",
                                   kRecordVersions[step], kRecordApplicationId, step + 1));
    });
  }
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
  for (const auto& [source, gbps, rate] : rates)
    list.push_back(Json::array({ExpectedRate::kSourceNames[raw(source)], gbps, rate ? rate->name() : ""}));
  return rates.empty() ? "" : to_text(list);
}

std::vector<ExpectedRate> decode_expected(const std::string& text) {
  std::vector<ExpectedRate> rates;
  if (text.empty()) return rates;
  try {
    for (const Json& entry : Json::parse(text)) {
      rates.push_back({read_name<ExpectedRate::Source>(entry.at(0), ExpectedRate::kSourceNames),
                       entry.at(1).get<double>(), decode_rate(entry.at(2).get<std::string>())});
    }
  } catch (const std::exception&) {
    throw SqliteError(SQLITE_CORRUPT, "an expected rate cannot be read");
  }
  return rates;
}

}  // namespace pmad
