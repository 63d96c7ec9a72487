// The counters that a history keeps and a threshold can name.
#pragma once

#include <algorithm>

#include "counters/ethernet.hpp"
#include "counters/table.hpp"

namespace pmad {

// The driver's counters that tell of lost packets and repeated requests, as mlx5, bnxt_re, irdma and rxe
// name them.
inline constexpr auto kRetransmissionCounters = std::to_array<std::string_view>(
    {"local_ack_timeout_err", "packet_seq_err", "out_of_sequence", "implied_nak_seq_err", "rnr_nak_retry_err",
     "req_transport_retries_exceeded", "roce_adp_retrans", "roce_slow_restart", "to_retransmits",
     "seq_err_naks_rcvd", "max_retry_exceeded", "RetransSegs", "completer_retry_err", "rcvd_seq_err",
     "out_of_seq_request", "retry_exceeded_err"});

// The error counters, PortXmitWait, kRetransmissionCounters, and the Ethernet measures that are no times.
inline bool takes_threshold(std::string_view name) {
  if (const auto counter = find_counter(name)) return kErrorsAndWait[*counter];
  const auto is_among = [&](const auto& names) { return std::ranges::count(names, name) > 0; };
  if (name == kRcvPauseTime || name == kXmitPauseTime) return false;
  return is_among(kRetransmissionCounters) || is_among(kCongestionMeasures) || is_among(kEthernetErrors);
}

}  // namespace pmad
