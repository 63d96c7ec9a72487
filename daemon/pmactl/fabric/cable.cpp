#include <memory>
#include <thread>

#include "base/fail.hpp"
#include "fabric/output.hpp"
#include "fabric/sources.hpp"
#include "render/outputs.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {
namespace {

bool has_adapter(const Port& port) {
  return !port.self.node->is_switch() || (port.peer && !port.peer->node->is_switch());
}

// Names the port in `scope`, unless it is the local one and has its LID.
std::unique_ptr<Source> open_cable(const CableOptions& options, FabricScope& scope) {
  const uint8_t plane = options.plane.value_or(0);
  if (!options.target.empty()) scope.names = {options.target};
  if (options.from.empty()) {
    LocalCable own = open_roce_cable(options, options.target);
    if (own.source && options.plane) fail("--plane is for an InfiniBand port");
    if (!own.source && options.target.empty()) own = open_inactive_port(options, plane);
    if (own.source) {
      scope.names = {own.name};
      return std::move(own.source);
    }
  }
  return open_source(
      options,
      {.reading = {.wanted = kErrorGroup, .fec_everywhere = true}, .demands_phy = true, .plane = plane},
      read_clocks());
}

}  // namespace

// The whole subnet is swept, because a link's rate is compared with that of similar links.
int cable_command(const CableOptions& options) {
  SweepSettings settings = settings_from(options);
  settings.scope = {ScopeKind::cable, {}, options.port};
  const std::unique_ptr<Source> source = open_cable(options, settings.scope);
  Sweep sweep(*source, std::move(settings));
  if (options.interval_s) {
    sweep.next_round();
    std::this_thread::sleep_for(from_seconds(*options.interval_s));
  }
  const Report report = sweep.next_round();
  if (options.plane && !has_adapter(*report.asked_port))
    fail("--plane is for a cable that leads to an adapter");
  write_output("", [&](const TextSink& sink) {
    (options.format == OutputFormat::json ? write_cable_json : write_cable_text)(report, sink);
  });
  return exit_status_of(report.status());
}

}  // namespace pmad
