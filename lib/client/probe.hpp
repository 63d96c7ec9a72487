// Who answers PerfMgt on a local port, found by sending to the port's own address.
#pragma once

#include <string>

#include "client/local_port.hpp"
#include "client/requester.hpp"

namespace pmad {

inline constexpr Duration kProbeTimeout = 450ms;

enum class Answerer : uint8_t { unknown, pmad, driver, other_agent, nobody };

std::string_view to_string(Answerer answerer);

struct ProbeResult {
  Answerer answerer = Answerer::unknown;
  std::string why_unknown;
  bool pmad_found = false;  // by discovery
  bool pmad_redirects = false;
};

// What the finding means for stock programs and for pmactl.
std::string explain(const ProbeResult& finding, bool is_roce);

Task<ProbeResult> probe_at(Requester& requester, Address qp1);
Task<ProbeResult> probe(Requester& requester, const LocalPort& port);
// The port's own QP1 on a full-member P_Key; on RoCE, once for each kind of address.
std::vector<Address> own_addresses(const LocalPort& port);

}  // namespace pmad
