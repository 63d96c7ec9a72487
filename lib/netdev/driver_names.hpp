// From each driver's names for its counts to pmad's. docs/roce.md says which drivers were read.
#pragma once

#include <array>
#include <utility>

#include "counters/ethernet.hpp"
#include "history/ethernet_reading.hpp"
#include "netdev/interface_facts.hpp"

namespace pmad {

// A quick test that passes every statistic that is used below. A driver has thousands.
bool may_be_counted(std::string_view statistic);

// Adds an interface's counts. `member` is its name if it is in a bond, and otherwise empty.
void add_counts(const InterfaceFacts& facts, std::string_view member,
                std::map<std::string, uint64_t>& counts);

// Unlike the carrier's losses, they leave out what the driver did in software.
std::optional<uint64_t> physical_link_downs(const Statistics& statistics);

// The files of hw_counters/ that tell of ECN, as mlx5, bnxt_re and irdma name them. Those of a measure are
// added up.
inline constexpr auto kEcnFiles = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"np_ecn_marked_roce_packets", kEcnMarks},
    {"np_cnp_sent", kXmitCnps},
    {"rp_cnp_handled", kRcvCnps},
    {"rp_cnp_ignored", kRcvCnps},
    {"rx_ecn_marked_pkts", kEcnMarks},
    {"tx_cnp_pkts", kXmitCnps},
    {"rx_cnp_pkts", kRcvCnps},
    {"RxECNMrkd", kEcnMarks},
    {"cnpSent", kXmitCnps},
    {"cnpHandled", kRcvCnps},
    {"cnpIgnored", kRcvCnps},
});

}  // namespace pmad
