#include <algorithm>
#include <future>

#include "base/fail.hpp"
#include "fabric/fabrics.hpp"
#include "port/origin.hpp"
#include "topology/ibnetdiscover_cache.hpp"

namespace pmad {
namespace {

class Subnet : public Fabric {
 public:
  explicit Subnet(const Options& options) : origin_(options) {
    const LocalPort& local = origin_.local;
    if (local.is_roce)
      fail("{} is a RoCE port, and has no subnet to sweep; list the hosts with --hosts", local.name);
    if (options.route.pkey) local.pkey_index(*options.route.pkey);  // fails once, not for each port
    // Listing the devices and making a QP take about as long as discovering a small subnet.
    if (options.transport != TransportChoice::umad)
      ud_ = std::async(std::launch::async, open_ud_transport, origin_.port, Requester::kMaxInFlight);
  }

  Ports expected_ports() override {
    const std::string& cache = origin_.options.topology_cache;
    if (cache.empty()) return {};
    return parse_topology_cache(read_file(cache, kMaxTopologyCacheSize), cache, origin_.node_names);
  }

  Round sweep(const Ports& known, const SweepPlan& plan) override {
    // The subnet manager may have moved, or have given this port another LID.
    if (std::exchange(has_swept_, true))
      origin_.local = read_local_port(origin_.port, origin_.local.requires_grh);
    Sweeper sweeper{[&]() -> Router& { return sender().router; },
                    [&]() -> SmpClient& { return origin_.smp(); }, origin_.node_names, plan};
    if (!origin_.options.skip_sl && !plan.route.sl)
      sweeper.service_levels = [&] { return sender().service_levels(); };
    Round round = sweeper.sweep(known);
    const auto was_heard = [&](const FabricPort& port) {
      return port.error.empty() && port.lid != origin_.local.lid;
    };
    if (round.missing() > 0 && std::ranges::none_of(round.ports, was_heard) && sender().fall_back_to_umad()) {
      round = sweeper.sweep(known);
    }
    return round;
  }

  SmpClient* smp() override { return &origin_.smp(); }

  Router* router() override { return &sender().router; }

  std::vector<std::string> clear_errors(Ports& ports, const SweepPlan& plan) override {
    return pmad::clear_errors(sender().router, by_agent(ports), plan);
  }

 private:
  Sender& sender() {
    return sender_ ? *sender_ : sender_.emplace(origin_, [&] { return ud_.get(); });
  }

  Origin origin_;
  std::future<std::unique_ptr<Transport>> ud_;
  std::optional<Sender> sender_;
  bool has_swept_ = false;
};

}  // namespace

std::unique_ptr<Fabric> open_subnet(const Options& options) { return std::make_unique<Subnet>(options); }

}  // namespace pmad
