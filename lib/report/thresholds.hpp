// The threshold file of ibqueryerrors: on each line a counter's name, "=", and a number in C notation.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace pmad {

inline constexpr size_t kMaxThresholdFileSize = size_t{64} * 1024;

// The driver's counters that tell of lost packets and repeated requests, as mlx5, bnxt_re, irdma and rxe
// name them.
inline constexpr auto kRetransmissionCounters = std::to_array<std::string_view>(
    {"local_ack_timeout_err", "packet_seq_err", "out_of_sequence", "implied_nak_seq_err", "rnr_nak_retry_err",
     "req_transport_retries_exceeded", "roce_adp_retrans", "roce_slow_restart", "to_retransmits",
     "seq_err_naks_rcvd", "max_retry_exceeded", "RetransSegs", "completer_retry_err", "rcvd_seq_err",
     "out_of_seq_request", "retry_exceeded_err"});

// By counter name. A count is a fault when it is strictly above its threshold.
using Thresholds = std::map<std::string, uint64_t, std::less<>>;

// The error counters, PortXmitWait, and kRetransmissionCounters.
bool takes_threshold(std::string_view name);

struct ThresholdFile {
  Thresholds thresholds;
  std::vector<std::string> warnings;  // one for each name that is passed over, as ibqueryerrors does
};

// Throws with file and line.
ThresholdFile parse_thresholds(std::string_view text, const std::string& file_name);

}  // namespace pmad
