#include "record/record_subjects.hpp"

#include <memory>
#include <string>
#include <utility>

#include "base/text.hpp"
#include "json/finding_json.hpp"
#include "record/record_schema.hpp"

namespace pmad {
namespace {

constexpr auto kSubjectKinds = std::to_array<std::string_view>({"cable", "node", "outage", "subnet"});

// JSON holds only UTF-8, so a name's other bytes come back as they are printed.
Json stored_node(const NodePtr& node) {
  Json json{raw(node->guid), printable(node->name), kRoleNames.at(raw(node->role))};
  if (node->is_listed() && !node->aliases.empty()) json.push_back(node->aliases.front());
  return json;
}

NodePtr read_node(const Json& json) {
  Node node{Guid{read_count(json.at(0))}, read_text(json.at(1)), read_name<Role>(json.at(2), kRoleNames)};
  if (json.size() > 3) node.aliases = {read_text(json[3])};
  return std::make_shared<Node>(std::move(node));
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

}  // namespace

Json stored_end(const PortRef& end) { return {stored_node(end.node), end.port, raw(end.guid)}; }

PortRef read_end(const Json& json) {
  return {read_node(json.at(0)), static_cast<uint8_t>(read_count(json.at(1), UINT8_MAX)),
          Guid{read_count(json.at(2))}};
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

std::string stored_host_finding(Finding finding) {
  finding.period.reset();
  finding.lasts = false;
  return to_text(stored_finding(finding));
}

Finding read_host_finding(const std::string& text) try {
  return read_stored_finding(Json::parse(text));
} catch (const std::exception&) {
  throw SqliteError(SQLITE_CORRUPT, "a finding of a host cannot be read");
}

std::string stored_subnet_findings(const SubnetFindings& findings) {
  const auto stored_cut = [](const Cut& cut) {
    return Json::array({list_of(cut.leaves, stored_end), list_of(cut.targets, stored_end)});
  };
  return to_text(list_of(findings, [&](const SubnetFinding& one) {
    return Json{{"subject", stored_subject(one.subject)},
                {"finding", stored_finding(one.finding)},
                {"cuts", list_of(one.cuts, stored_cut)}};
  }));
}

SubnetFindings read_subnet_findings(const std::string& text) try {
  return read_list(Json::parse(text), [](const Json& json) {
    SubnetFinding one;
    one.subject = read_subject(json.at("subject"));
    one.finding = read_stored_finding(json.at("finding"));
    for (const Json& ends : json.at("cuts")) {
      Cut& cut = one.cuts.emplace_back();
      cut.leaves = read_list(ends.at(0), read_end);
      cut.targets = read_list(ends.at(1), read_end);
    }
    return one;
  });
} catch (const std::exception&) {
  throw SqliteError(SQLITE_CORRUPT, "a finding of the subnet cannot be read");
}

}  // namespace pmad
