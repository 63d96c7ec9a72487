#include "netdev/driver_names.hpp"

#include <algorithm>

#include "counters/table.hpp"

namespace pmad {
namespace {

using Names = std::initializer_list<std::string_view>;

// The sum of those that the driver has. A name's {} stands for the priority.
std::optional<uint64_t> sum_of(const Statistics& statistics, Names names, uint8_t priority = 0) {
  std::optional<uint64_t> sum;
  for (const std::string_view name : names) {
    if (const auto found = statistics.find(fmt::format(fmt::runtime(name), priority));
        found != statistics.end())
      sum = saturating_add(sum.value_or(0), found->second);
  }
  return sum;
}

}  // namespace

bool may_be_counted(std::string_view statistic) {
  return std::ranges::any_of(
      Names{"pause", "pfc_", "discard", "xoff", "dropped.nic", "link_down"},
      [&](std::string_view part) { return statistic.find(part) != std::string_view::npos; });
}

// In each list mlx5's names come first, then bnxt_en's, and then ice's.
void add_counts(const InterfaceFacts& facts, std::string_view member,
                std::map<std::string, uint64_t>& counts) {
  const Statistics& statistics = facts.statistics;
  const auto add = [&](std::string_view measure, std::optional<uint64_t> count,
                       std::optional<uint8_t> priority = {}) {
    if (count) counts[EthernetCounter{measure, priority, member}.name()] = *count;
    return count.has_value();
  };
  add(kCorrectedBits, facts.fec.corrected_bits);
  add(kUncorrectableBlocks, facts.fec.uncorrectable_blocks);
  add(kPauseStorms, sum_of(statistics, {"tx_pause_storm_error_events", "continuous_roce_pause_events"}));
  add(kPauseStormWarnings, sum_of(statistics, {"tx_pause_storm_warning_events"}));

  const DcbFacts dcb = facts.dcb.value_or(DcbFacts{});
  bool discards_by_priority = false;
  for (uint8_t priority = 0; priority < kPriorities; ++priority) {
    const bool has_pfc = (dcb.pfc_mask >> priority & 1) != 0;
    discards_by_priority |=
        add(has_pfc ? kLosslessDiscards : kRcvDiscards,
            sum_of(statistics, {"rx_prio{}_discards", "rx_prio{}_buf_discard", "rx_prio{}_cong_discard"},
                   priority),
            priority);
    if (!has_pfc) continue;
    add(kRcvPauses, dcb.pauses.at(priority).received, priority);
    add(kXmitPauses, dcb.pauses.at(priority).sent, priority);
    add(kRcvPauseTime, sum_of(statistics, {"rx_prio{}_pause_duration", "pfc_pri{}_rx_duration_us"}, priority),
        priority);
    add(kXmitPauseTime,
        sum_of(statistics, {"tx_prio{}_pause_duration", "pfc_pri{}_tx_duration_us"}, priority), priority);
  }
  if (!discards_by_priority)
    add(kRcvDiscards, sum_of(statistics, {"rx_discards_phy", "rx_stat_discard", "rx_dropped.nic"}));

  // A link has PFC or global pause, and mlx5 keeps the latter's durations in those of priority 0.
  if (dcb.pfc_mask != 0) return;
  if (!add(kRcvPauses, facts.global_pauses.received))
    add(kRcvPauses, sum_of(statistics, {"link_xoff_rx.nic"}));
  if (!add(kXmitPauses, facts.global_pauses.sent)) add(kXmitPauses, sum_of(statistics, {"link_xoff_tx.nic"}));
  add(kRcvPauseTime, sum_of(statistics, {"rx_global_pause_duration"}));
  add(kXmitPauseTime, sum_of(statistics, {"tx_global_pause_duration"}));
}

std::optional<uint64_t> physical_link_downs(const Statistics& statistics) {
  return sum_of(statistics, {"link_down_events_phy", "link_down_events", "link_down_events.nic"});
}

}  // namespace pmad
