// What every subcommand that sends MADs starts with.
#pragma once

#include <functional>

#include "commands.hpp"
#include "report/node_names.hpp"
#include "transport/transports.hpp"

namespace pmad {

struct Connection {
  explicit Connection(const Options& chosen);

  Address target_address();
  // The target's agent, located.
  RemoteAgent find_agent(bool may_leave_port = true);
  // The target as a user would name it, with its node's name from --node-name-map.
  std::string title_of(const RemoteAgent& agent);

  Json identify(const RemoteAgent& agent);
  // Sends through umad from now on. False if it does already, may not, or cannot.
  bool fall_back_to_umad();

  const Options& options;
  const NodeNames node_names;
  const PortId port;
  LocalPort local;
  std::unique_ptr<Transport> transport;
  Requester requester;
  Router router;

 private:
  bool add_grh(Address& address);
  std::string node_name_of(const RemoteAgent& agent);
};

// Who answered, and where.
std::string describe(const RemoteAgent& agent);

// Adds `counters`, and what is known of them. `status` is pmad's.
void add_reading(Json& json, const PortReading& reading, const std::optional<PortStatus>& status);

inline Duration from_seconds(double seconds) {
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}
inline Duration interval_of(const Options& options) { return from_seconds(options.interval_s.value_or(1)); }

// Calls `round` when it is first due and then every --interval, --count times or for ever.
void repeat(const Options& options, Time due, const std::function<void()>& round);

}  // namespace pmad
