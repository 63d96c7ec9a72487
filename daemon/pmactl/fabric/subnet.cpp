#include <algorithm>

#include "base/fail.hpp"
#include "fabric/fabrics.hpp"
#include "fabric/topology_cache.hpp"
#include "port/connection.hpp"

namespace pmad {
namespace {

class Subnet : public Fabric {
 public:
  explicit Subnet(const Options& options) : connection_(options, Requester::kMaxInFlight) {
    const LocalPort& local = connection_.local;
    if (local.is_roce)
      fail("{} is a RoCE port, and has no subnet to sweep; list the hosts with --hosts", local.name);
    if (options.route.pkey) local.pkey_index(*options.route.pkey);  // fails once, not for each port
  }

  Ports expected_ports() override {
    const std::string& cache = connection_.options.topology_cache;
    return cache.empty() ? Ports() : load_topology_cache(cache, connection_.node_names);
  }

  Round sweep(const Ports& known, const SweepPlan& plan) override {
    // The subnet manager may have moved, or have given this port another LID.
    if (std::exchange(has_swept_, true))
      connection_.local = read_local_port(connection_.port, connection_.local.requires_grh);
    const Sweeper sweeper{connection_.router, [&]() -> SmpClient& { return connection_.smp(); },
                          connection_.node_names, plan};
    Round round = sweeper.sweep(known);
    const auto was_heard = [&](const FabricPort& port) {
      return port.error.empty() && port.lid != connection_.local.lid;
    };
    if (round.missing() > 0 && std::ranges::none_of(round.ports, was_heard) &&
        connection_.fall_back_to_umad()) {
      round = sweeper.sweep(known);
    }
    return round;
  }

  std::vector<std::string> clear_errors(Ports& ports, const SweepPlan& plan) override {
    return pmad::clear_errors(connection_.router, by_agent(ports), plan);
  }

 private:
  Connection connection_;
  bool has_swept_ = false;
};

}  // namespace

std::unique_ptr<Fabric> open_subnet(const Options& options) { return std::make_unique<Subnet>(options); }

}  // namespace pmad
