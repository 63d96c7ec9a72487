#include "sysfs/layouts.hpp"

#include <algorithm>

namespace pmad {
namespace {

constexpr bool kOctets = true;
constexpr bool kOptional = true;

// One table for each RoCE driver. The first name identifies it.
std::vector<std::vector<CounterFiles>> driver_tables() {
  return {
      {
          // rxe, which counts octets only in newer kernels
          {kXmitPackets, {"sent_pkts"}},
          {kRcvPackets, {"rcvd_pkts"}},
          {kXmitData, {"sent_bytes"}, kOctets, kOptional},
          {kRcvData, {"rcvd_bytes"}, kOctets, kOptional},
          {kLinkDowns, {"link_downed"}},
          {kXmitDiscards, {"send_err"}},
      },
      {
          // bnxt_re
          {kXmitPackets, {"tx_pkts"}},
          {kRcvPackets, {"rx_pkts"}},
          {kXmitData, {"tx_bytes"}, kOctets},
          {kRcvData, {"rx_bytes"}, kOctets},
          {kRcvErrors, {"rx_roce_errors", "rx_roce_discards"}},
          {kXmitDiscards, {"tx_roce_discards"}, !kOctets, kOptional},
      },
      {
          // irdma
          {kXmitPackets, {"ip4OutPkts", "ip6OutPkts"}},
          {kRcvPackets, {"ip4InPkts", "ip6InPkts"}},
          {kXmitData, {"ip4OutOctets", "ip6OutOctets"}, kOctets},
          {kRcvData, {"ip4InOctets", "ip6InOctets"}, kOctets},
          {kMulticastXmitPackets, {"ip4OutMcastPkts", "ip6OutMcastPkts"}},
          {kMulticastRcvPackets, {"ip4InMcastPkts", "ip6InMcastPkts"}},
          {kRcvErrors, {"ip4InDiscards", "ip6InDiscards", "ip4InTruncatedPkts", "ip6InTruncatedPkts"}},
          {kXmitDiscards, {"ip4OutNoRoutes", "ip6OutNoRoutes"}},
      },
      {
          // hns, which counts no octets
          {kXmitPackets, {"tx_pkt"}},
          {kRcvPackets, {"rx_pkt"}},
          {kRcvErrors, {"rx_err_pkt"}},
          {kXmitDiscards, {"tx_err_pkt"}},
      },
      {
          // ionic
          {kXmitPackets, {"tx_rdma_ucast_pkts", "tx_rdma_mcast_pkts"}},
          {kRcvPackets, {"rx_rdma_ucast_pkts", "rx_rdma_mcast_pkts"}},
          {kXmitData, {"tx_rdma_ucast_bytes", "tx_rdma_mcast_bytes"}, kOctets},
          {kRcvData, {"rx_rdma_ucast_bytes", "rx_rdma_mcast_bytes"}, kOctets},
          {kUnicastXmitPackets, {"tx_rdma_ucast_pkts"}},
          {kUnicastRcvPackets, {"rx_rdma_ucast_pkts"}},
          {kMulticastXmitPackets, {"tx_rdma_mcast_pkts"}},
          {kMulticastRcvPackets, {"rx_rdma_mcast_pkts"}},
      },
  };
}

// On RoCE, and on any virtual function, mlx4 fills in the traffic counters and leaves the others zero.
bool counts_traffic_alone(const fs::path& port_folder) {
  const fs::path function = port_folder / "../../device";
  return driver_of(function) == "mlx4_core" &&
         (read_attribute(port_folder / "link_layer") == "Ethernet" || is_there(function / "physfn"));
}

SourceLayout standard_layout(const fs::path& port_folder) {
  const fs::path folder = port_folder / "counters";
  const CounterSet filled_in = counts_traffic_alone(port_folder) ? kTrafficGroup : kAllCounters;
  SourceLayout layout{.folder = folder, .wide = kCastGroup};
  for (const auto& counter : kCounters) {
    if (!filled_in[counter.id]) continue;
    layout.counters.push_back({.counter = counter.id,
                               .names = {std::string(counter.file)},
                               .optional = kCastGroup[counter.id] || counter.id == kQp1Dropped});
  }
  // The kernel adds the unicast files only where the traffic counters have 64 bits.
  if (is_there(folder / kCounters[kUnicastXmitPackets].file)) layout.wide |= kTrafficGroup;
  return layout;
}

}  // namespace

SourceLayout find_layout(const fs::path& port_folder) {
  // bnxt_re's counters/ has the low 8 or 16 bits of the errors in its hw_counters/.
  const bool is_bnxt_re = is_there(port_folder / "hw_counters/rx_roce_discards");
  return is_there(port_folder / "counters") && !is_bnxt_re ? standard_layout(port_folder)
                                                           : find_driver_layout(port_folder);
}

SourceLayout find_driver_layout(const fs::path& port_folder) {
  const fs::path folder = port_folder / "hw_counters";
  for (const auto& table : driver_tables()) {
    if (is_there(folder / table.front().names.front())) return {folder, table, kAllCounters};
  }
  return {};
}

bool is_driver_gauge(std::string_view name) {
  // These gauges are all bnxt_re's.
  return name.starts_with("active_") || name.starts_with("watermark_") || name == "db_fifo_register";
}

bool driver_counters_wrap(std::span<const std::string> names) {
  return std::ranges::count(names, "out_of_buffer") != 0;  // mlx5
}

}  // namespace pmad
