#include "source/layouts.hpp"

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
  };
}

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

SourceLayout standard_layout(const fs::path& folder) {
  SourceLayout layout{.folder = folder, .wide = kCastGroup};
  for (const auto& counter : kCounters) {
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
  if (is_there(port_folder / "counters")) return standard_layout(port_folder / "counters");
  const fs::path folder = port_folder / "hw_counters";
  for (const auto& table : driver_tables()) {
    if (is_there(folder / table.front().names.front())) return {folder, table, kAllCounters};
  }
  return {};
}

}  // namespace pmad
