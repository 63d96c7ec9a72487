// The fabric's record as an SQLite file. pmad-files(5) describes the tables.
#pragma once

#include "model/timeline.hpp"
#include "store/sqlite.hpp"

namespace pmad {

// pmad-sweep.service records in this folder, and each instance of pmad-sweep@.service in a folder below it.
inline constexpr std::string_view kRecordFolder = "/var/lib/pmad-sweep";
inline constexpr std::string_view kRecordName = "fabric.db";
// The `until` of a block of a forwarding table, or of a host's finding, that still holds.
inline constexpr int64_t kStillHolds = INT64_MAX;
// How long a program waits for another's lock on the file.
inline constexpr int kBusyTimeoutMs = 5000;

// Times are stored in milliseconds since 1970.
inline int64_t stored(WallTime time) { return time.time_since_epoch().count(); }
inline int64_t hour_of(WallTime time) { return time.time_since_epoch() / 1h; }
// A damaged value cannot make a sum overflow.
inline Millis millis_in(const Statement& row, int column) {
  return Millis(std::clamp<int64_t>(row.integer(column), 0, int64_t{1} << 48));
}
inline WallTime time_in(const Statement& row, int column) { return WallTime(millis_in(row, column)); }
inline Period period_in(const Statement& row, int column) {
  return {time_in(row, column), time_in(row, column + 1)};
}

// The part of CREATE TABLE that follows the name.
std::string_view columns_of(std::string_view table);
// Each column that holds a time, after the name of its table.
std::vector<std::pair<std::string_view, std::string>> time_columns(const Database& database);

std::vector<Period> watched_in(const Database& database);
// When the last round began to read counters.
WallTime reading_began(const Database& database);

enum class Upgrade : uint8_t { no, yes };

// These throw unless the file is a record that this version can read. The writer's makes the tables in an
// empty file.
Database open_record_to_read(const std::string& file);
Database open_record_to_write(const std::string& file, Upgrade upgrade);

// Says what is wrong with the file, and what to do about it.
std::string record_problem(const std::string& file, const SqliteError& error);

std::string encode_expected(const std::vector<ExpectedRate>& rates);
std::vector<ExpectedRate> decode_expected(const std::string& text);
// From text such as "4X HDR".
std::optional<LinkRate> decode_rate(const std::string& text);

}  // namespace pmad
