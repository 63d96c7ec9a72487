#include "fabric/sweep.hpp"

#include "base/fail.hpp"

namespace pmad {
namespace {

// Each has up to two requests in flight. A switch's management processor is small.
constexpr size_t kReadersPerAgent = 2;
constexpr size_t kPortsWorthASum = 3;

struct Sweep {
  Router& router;
  Transport& clock;
  std::span<const FabricPort> ports;
  SweepPlan plan;
  std::vector<PortResult> results;
  size_t begun = 0;
  size_t finished = 0;
};

// The ports behind one LID.
class AgentSweep {
 public:
  AgentSweep(Sweep& sweep, size_t first, size_t end) : sweep_(sweep), next_(first), end_(end) {}

  Task<> run() {
    try {
      const Lid lid = sweep_.ports[next_].lid;
      if (!is_unicast(lid)) fail("it has no LID");
      const Address qp1 = sweep_.router.address_of(lid, sweep_.ports[next_].self.guid, sweep_.plan.route);
      RemoteAgent agent(sweep_.router, qp1, {.choice = AgentChoice::as_stock});
      co_await agent.locate();
      if (end_ - next_ >= kPortsWorthASum) co_await agent.rule_out_errors(sweep_.plan.wanted);
      std::vector<Task<>> readers;
      while (readers.size() < kReadersPerAgent && next_ < end_) readers.push_back(read_ports(agent));
      for (auto& reader : readers) co_await reader;
    } catch (const std::runtime_error& error) {
      give_up(error.what());
    }
  }

 private:
  Task<> read_ports(RemoteAgent& agent) {
    while (next_ < end_) {
      const size_t index = next_++;
      PortResult& result = sweep_.results[index];
      try {
        result.counters = co_await agent.read(sweep_.ports[index].self.port, sweep_.plan.wanted);
      } catch (const NoAnswer& silence) {
        result.error = silence.what();
        give_up(result.error);  // a dead node costs one timeout, not one for each port
      } catch (const std::runtime_error& error) {
        result.error = error.what();
      }
      sweep_.plan.progress(++sweep_.finished);
    }
  }

  void give_up(const std::string& reason) {
    for (; next_ < end_; ++next_) {
      sweep_.results[next_].error = reason;
      sweep_.plan.progress(++sweep_.finished);
    }
  }

  Sweep& sweep_;
  size_t next_;
  size_t end_;
};

Task<> take_agents_in_turn(Sweep& sweep) {
  while (sweep.begun < sweep.ports.size()) {
    const size_t first = sweep.begun;
    while (sweep.begun < sweep.ports.size() && sweep.ports[sweep.begun].lid == sweep.ports[first].lid) {
      ++sweep.begun;
    }
    AgentSweep agent(sweep, first, sweep.begun);
    co_await agent.run();
  }
}

}  // namespace

Task<std::vector<PortResult>> sweep(Router& router, Transport& clock, std::span<const FabricPort> ports,
                                    SweepPlan plan) {
  Sweep state{router, clock, ports, std::move(plan), std::vector<PortResult>(ports.size())};
  std::vector<Task<>> lanes;
  lanes.reserve(Requester::kMaxInFlight);
  while (lanes.size() < Requester::kMaxInFlight) lanes.push_back(take_agents_in_turn(state));
  for (auto& lane : lanes) co_await lane;
  co_return std::move(state.results);
}

}  // namespace pmad
