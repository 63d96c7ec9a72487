#include "base/text.hpp"
#include "json/fields.hpp"
#include "output/finding_json.hpp"
#include "output/record_report.hpp"
#include "output/table.hpp"

namespace pmad {
namespace {

std::string path_end_name(const FabricPort& port) {
  return port.self.node->is_switch ? port.self.node->name : port.self.name();
}

std::optional<LinkRate> rate_at_exit(const FabricPort& exit) {
  return exit.link ? exit.link->rate : std::nullopt;
}

std::vector<Finding> findings_at_exit(const RouteVerdict& verdict, const FabricPort& exit) {
  const auto found = verdict.findings.find(exit.key());
  return found != verdict.findings.end() ? found->second : std::vector<Finding>();
}

// Empty for a path that arrives.
std::string why_path_ends(const TracedPath& path) {
  const std::string node = path.last_node != nullptr ? path.last_node->name : "";
  switch (path.end) {
    case TracedPath::End::arrives: break;
    case TracedPath::End::loop: return fmt::format("a loop in the tables: the route comes back to {}", node);
    case TracedPath::End::no_route:
      return fmt::format("a hole in the tables: {} has no route to LID {}", node, path.lid);
    case TracedPath::End::dead_link: return "the route ends at a link that is down";
    case TracedPath::End::wrong_node:
      return fmt::format("the route ends at {}, which does not have LID {}", node, path.lid);
    case TracedPath::End::no_lid: return fmt::format("{} has no LID", path_end_name(*path.to));
    case TracedPath::End::not_read: return fmt::format("what lies beyond {} could not be read", node);
  }
  return "";
}

Json cable_end_json(const CableEnd& end) {
  return {{"node", end.node->name}, {"guid", to_string(end.node->guid)}, {"port", end.port}};
}

Json hop_json(const RouteVerdict& verdict, const FabricPort& exit) {
  Json findings = Json::array();
  const std::array names{exit.self.name(), exit.peer ? exit.peer->name() : ""};
  for (Finding finding : findings_at_exit(verdict, exit)) {
    finding.port = names[raw(finding.side)];
    finding.far_end = names[1 - raw(finding.side)];
    findings.push_back(finding_json(finding));
  }
  return {{"from", cable_end_json(exit.self)},
          {"to", or_null(exit.peer, cable_end_json)},
          {"rate", or_null(rate_at_exit(exit), std::mem_fn(&LinkRate::name))},
          {"findings", std::move(findings)}};
}

}  // namespace

std::string route_text(const RouteVerdict& verdict) {
  std::string text;
  for (const TracedPath& path : verdict.paths) {
    Table hops("lllll", "  ");
    for (const FabricPort* exit : path.exits) {
      const auto rate = rate_at_exit(*exit);
      const std::vector<Finding> findings = findings_at_exit(verdict, *exit);
      const std::string causes = causes_text(findings, Side::near);
      hops.add({exit->self.name(), "->", exit->peer ? exit->peer->name() : "?", rate ? rate->name() : "",
                findings.empty()
                    ? ""
                    : fmt::format("{}: {}", kSeverityNames[raw(findings.front().severity)], causes)});
    }
    text += printable(fmt::format("{} to {}, LID {}", path_end_name(*path.from), path_end_name(*path.to),
                                  path.lid)) +
            '\n' + hops.text();
    if (path.end != TracedPath::End::arrives) text += "  " + printable(why_path_ends(path)) + '\n';
  }
  return text;
}

Json route_json(const RouteVerdict& verdict, std::optional<WallTime> time) {
  Json paths = Json::array();
  for (const TracedPath& path : verdict.paths) {
    Json hops = Json::array();
    for (const FabricPort* exit : path.exits) hops.push_back(hop_json(verdict, *exit));
    paths.push_back({{"from", cable_end_json(path.from->self)},
                     {"to", cable_end_json(path.to->self)},
                     {"lid", raw(path.lid)},
                     {"end", TracedPath::kEndNames[raw(path.end)]},
                     {"text", name_or_null(why_path_ends(path))},
                     {"hops", std::move(hops)}});
  }
  return {{"time", or_null(time, wall_json)},
          {"severity", kSeverityNames[raw(verdict.severity())]},
          {"paths", std::move(paths)}};
}

}  // namespace pmad
