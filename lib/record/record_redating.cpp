#include "record/record_redating.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "model/watched_time.hpp"
#include "record/record_readings.hpp"

namespace pmad {
namespace {

// The SQL function redated(time, after, by).
void redated_in_sql(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
  const auto argument = [&](int index) { return Millis(sqlite3_value_int64(values[index])); };
  sqlite3_result_int64(context, stored(Redating{WallTime(argument(1)), argument(2)}(WallTime(argument(0)))));
}

// Times are first written negated, so that none collides with the key of a row that has yet to move.
void redate_tables(Database& database, const Redating& redating) {
  sqlite3_create_function(database.handle(), "redated", 3, SQLITE_UTF8, nullptr, redated_in_sql, nullptr,
                          nullptr);
  const auto update = [&](const std::string& sql) {
    database.prepare(sql).run(stored(redating.after), redating.by.count());
  };
  update(R"(UPDATE counts SET hour = redated(seen, ?1, ?2) / 3600000, seen = -redated(seen, ?1, ?2),
    span = redated(seen, ?1, ?2) - redated(seen - span, ?1, ?2) WHERE hour >= ?1 / 3600000 AND seen > ?1)");
  database.prepare("UPDATE counts SET seen = -seen WHERE hour >= ? AND seen < 0")
      .run(hour_of(redating.after));
  for (const auto& [table, column] : time_columns(database)) {
    if (table == "counts") continue;
    update(fmt::format("UPDATE {0} SET {1} = -redated({1}, ?1, ?2) WHERE {1} > ?1", table, column));
    database.execute(fmt::format("UPDATE {0} SET {1} = -{1} WHERE {1} < 0", table, column));
  }
  database.prepare("UPDATE progress SET merged_until = min(merged_until, ?)")
      .run(stored(std::chrono::floor<std::chrono::days>(redating.after)));
}

void redate_readings(const Database& database, const Redating& redating) {
  std::map<int64_t, SavedReading> readings;
  for (auto row = database.prepare("SELECT port, reading FROM readings"); row.next();)
    readings[row.integer(0)] = SavedReading::decode(row.text(1));
  Statement save = database.prepare("UPDATE readings SET reading = ? WHERE port = ?");
  for (auto& [port, saved] : readings) {
    saved.counted.redate(redating);
    saved.phy_read_at = redating(saved.phy_read_at);
    save.run(saved.encode(), port);
  }
}

void unwatch_in_record(const Database& database, Period doubted) {
  auto row = database.prepare(
      "SELECT since, until, longest_gap FROM watched WHERE until > ? AND since < ? AND until > since");
  std::vector<std::pair<Period, int64_t>> stretches;
  for (row.with(stored(doubted.since), stored(doubted.until)); row.next();)
    stretches.emplace_back(period_in(row, 0), row.integer(2));
  Statement replace = database.prepare("REPLACE INTO watched VALUES(?, ?, ?)");
  for (const auto& [stretch, longest_gap] : stretches) {
    std::vector parts{stretch};
    unwatch(parts, doubted);
    for (const Period& part : parts) replace.run(stored(part.since), stored(part.until), longest_gap);
  }
}

}  // namespace

void correct_record(Database& database, const ClockCorrection& correction) {
  if (correction.redating.by != 0ms) {
    redate_tables(database, correction.redating);
    redate_readings(database, correction.redating);
  }
  if (correction.doubted) unwatch_in_record(database, *correction.doubted);
}

}  // namespace pmad
