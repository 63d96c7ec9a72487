#include "record/record_faults.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "assess/fault_report.hpp"
#include "json/fields.hpp"
#include "json/finding_json.hpp"
#include "record/record_comments.hpp"
#include "record/record_schema.hpp"
#include "record/record_subjects.hpp"

namespace pmad {
namespace {

std::string stored_facts(const Fault& fault) {
  const Life& life = fault.life;
  return to_text(
      {{"subject", stored_subject(fault.subject)},
       {"opened", wall_json(life.opened)},
       {"last_shown", wall_json(fault.last_shown)},
       {"last_lasted", wall_json(fault.last_lasted)},
       {"ends", {stored_end(life.series.near), or_null(life.series.far, stored_end)}},
       {"modules",
        list_of(life.modules, [](const Life::Module& one) { return Json::array({one.serial, one.part}); })},
       {"worsenings", life.worsenings},
       {"recent", list_of(fault.recent, stored_finding)},
       {"settled", list_of(fault.settled, stored_finding)},
       {"has_never_worked", fault.has_never_worked},
       {"clean",
        list_of(fault.clean,
                [](const auto& one) { return Json::array({one.bytes, or_null(one.reading), one.source}); })},
       {"levels", fault.levels}});
}

Fault read_fault(const Statement& row) try {
  const Json json = Json::parse(row.text(7));
  // GCC 12 destroys a nested aggregate twice if a later initializer throws, so these are assignments.
  Fault fault;
  Life& life = fault.life;
  life.id = row.integer(0);
  life.since = time_in(row, 3);
  life.opened = read_wall(json.at("opened"));
  life.series = {read_end(json.at("ends").at(0)), unless_null(json.at("ends").at(1), read_end), row.text(1),
                 row.text(2)};
  life.worsenings = static_cast<unsigned>(read_count(json.at("worsenings"), UINT32_MAX));
  fault.subject = read_subject(json.at("subject"));
  fault.recent = read_list(json.at("recent"), read_stored_finding);
  fault.settled = read_list(json.at("settled"), read_stored_finding);
  fault.last_shown = read_wall(json.at("last_shown"));
  fault.last_lasted = read_wall(json.at("last_lasted"));
  fault.has_never_worked = json.at("has_never_worked").get<bool>();
  json.at("levels").get_to(fault.levels);
  if (!row.is_null(4))
    life.closed = {read_name<Life::End>(row.text(5), Life::kEndNames), time_in(row, 4), row.text(6)};
  for (size_t side = 0; side < 2; ++side) {
    const Json& module = json.at("modules").at(side);
    const Json& clean = json.at("clean").at(side);
    life.modules.at(side) = {read_text(module.at(0)), read_text(module.at(1))};
    fault.clean.at(side) = {clean.at(0).get<double>(), read_count_or_null(clean.at(1)),
                            read_count(clean.at(2))};
  }
  if (fault.recent.empty() && fault.settled.empty()) fail("it has no finding");
  return fault;
} catch (const std::exception&) {
  throw SqliteError(SQLITE_CORRUPT, "a fault cannot be read");
}

}  // namespace

TimelineFacts read_rounds(const Database& database) {
  TimelineFacts facts{.watched = watched_in(database)};
  if (auto row = database.prepare("SELECT longest_gap FROM watched ORDER BY since DESC LIMIT 1"); row.next())
    facts.longest_gap = millis_in(row, 0);
  return facts;
}

TimelineFacts read_fault_facts(const Database& database) {
  TimelineFacts facts = read_rounds(database);
  if (facts.watched.empty()) return facts;
  facts.comments = read_comments(database);
  auto row = database.prepare(
      "SELECT * FROM faults WHERE closed IS NULL OR closed > ? OR comment != '' OR "
      "closed_by NOT IN ('recovered', 'withdrawn') ORDER BY closed IS NULL, closed, id");
  for (row.with(stored(facts.watched.back().until - kReturnWindow)); row.next();) {
    Fault fault = read_fault(row);
    facts.faults.emplace(key_of(fault.subject), std::move(fault));
  }
  if (row = database.prepare("SELECT * FROM coverage"); row.next()) {
    const auto count = [&](int column) { return static_cast<size_t>(row.integer(column)); };
    facts.coverage = {row.text(0), count(1), count(2), count(3), count(4), row.text(5)};
    facts.last_fault_id = row.integer(6);
  }
  return facts;
}

void write_faults(Database& database, const LiveTimeline& timeline) {
  Statement save = database.prepare("REPLACE INTO faults VALUES(?, ?, ?, ?, ?, ?, ?, ?)");
  for (const auto& [key, fault] : timeline.faults) {
    const Life& life = fault.life;
    if (life.closed && life.closed->time <= timeline.stored_until && timeline.unstored_corrections.empty())
      continue;
    const Life::Closing closing = life.closed.value_or(Life::Closing{});
    save.run(life.id, life.series.name, life.series.label, stored(life.since),
             life.closed ? std::optional(stored(closing.time)) : std::nullopt,
             life.closed ? Life::kEndNames.at(raw(closing.cause)) : "", closing.comment, stored_facts(fault));
  }
  const auto& [subnet, links, in_doubt, unread, unexplored, why_not_discovered] = timeline.coverage;
  database.execute("DELETE FROM coverage");
  database.prepare("INSERT INTO coverage VALUES(?, ?, ?, ?, ?, ?, ?)")
      .run(subnet, links, in_doubt, unread, unexplored, why_not_discovered, timeline.last_fault_id);
}

}  // namespace pmad
