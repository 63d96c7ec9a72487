// The PerfMgt passes of a sweep. Each visits many agents at a time.
#pragma once

#include <functional>

#include "client/remote_agent.hpp"
#include "model/snapshot.hpp"

namespace pmad {

// The ports behind one LID.
using AgentPorts = std::vector<Port*>;

// The ports that have no error, and that `chosen` accepts if it is given.
std::vector<AgentPorts> by_agent(Ports& ports, const std::function<bool(const Port&)>& chosen = {});

struct HostAnswer {
  std::vector<Finding> findings;  // with the notes
  WallTime until;                 // by the host's clock
  std::vector<Rail> rails;
};

// Asks the pmad at a port about its host. The result is empty if that pmad gives no verdicts.
using AskForVerdict = std::function<Task<std::optional<HostAnswer>>(RemoteAgent&, const Port&)>;

struct ReadingOptions {
  RouteChoices route;
  AgentOptions on_hosts{.choice = AgentChoice::as_stock};  // switches are always read as stock programs do
  CounterSet wanted = kAllCounters;                        // others may be absent from the results
  bool fec_everywhere = false;                             // false leaves FEC's counters out
  AskForVerdict ask_for_verdict;
  std::function<void(size_t finished, size_t total)> progress = [](size_t, size_t) {};

  bool goes_through_pmad() const { return on_hosts.choice != AgentChoice::as_stock; }
};

// Gives each port its counters, or an error.
void read_counters(Router& router, const std::vector<AgentPorts>& agents, const ReadingOptions& options);
// Asks for the verdict at each port that was read through pmad, if the options want verdicts. A
// listed port also gets its host's rails.
HostVerdicts read_verdicts(Router& router, const std::vector<AgentPorts>& agents,
                           const ReadingOptions& options);
// Adds PortRcvData, against which undated errors are held.
void read_received_data(Router& router, const std::vector<AgentPorts>& agents, const ReadingOptions& options);

// Clears each port's errors, and stores the values after the clear. Returns what went wrong.
std::vector<std::string> clear_errors(Router& router, const std::vector<AgentPorts>& agents,
                                      const ReadingOptions& options);

}  // namespace pmad
