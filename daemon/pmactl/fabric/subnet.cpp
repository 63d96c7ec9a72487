#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "fabric/output.hpp"
#include "fabric/sources.hpp"
#include "os/files.hpp"
#include "port/origin.hpp"
#include "port/site_files.hpp"
#include "saved/saved_sweep.hpp"
#include "subnet/discovery.hpp"
#include "subnet/phy_reader.hpp"
#include "subnet/plr_reader.hpp"
#include "subnet/route_reader.hpp"
#include "subnet/setup_reader.hpp"
#include "subnet/subnet_reader.hpp"
#include "sweep/saved_source.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {
namespace {

class Subnet : public Source {
 public:
  Subnet(const RoundOptions& options, SubnetOptions subnet)
      : origin_(TargetOptions{options},
                subnet.reads_counters ? Origin::Needs::active_port : Origin::Needs::any_port),
        subnet_(std::move(subnet)),
        vs_key_file_(options.vs_key_file) {
    const LocalPort& local = origin_.local;
    if (local.is_roce)
      fail("{} is a RoCE port, and has no subnet to sweep; list the hosts with `sweep --hosts`", local.name);
    if (options.route.pkey) local.pkey_index(*options.route.pkey);  // fails once, not for each port
    // Listing the devices and making a QP take about as long as discovering a small subnet.
    if (options.transport != TransportChoice::umad && local.is_active)
      ud_ = std::async(std::launch::async, open_ud_transport, origin_.port, Requester::kMaxInFlight);
  }

  Instant now() override { return read_clocks(); }

  FabricSnapshot read(const Ports& known) override {
    origin_.read_keys();
    // The subnet manager may have moved, or have given this port another LID.
    if (std::exchange(has_swept_, true))
      origin_.local = read_local_port(origin_.port, origin_.local.requires_grh);
    if (!subnet_.reads_counters) return discovered(known);
    SubnetReader reader{[&]() -> Router& { return sender().router; },
                        [&]() -> SmpClient& { return origin_.smp(); }, subnet_.reading};
    if (!subnet_.skip_sl && !subnet_.reading.route.sl)
      reader.service_levels = [&] { return sender().service_levels(); };
    FabricSnapshot round = reader.read(known);
    const auto was_heard = [&](const Port& port) {
      return port.error.empty() && port.lid != origin_.local.lid;
    };
    if (round.missing() > 0 && std::ranges::none_of(round.ports, was_heard) && sender().fall_back_to_umad())
      round = reader.read(known);
    find_plr(round.ports, known, [&](const std::vector<Port*>& ports) {
      if (!subnet_.avoids_phy) read_phy(ports, PhyDepth::mode);
    });
    origin_.warn_of_silence(round.ports);
    round.subnet = origin_.local.name;
    return round;
  }

  void read_routes(FabricSnapshot& snapshot, const PortList& targets) override {
    const auto settings =
        snapshot.why_not_discovered.empty() ? read_subnet_settings(origin_.smp()) : std::nullopt;
    if (settings) {
      snapshot.manager = settings->manager;
      snapshot.routes.lmc = settings->lmc;
    }
    if (!targets.empty()) {
      read_route_blocks(origin_.smp(), snapshot.ports, snapshot.routes.blocks_for(targets), snapshot.routes);
    } else if (settings) {
      routes_.update(origin_.smp(), snapshot.ports, settings->lmc);
      snapshot.routes = routes_.routes();
    }
  }

  void read_setup(FabricSnapshot& snapshot, SubnetChecks checks) override {
    SmpClient& smp = origin_.smp();
    snapshot.checks = checks;
    if (!is_unicast(snapshot.manager)) snapshot.manager = origin_.local.sm_lid;
    read_managers(smp, snapshot.ports);
    if (checks >= SubnetChecks::routes) pkeys_.update(smp, snapshot.ports);
    if (checks < SubnetChecks::all) return;
    read_link_settings(smp, snapshot.ports);
    if (!can_send_) return;
    read_suspect_paths(smp, sender().router, snapshot);
    if (drops_an_sl(snapshot.ports)) {
      for (const auto& [lid, sl] : sender().service_levels())
        snapshot.sls_in_use |= static_cast<uint16_t>(1U << sl);
    }
    if (subnet_.avoids_phy) return;
    const auto key_of_port = [keys = load_vs_keys(vs_key_file_)](Guid port) { return vs_key_of(keys, port); };
    read_firmware(sender().router, subnet_.reading.route, key_of_port, snapshot.ports);
  }

  bool wait_to_read_again(Millis time) override {
    std::this_thread::sleep_for(time);
    routes_ = {};
    pkeys_ = {};
    return true;
  }

  // The subnet manager gives new devices their keys while a sweep repeats.
  void read_phy(const std::vector<Port*>& ports, PhyDepth depth) override {
    PhyReader{sender().router, subnet_.reading.route, load_vs_keys(vs_key_file_), subnet_.demands_phy,
              subnet_.plane}
        .read(ports, depth);
  }

  std::vector<std::string> clear_errors(Ports& ports) override {
    return pmad::clear_errors(sender().router, by_agent(ports), subnet_.reading);
  }

 private:
  FabricSnapshot discovered(const Ports& known) {
    FabricSnapshot round{.ports = discover(origin_.smp(), known),
                         .subnet = origin_.local.name,
                         .local_lid = origin_.local.lid};
    round.began = now().time;
    origin_.warn_of_silence(round.ports);
    if (origin_.local.is_active || round.ports.size() > 1) return round;
    fail("the link of {} is down: check its cable, or choose another port with -C and -P",
         origin_.local.name);
  }

  Sender& sender() {
    return sender_ ? *sender_ : sender_.emplace(origin_, [&] { return ud_.get(); });
  }

  Origin origin_;
  const SubnetOptions subnet_;
  const std::string vs_key_file_;
  std::future<std::unique_ptr<Transport>> ud_;
  std::optional<Sender> sender_;
  const bool can_send_ = origin_.local.is_active;  // more than SMPs
  RouteWatch routes_;
  PKeyWatch pkeys_;
  bool has_swept_ = false;
};

}  // namespace

std::unique_ptr<Source> open_source(const RoundOptions& options, SubnetOptions subnet, Instant now) {
  if (!options.from.empty())
    return std::make_unique<SavedSource>(
        parse_saved_sweep(read_file(options.from, kMaxSavedSweepSize), options.from, now));
  if (!options.vs_key_file.empty())
    load_vs_keys(options.vs_key_file);  // fails before the sweep, not after it
  subnet.reading.route = options.route;
  return std::make_unique<Subnet>(options, std::move(subnet));
}

SweepSettings settings_from(const RoundOptions& options) {
  return {.thresholds = load_error_thresholds(options.threshold_file),
          .names = load_node_names(options.node_name_map),
          .zone = local_zone,
          .warn = [](const std::string& text) { write_error(fmt::format("pmactl: {}\n", printable(text))); }};
}

}  // namespace pmad
