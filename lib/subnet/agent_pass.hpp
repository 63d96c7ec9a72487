// One pass over the agents of many ports, side by side.
#pragma once

#include "subnet/port_counters.hpp"

namespace pmad {

struct AgentPass {
  Router& router;
  RouteChoices route;
  AgentOptions on_hosts;
  std::function<Task<>(RemoteAgent&, Port&)> at_port;
  std::function<void(Port&, const std::string& reason)> failed = [](auto&, auto&) {};
  CounterSet to_rule_out;  // by a switch's sum
  size_t ports_at_once = 1;
  // For an attribute that an agent may ignore. An agent that has been read is not located again, and one that
  // ignores the attribute twice for a port is not asked about its other ports.
  bool is_for_optional_attribute = false;

  void run(std::vector<AgentPorts> agents) const;
};

}  // namespace pmad
