// What every subcommand that sends MADs starts with.
#pragma once

#include <functional>

#include "mad/details.hpp"
#include "port/origin.hpp"

namespace pmad {

struct Connection : Origin, Sender {
  explicit Connection(const TargetOptions& chosen, uint32_t window = kWindowForOneAgent);

  // Of a host with several rails, the one that last answered, or else the first.
  Address target_address();
  // Whether the target is a host's name, and so stands for all its rails.
  bool target_is_host();
  // For a command that changes counters. Throws if the target names several adapters.
  void require_one_port();
  // The target's agent, located. The rails of a host are tried in turn: with `waits_for_pmad` until pmad
  // answers, and else until any agent does.
  RemoteAgent find_agent(AgentChoice choice, bool may_leave_port = true, bool waits_for_pmad = true);
  // The target as a user would name it, with its node's name from the map.
  std::string title_of(const RemoteAgent& agent);

  Json identify(const RemoteAgent& agent);
  // Asked of the node, or else of the subnet manager.
  NodeInfo node_of(const RemoteAgent& agent);
  // The route by that LID, for which smp() then has the M_Key if the port's GUID can be learned.
  SmpRoute keyed_route(Lid lid);
  // `reading` is that port's.
  Details read_details(RemoteAgent& agent, uint8_t port_select, const PortReading& reading);

 private:
  struct Rail {
    Address qp1;
    std::optional<std::string> node_name;  // empty until it is looked up
  };

  std::vector<Rail>& rails();
  void find_named_rails(bool only_one);
  RemoteAgent find_agent_at(Address qp1, const AgentOptions& wanted);
  bool add_grh(Address& address);
  std::optional<Guid> guid_at(Lid lid);
  std::optional<SmpRoute> smp_route_to(Lid lid);
  const std::string& node_name_of(const RemoteAgent& agent);

  std::vector<Rail> rails_;
  bool is_host_ = false;
  std::map<Lid, std::optional<SmpRoute>> smp_routes_;
  std::map<Lid, std::optional<Guid>> guids_;
};

// Who answered, and where.
std::string describe(const RemoteAgent& agent);

}  // namespace pmad
