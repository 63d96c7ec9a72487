#include "record/record_faults.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "assess/fault_report.hpp"
#include "base/text.hpp"
#include "json/fields.hpp"
#include "json/finding_json.hpp"
#include "record/record_comments.hpp"
#include "record/record_schema.hpp"

namespace pmad {
namespace {

constexpr auto kSubjectKinds = std::to_array<std::string_view>({"cable", "node", "outage"});

Json list_of(const auto& items, const auto& write) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(write(item));
  return list;
}

template <typename Read>
auto read_list(const Json& list, Read read) {
  std::vector<std::invoke_result_t<Read, const Json&>> items;
  for (const Json& item : list) items.push_back(read(item));
  return items;
}

// JSON holds only UTF-8, so a name's other bytes come back as they are printed.
Json stored_node(const NodePtr& node) {
  return {raw(node->guid), printable(node->name), kRoleNames.at(raw(node->role))};
}

NodePtr read_node(const Json& json) {
  return std::make_shared<Node>(
      Node{Guid{read_count(json.at(0))}, read_text(json.at(1)), read_name<Role>(json.at(2), kRoleNames)});
}

Json stored_end(const PortRef& end) { return {stored_node(end.node), end.port, raw(end.guid)}; }

PortRef read_end(const Json& json) {
  return {read_node(json.at(0)), static_cast<uint8_t>(read_count(json.at(1), UINT8_MAX)),
          Guid{read_count(json.at(2))}};
}

Json stored_outage(const Outage& outage) {
  return {{"nodes", list_of(outage.nodes, stored_node)},
          {"name", outage.name},
          {"is_host", outage.is_host},
          {"links", list_of(outage.links, [](const auto& link) { return list_of(link, stored_end); })},
          {"switches_beyond", outage.switches_beyond},
          {"hosts_cut_off", outage.hosts_cut_off},
          {"hosts_weakened", outage.hosts_weakened}};
}

std::shared_ptr<const Outage> read_outage(const Json& json) {
  const auto read_link = [](const Json& link) {
    return std::array{read_end(link.at(0)), read_end(link.at(1))};
  };
  Outage outage{.nodes = read_list(json.at("nodes"), read_node),
                .name = read_text(json.at("name")),
                .is_host = json.at("is_host").get<bool>(),
                .links = read_list(json.at("links"), read_link),
                .switches_beyond = read_count(json.at("switches_beyond")),
                .hosts_cut_off = read_list(json.at("hosts_cut_off"), read_text),
                .hosts_weakened = read_list(json.at("hosts_weakened"), read_text)};
  if (outage.nodes.empty() || outage.links.empty()) fail("an outage is empty");
  return std::make_shared<Outage>(std::move(outage));
}

Json stored_subject(const Subject& subject) {
  return {{"kind", kSubjectKinds.at(raw(subject.kind))},
          {"near", stored_end(subject.near)},
          {"far", or_null(subject.far, stored_end)},
          {"belongs", or_null(subject.belongs, stored_end)},
          {"outage", subject.outage ? stored_outage(*subject.outage) : Json()},
          {"ports", list_of(subject.ports, stored_end)},
          {"host_away", subject.host_away}};
}

Subject read_subject(const Json& json) {
  return {.kind = read_name<Subject::Kind>(json.at("kind"), kSubjectKinds),
          .near = read_end(json.at("near")),
          .far = unless_null(json.at("far"), read_end),
          .belongs = unless_null(json.at("belongs"), read_end),
          .outage = unless_null(json.at("outage"), read_outage).value_or(nullptr),
          .ports = read_list(json.at("ports"), read_end),
          .host_away = read_text(json.at("host_away"))};
}

// A finding is worded again when it is read, unless a host gave the words.
Json stored_finding(const Finding& finding) {
  Json json = finding_json(finding);
  json.erase("advice");
  json.update(
      {{"kind", finding.kind.name()}, {"text", finding.host_text}, {"is_far", finding.side == Side::far}});
  return json;
}

Finding read_stored_finding(const Json& json) {
  Finding finding = read_finding(json);
  finding.side = json.at("is_far").get<bool>() ? Side::far : Side::near;
  finding.has_restarted = json.value("restarted", false);
  finding.is_planned = json.value("in_downtime", false);
  finding.is_after_new_cable = json.value("after_new_cable", false);
  finding.is_of_another_port = !finding.port.empty();
  if (json.contains("lane")) finding.lane = static_cast<uint8_t>(read_count(json["lane"], UINT8_MAX));
  if (json.contains("since")) finding.period = {read_wall(json["since"]), read_wall(json.at("until"))};
  finding.lasts = json.value("lasts", false);
  return finding;
}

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
