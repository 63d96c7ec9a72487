#include "sampling/hardware_clear.hpp"

#include "counters/attributes.hpp"
#include "transport/transports.hpp"

namespace pmad {

ClearResult clear_hardware_errors(const PortId& port, const Claim* claim,
                                  const std::function<void()>& sample) {
  const Mad set = counters_request(Method::set, kBasic, port.number, kClearedInHardware);
  if (claim != nullptr) {
    sample();
    return claim->ask_driver(set) ? ClearResult::sent : ClearResult::not_the_driver;
  }
  const Answerer answerer = probe_port(port, open_umad_transport).answerer;
  if (answerer == Answerer::unknown) return ClearResult::unknown;
  if (answerer != Answerer::driver) return ClearResult::not_the_driver;
  try {
    const std::vector<Address> own = own_addresses(read_local_port(port));
    if (own.empty()) return ClearResult::unknown;
    const auto transport = open_umad_transport(port);
    sample();
    // Once only: a repeat would erase counts that no sample has seen.
    transport->send(set, own.front(), 1s);
    std::vector<Mad> replies;
    transport->receive(Clock::now() + 1s, replies);
    return ClearResult::sent;
  } catch (const std::runtime_error&) {
    return ClearResult::unknown;
  }
}

}  // namespace pmad
