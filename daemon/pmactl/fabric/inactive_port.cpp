// A local port that is not active. It sends only SMPs by directed route, and while it is down they reach only
// its own adapter.
#include <memory>
#include <utility>
#include <vector>

#include "fabric/sources.hpp"
#include "port/origin.hpp"
#include "subnet/discovery.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {
namespace {

class SmpsOnly : public Source {
 public:
  SmpsOnly(const SendOptions& options, uint8_t plane)
      : origin_(TargetOptions{options}, Origin::Needs::any_port), plane_(plane) {}

  const LocalPort& local() const { return origin_.local; }

  Instant now() override { return read_clocks(); }

  FabricSnapshot read(const Ports& known) override {
    FabricSnapshot round{.ports = discover(origin_.smp(), known), .began = now().time};
    origin_.warn_of_silence(round.ports);
    for (Port& port : round.ports) {
      port.error = origin_.local.name + " is not active";
      // The fault is added here, because the fabric's rules take a down port with no known peer to be unused.
      if (port.is_down() && !port.self.node->is_switch())
        round.verdicts[port.self] = {
            {.kind = "not_active"_kind, .severity = Severity::fault, .state = LinkState::down}};
    }
    return round;
  }

  void read_phy(const std::vector<Port*>& ports, PhyDepth depth) override {
    SmpClient& smp = origin_.smp();
    for (Port* port : ports) {
      const Node& node = *port->self.node;
      if (!port->discovered || !node.route) continue;
      PhyDevice device(smp.requester(), {.address = smp_address(*node.route),
                                         .vendor_id = node.vendor_id,
                                         .device_id = node.device_id,
                                         .is_switch = node.is_switch(),
                                         .plane = plane_,
                                         .by_smp = SmpAccess{*node.route, smp.keys().key_for(*node.route)}});
      port->phy = std::make_shared<PhyReading>(smp.run(device.read(port->self.port, depth)));
    }
  }

 private:
  Origin origin_;
  const uint8_t plane_;
};

}  // namespace

LocalCable open_inactive_port(const SendOptions& options, uint8_t plane) {
  auto source = std::make_unique<SmpsOnly>(options, plane);
  if (source->local().is_active) return {};
  const Guid guid = source->local().gids.at(0).gid.guid();
  return {std::move(source), to_string(guid)};
}

}  // namespace pmad
