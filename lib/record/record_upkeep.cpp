#include "record/record_upkeep.hpp"

#include "assess/cable_rules.hpp"
#include "judge/judge.hpp"
#include "judge/measures.hpp"
#include "model/watched_time.hpp"

namespace pmad {
namespace {

using CounterOfPort = std::pair<int64_t, int64_t>;

// Link-downs and evidence are never merged, because their meaning depends on what other ports counted in the
// same round.
bool may_merge(const CounterFacts& counter, Period period, const Thresholds& thresholds) {
  const LinkFacts link{.window = period, .near = {.counters = {counter}}};
  return counter.name != kCounters[kLinkDowns].name &&
         measure_named(counter.name).measure_class != MeasureClass::evidence &&
         std::ranges::none_of(judge_link(link, thresholds), &Finding::is_fault);
}

// The day holds the counts that were seen from `start` on.
void merge_day(Database& database, WallTime start, const Thresholds& thresholds) {
  const WallTime end = start + 24h;
  const Period around{start - kLookBack, end + kLookBack};
  std::map<CounterOfPort, CounterFacts> counters;
  auto row = database.prepare(
      "SELECT port, counter, name, seen, span, count FROM counts CROSS JOIN counters ON id = counter "
      "WHERE hour >= ? AND hour < ? ORDER BY hour, port, counter, seen");
  for (row.with(hour_of(around.since), hour_of(around.until)); row.next();) {
    CounterFacts& counter = counters[{row.integer(0), row.integer(1)}];
    if (counter.name.empty()) counter.name = row.text(2);
    counter.rises.push_back(
        {time_in(row, 3) - millis_in(row, 4), time_in(row, 3), static_cast<uint64_t>(row.integer(5)), true});
  }

  // In the table's order, which packs its pages.
  std::map<std::tuple<int64_t, CounterOfPort, WallTime>, Rise> kept;
  for (const auto& [key, counter] : counters) {
    const bool merges = may_merge(counter, around, thresholds);
    std::vector<Rise> rises;
    for (const Rise& rise : counter.rises) {
      if (rise.last < start || rise.last >= end) continue;
      if (merges && !rises.empty() && rise.last - rises.back().first <= 24h) {
        rises.back().last = rise.last;
        rises.back().count = saturating_add(rises.back().count, rise.count);
      } else {
        rises.push_back(rise);
      }
    }
    for (const Rise& rise : rises) kept[{hour_of(rise.last), key, rise.last}] = rise;
  }
  database.prepare("DELETE FROM counts WHERE hour >= ? AND hour < ?").run(hour_of(start), hour_of(end));
  Statement insert = database.prepare("INSERT INTO counts VALUES(?, ?, ?, ?, ?, ?)");
  for (const auto& [place, rise] : kept) {
    const auto& [hour, key, seen] = place;
    insert.run(hour, key.first, key.second, stored(seen), (seen - rise.first).count(), rise.count);
  }
  database.prepare("UPDATE progress SET merged_until = ?").run(stored(end));
}

// What still held at `start` stays.
void drop_before(Database& database, WallTime start) {
  database.in_transaction([&] {
    for (const char* sql : {
             "DELETE FROM counts WHERE hour <= ?1 / 3600000 AND seen <= ?1",
             "DELETE FROM congestion WHERE until <= ?1",
             "DELETE FROM host_findings WHERE until <= ?1",
             "DELETE FROM restarts WHERE seen <= ?1",
             "DELETE FROM routes WHERE until <= ?1",
             "DELETE FROM reroutes WHERE seen < (SELECT max(seen) FROM reroutes WHERE seen <= ?1)",
             "DELETE FROM subnet WHERE seen < (SELECT max(seen) FROM subnet WHERE seen <= ?1)",
             R"(DELETE FROM subnet_findings
                WHERE seen < (SELECT max(seen) FROM subnet_findings WHERE seen <= ?1))",
             R"(DELETE FROM links AS old
                WHERE seen < (SELECT max(seen) FROM links WHERE port = old.port AND seen <= ?1))",
             R"(DELETE FROM nodes AS old
                WHERE seen < (SELECT max(seen) FROM nodes WHERE guid = old.guid AND seen <= ?1))",
             R"(DELETE FROM measurements AS old
                WHERE seen < (SELECT max(seen) FROM modules WHERE port = old.port AND seen <= ?1))",
             R"(DELETE FROM modules AS old
                WHERE seen < (SELECT max(seen) FROM modules WHERE port = old.port AND seen <= ?1))",
             "DELETE FROM planned WHERE until <= ?1",
             "DELETE FROM faults WHERE closed <= ?1",
             "DELETE FROM comments WHERE max(written, ends) <= ?1 AND (kind != 'rate' OR is_deleted)",
             "DELETE FROM watched WHERE until < ?1",
             "UPDATE watched SET since = ?1 WHERE since < ?1",
         }) {
      database.prepare(sql).run(stored(start));
    }
  });
}

uint64_t bytes_in_use(const Database& database) {
  return static_cast<uint64_t>(
      (database.integer_of("PRAGMA page_count") - database.integer_of("PRAGMA freelist_count")) *
      database.integer_of("PRAGMA page_size"));
}

}  // namespace

bool prune_record(Database& database, const RecordLimits& limits, const Thresholds& thresholds) {
  std::vector<Period> watched = watched_in(database);
  if (watched.empty()) return false;
  const auto keep_only = [&](Millis age) {
    drop_before(database, time_of_age(watched, age));
    watched = watched_in(database);
  };

  if (age_of(watched) > limits.age + 1h) keep_only(limits.age);
  const WallTime unmerged =
      std::max<WallTime>(WallTime(Millis(database.integer_of("SELECT merged_until FROM progress"))),
                         std::chrono::floor<std::chrono::days>(watched.front().since));
  if (unmerged + 24h <= time_of_age(watched, kUnmergedAge))
    database.in_transaction([&] { merge_day(database, unmerged, thresholds); });

  // A tenth stays free for the next round.
  bool has_dropped = false;
  while (bytes_in_use(database) > limits.bytes / 10 * 9 && age_of(watched) > 0ms) {
    const Millis age = age_of(watched);
    keep_only(std::max(age - std::max<Millis>(age / 20, 1min), 0ms));
    has_dropped = true;
  }
  return has_dropped;
}

}  // namespace pmad
