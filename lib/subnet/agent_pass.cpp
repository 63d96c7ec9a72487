#include "subnet/agent_pass.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "client/lanes.hpp"

namespace pmad {
namespace {

constexpr size_t kPortsWorthASum = 3;
// Hosts that drop discovery each wait a whole timeout for pmad, so many more of them wait side by side.
constexpr size_t kHostsWaitingAtOnce = 8192;

// The work of a pass at one agent.
class AgentVisit {
 public:
  AgentVisit(const AgentPass& pass, const AgentPorts& ports) : pass_(pass), ports_(ports) {}

  Task<> run() {
    const Port& first = *ports_.front();
    std::optional<RemoteAgent> agent;
    try {
      const Address qp1 = co_await address_of(first);
      const AgentOptions on_switches{.choice = AgentChoice::as_stock,
                                     .may_leave_port = pass_.on_hosts.may_leave_port};
      RemoteAgent& found =
          agent.emplace(pass_.router, qp1, first.self.node->is_switch() ? on_switches : pass_.on_hosts);
      if (!pass_.is_for_optional_attribute || first.pmad) co_await found.locate();
      if (pass_.to_rule_out.any() && ports_.size() >= kPortsWorthASum)
        co_await found.rule_out_errors(pass_.to_rule_out);
    } catch (const std::runtime_error& error) {
      for (Port* port : ports_) pass_.failed(*port, error.what());
      co_return;
    }
    if (!agent) co_return;
    const std::function<Task<>(size_t)> job = [this, &found = *agent](size_t index) {
      return visit_port(found, *ports_[index]);
    };
    auto visiting = in_lanes(ports_.size(), pass_.ports_at_once, job);
    co_await visiting;
  }

 private:
  Task<Address> address_of(const Port& port) const {
    if (const auto& address = port.self.node->address) {
      const Target target = *address;
      co_return co_await pass_.router.address_of(target, pass_.route);
    }
    if (!is_unicast(port.lid)) fail("it has no LID");
    const RouteChoices route{pass_.route.sl.value_or(port.sl), pass_.route.pkey};
    co_return pass_.router.address_of(port.lid, port.self.guid, route);
  }

  // After a timeout, ClassPortInfo tells a slow agent from a dead one, which would cost a timeout for each
  // port.
  Task<> visit_port(RemoteAgent& agent, Port& port) {
    if (!given_up_.empty()) co_return pass_.failed(port, given_up_);
    std::string silence = co_await try_port(agent, port);
    if (silence.empty()) co_return;

    const bool is_alive = co_await agent.still_answers();
    if (is_alive && asks_again_) {
      silence = co_await try_port(agent, port);
      if (silence.empty()) co_return;
      asks_again_ = false;
    }
    if (!is_alive || pass_.is_for_optional_attribute) given_up_ = silence;
    pass_.failed(port, silence);
  }

  // Returns the message of a timeout, and else nothing.
  Task<std::string> try_port(RemoteAgent& agent, Port& port) const {
    try {
      auto working = pass_.at_port(agent, port);
      co_await working;
    } catch (const NoAnswer& silence) {
      co_return silence.what();
    } catch (const std::runtime_error& error) {
      pass_.failed(port, error.what());
    }
    co_return std::string();
  }

  const AgentPass& pass_;
  const AgentPorts& ports_;
  std::string given_up_;  // the reason
  bool asks_again_ = true;
};

}  // namespace

void AgentPass::run(std::vector<AgentPorts> agents) const {
  // An agent answers for one port at a time, so those with most ports take longest and begin first.
  std::ranges::stable_sort(agents, std::greater(), &AgentPorts::size);
  const size_t lanes =
      on_hosts.choice == AgentChoice::as_stock ? Requester::kMaxInFlight : kHostsWaitingAtOnce;
  router.requester().run(in_lanes(agents.size(), lanes, [&](size_t index) -> Task<> {
    AgentVisit visit(*this, agents[index]);
    auto visiting = visit.run();
    co_await visiting;
  }));
}

}  // namespace pmad
