// What every subcommand that sends MADs starts with.
#pragma once

#include <functional>

#include "mad/details.hpp"
#include "port/origin.hpp"

namespace pmad {

struct Connection : Origin, Sender {
  explicit Connection(const Options& chosen, uint32_t window = kWindowForOneAgent);

  Address target_address();
  // The target's agent, located.
  RemoteAgent find_agent(AgentChoice choice, bool may_leave_port = true);
  // The target as a user would name it, with its node's name from the map.
  std::string title_of(const RemoteAgent& agent);

  Json identify(const RemoteAgent& agent);
  // Asked of the node, or else of the subnet manager.
  NodeInfo node_of(const RemoteAgent& agent);
  // `reading` is that port's.
  Details read_details(RemoteAgent& agent, uint8_t port_select, const PortReading& reading);

 private:
  Address address_of_name(const std::string& name);
  bool add_grh(Address& address);
  const std::string& node_name_of(const RemoteAgent& agent);

  std::optional<Address> target_;
  std::optional<std::string> node_name_;
};

// Who answered, and where.
std::string describe(const RemoteAgent& agent);

inline Duration from_seconds(double seconds) {
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}
inline Duration interval_of(const Options& options) { return from_seconds(options.interval_s.value_or(1)); }

// Calls `round` when it is first due and then every --interval, --count times or for ever.
void repeat(const Options& options, Time due, const std::function<void()>& round);

}  // namespace pmad
