#include <nlohmann/json.hpp>

#include "base/fail.hpp"
#include "fabric/fabrics.hpp"
#include "output/record_report.hpp"
#include "port/site_files.hpp"
#include "record/record_access.hpp"
#include "sweep/route_reader.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {
namespace {

std::array<HostPorts, 2> route_ends(const Ports& ports, const Options& options, const RecordFlags& flags) {
  const NodeNames names = load_node_names(options.node_name_map);
  return {ports_called(ports, names, flags.node.value_or("")),
          ports_called(ports, names, flags.other_node.value_or(""))};
}

int show_route(const RouteVerdict& verdict, const Options& options, std::optional<WallTime> time) {
  fmt::print("{}", options.json ? to_text(route_json(verdict, time)) + '\n' : route_text(verdict));
  if (verdict.severity() == Severity::fault) return kExitFault;
  return verdict.severity() == Severity::unknown ? kExitPartial : 0;
}

// The whole subnet is swept, because a link's rate is judged against that of its like.
int live_route(const Options& options, const RecordFlags& flags) {
  const Criteria criteria{.thresholds = record_thresholds(options)};
  const std::unique_ptr<Fabric> fabric = open_subnet(options);
  const Round round = fabric->sweep({}, {.route = options.route, .wanted = kErrorGroup});
  const auto [a, b] = route_ends(round.ports, options, flags);

  SmpClient& smp = *fabric->smp();
  Routes routes{.lmc = read_subnet_settings(smp).value_or(SubnetSettings{}).lmc};
  Ports targets;
  for (const HostPorts* ports : {&a, &b}) {
    for (const FabricPort* port : *ports) targets.push_back(*port);
  }
  read_route_blocks(smp, round.ports, routes.blocks_for(targets), routes);

  const Instant now = read_clocks();
  FabricHistory history;
  history.add_round(round.ports, now);
  RouteVerdict verdict = judge_paths(paths_between(round.ports, routes, a, b),
                                     judge_cables(round.ports, round.verdicts, history, criteria, now.wall));
  for (const TracedPath& path : verdict.paths) {
    for (const FabricPort* exit : path.exits) {
      if (!exit->error.empty())
        verdict.findings[exit->key()].push_back(
            {.kind = FindingKind::error, .detail = "not read: " + exit->error});
    }
  }
  return show_route(verdict, options, std::nullopt);
}

}  // namespace

int route_command(const Options& options, const RecordFlags& flags) {
  if (flags.file.empty() && !flags.at) return live_route(options, flags);
  return with_record(flags, [&](RecordedFabric& fabric) {
    const WallTime time =
        flags.at ? moment_from("--at", *flags.at, read_clocks().wall) : fabric.watched.back().until;
    if (time < fabric.watched.front().since)
      fail("the record begins at {}", iso_8601(fabric.watched.front().since, local_zone));
    const Ports ports = fabric.ports_at(time);
    const auto [a, b] = route_ends(ports, options, flags);
    const int status = show_route(judge_paths(paths_between(ports, fabric.routes_at(time), a, b), fabric,
                                              time, record_thresholds(options)),
                                  options, time);
    const std::vector<Period> gaps = fabric.gaps_in({time - fabric.longest_gap, time});
    if (gaps.empty() || gaps.back().until < time || gaps.back().length() < fabric.longest_gap) return status;
    fmt::print(stderr,
               "pmactl: that time was not recorded, so these are the routes of the last round before it\n");
    return std::max(status, kExitPartial);
  });
}

}  // namespace pmad
