#include <fmt/format.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "format/table.hpp"
#include "render/outputs.hpp"
#include "render/report_json.hpp"
#include "render/report_text.hpp"

namespace pmad {
namespace {

std::string path_end_name(const Report& report, const Port& port) {
  return port.self.node->is_switch() ? report.name_of(*port.self.node) : report.name_of(port.self);
}

std::optional<LinkRate> rate_at_exit(const Port& exit) { return exit.link ? exit.link->rate : std::nullopt; }

// Empty for a path that arrives.
std::string why_path_ends(const Report& report, const TracedPath& path) {
  const std::string node = path.last_node != nullptr ? report.name_of(*path.last_node) : "";
  switch (path.end) {
    case TracedPath::End::arrives: break;
    case TracedPath::End::loop: return fmt::format("a loop in the tables: the route comes back to {}", node);
    case TracedPath::End::no_route:
      return fmt::format("a hole in the tables: {} has no route to LID {}", node, path.lid);
    case TracedPath::End::dead_link: return "the route ends at a link that is down";
    case TracedPath::End::wrong_node:
      return fmt::format("the route ends at {}, which does not have LID {}", node, path.lid);
    case TracedPath::End::no_lid: return fmt::format("{} has no LID", path_end_name(report, *path.to));
    case TracedPath::End::not_read: return fmt::format("what lies beyond {} could not be read", node);
  }
  return "";
}

}  // namespace

void write_route_text(const Report& report, const TextSink& sink) {
  for (const TracedPath& path : report.paths) {
    Table hops("lllll", "  ");
    for (const Port* exit : path.exits) {
      const auto rate = rate_at_exit(*exit);
      const std::vector<Finding> findings = report.findings_at(*exit);
      hops.add({report.name_of.brief(exit->self), "->", exit->peer ? report.name_of.brief(*exit->peer) : "?",
                rate ? rate->name() : "",
                findings.empty() ? ""
                                 : fmt::format("{}: {}", kSeverityNames[raw(findings.front().severity)],
                                               fmt::join(causes_of(findings), ", "))});
    }
    sink(printable(fmt::format("{} to {}, LID {}", path_end_name(report, *path.from),
                               path_end_name(report, *path.to), path.lid)) +
         '\n' + hops.text());
    if (path.end != TracedPath::End::arrives) sink("  " + printable(why_path_ends(report, path)) + '\n');
  }
  sink(advice_text(worst_findings(report, Severity::unknown)));
}

void write_route_json(const Report& report, const TextSink& sink) {
  Json paths = Json::array();
  for (const TracedPath& path : report.paths) {
    Json hops = Json::array();
    for (const Port* exit : path.exits) {
      hops.push_back({{"from", end_json(exit->self)},
                      {"to", or_null(exit->peer, end_json)},
                      {"rate", or_null(rate_at_exit(*exit), std::mem_fn(&LinkRate::name))},
                      {"findings", findings_json(report.findings_at(*exit))}});
    }
    paths.push_back({{"from", end_json(path.from->self)},
                     {"to", end_json(path.to->self)},
                     {"lid", raw(path.lid)},
                     {"end", TracedPath::kEndNames[raw(path.end)]},
                     {"text", name_or_null(why_path_ends(report, path))},
                     {"hops", std::move(hops)}});
  }
  sink(to_text({{"time", report.is_present ? Json() : wall_json(report.window.until)},
                {"severity", kSeverityNames[raw(report.status())]},
                {"paths", std::move(paths)}}) +
       '\n');
}

}  // namespace pmad
