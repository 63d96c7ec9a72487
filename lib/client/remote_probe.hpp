// What only a second host can find out about a port: how it looks from the wire.
#pragma once

#include "client/probe.hpp"
#include "client/routing.hpp"

namespace pmad {

enum class DiscoveryResult : uint8_t {
  answered,  // by pmad
  refused,   // by the kernel, where no pmad runs, or by firmware
  dropped,
};

// Of one partition.
struct RemoteFinding {
  Answerer answerer = Answerer::unknown;  // unknown if QP1 is silent
  DiscoveryResult discovery = DiscoveryResult::dropped;
  std::optional<Qpn> ud_qp;  // the one that pmad offers, or else the one that was named
  bool ud_qp_answers = false;

  bool is_reachable() const { return answerer != Answerer::unknown || ud_qp_answers; }
  // Empty where a refusal may as well mean that no pmad runs.
  std::optional<bool> passes_discovery() const;
};

Task<RemoteFinding> probe_remote(Router& router, Address qp1, std::optional<Qpn> named_qp);

}  // namespace pmad
