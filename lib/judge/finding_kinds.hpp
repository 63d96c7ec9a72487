// Every kind of finding, with its label, rank, wording and advice.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace pmad {

// Which of a kind's findings a row is for. A finding takes the first row that fits.
enum class KindCase : uint8_t {
  any,
  fault,
  warning,
  link_is_down,
  discard,
  remote_error,
  dead_connection,
  undated,
  restart
};

struct KindRow {
  std::string_view name;   // in JSON
  std::string_view label;  // of a row in a report, and in metrics
  int rank = 0;            // among findings of one severity the lowest comes first, so causes precede effects
  KindCase applies_to = KindCase::any;
  bool is_state = false;     // it holds for a time and can end, unlike a count
  std::string_view wording;  // finding_text.cpp has the fields
  std::string_view advice;
};

inline constexpr bool kState = true;
inline constexpr bool kCount = false;
inline constexpr std::string_view kReseat =
    "Reseat and clean both ends. If that does not help, replace the cable, and after that try another port.";
inline constexpr std::string_view kSuspectThePort =
    "A new cable did not help, so suspect a port. Try another port of the switch, and then another adapter.";
inline constexpr std::string_view kWatchIt = "Nothing yet. Replace the cable if it gets worse.";
inline constexpr std::string_view kCleanIt =
    "These errors are still corrected. Reseat and clean both ends when the link is idle.";
inline constexpr std::string_view kCheckCabling = "Check the cabling, unless this is meant.";
inline constexpr std::string_view kCheckPartitions = "Check the subnet manager's partitions.";
inline constexpr std::string_view kSetUpAlike = "Set it up as the others are, unless this is meant.";
inline constexpr std::string_view kFindTheStall =
    "The adapter could not pass on what it received, which stalls other hosts too. "
    "Check its PCIe link and the kernel's log.";
inline constexpr std::string_view kMayBeOld =
    "These counts may be old. Sweep again with --since, and if they rise, reseat or replace the cable.";

// clang-format off
inline constexpr auto kFindingKinds = std::to_array<KindRow>({
    {"no_master", "manager", 5, KindCase::any, kState, "no master {answers}{ports}",
     "Start a subnet manager, or read its log. Until then no link comes up and nothing is rerouted."},
    {"two_masters", "manager", 5, KindCase::any, kState, "{count} masters {answer}{ports}",
     "Give them one SM key, or stop all but one."},
    {"no_standby", "manager", 215, KindCase::any, kState, "there is no standby",
     "Start a second subnet manager on another host."},
    {"duplicate_address", "address", 7, KindCase::any, kState, "{count} nodes {have} it{ports}",
     "For a LID, have the subnet manager sweep again. For a GUID, correct one node's firmware."},
    {"outage", "outage", 10, KindCase::restart, kState, "restarted, and took down {links}",
     "Find out why it restarted. No cable needs replacing."},
    {"outage", "outage", 10, KindCase::fault, kState, "{was}gone from the fabric, with {links}",
     "Check its power. Its cables are unlikely to have failed together."},
    {"outage", "silent", 160, KindCase::any, kState, "no answer to discovery, with {links}",
     "Check its M_Key and its management processor. Its links are up."},
    {"deadlock", "deadlock", 15, KindCase::any, kCount, "every uplink stalled: {count} packets grew too old",
     "Look for a credit loop in the routes, and for a receiver that has hung. No cable needs replacing."},
    {"credit_loop", "credits", 16, KindCase::fault, kState, "{links} wait for each other on {detail}{ports}",
     "Choose a routing engine that suits this topology, such as updn or ftree."},
    {"credit_loop", "credits", 16, KindCase::any, kState,
     "{links} wait for each other unless SLs part them, and {detail}{ports}"},
    {"miswired", "miswired", 20, KindCase::any, kState, "{was}plugged into {far_end}, belongs in {detail}",
     "Move the cable to where it belongs, or correct the plan."},
    {"missing", "down", 30, KindCase::any, kState, "{missing}", "Check the adapter and the kernel's log."},
    {"not_active", "down", 30, KindCase::link_is_down, kState, "link {is} down{reason}",
     "Check that both nodes have power and that the cable is in. Then replace the cable."},
    {"not_active", "down", 30, KindCase::any, kState, "{stays} in {state}; check the subnet manager",
     "Check that a subnet manager is running, and read its log."},
    {"member_lost", "bond", 32, KindCase::any, kState, "{detail}",
     "The bond goes on with less bandwidth or without a spare. Check that member's cable and switch port."},
    {"unreachable", "routes", 35, KindCase::any, kState, "{sends} {entries} {detail}, so {cut}",
     "Have the subnet manager sweep again, and read its log."},
    {"pkeys_differ", "partition", 36, KindCase::any, kState, "{detail}", kCheckPartitions},
    {"isolated", "partition", 36, KindCase::any, kState, "{each_of}{can} talk to no other host: it {detail}",
     kCheckPartitions},
    {"odd_pkeys", "partition", 36, KindCase::any, kState, "{each_of}{detail}", kCheckPartitions},
    {"link_settings", "settings", 37, KindCase::any, kState, "{detail}",
     "Reset the link, so that the subnet manager sets both ends again."},
    {"dropped_sl", "settings", 37, KindCase::any, kState, "{each_of}maps {detail} to VL15, which drops its packets",
     "Check the subnet manager's QoS settings."},
    {"small_mtu", "settings", 38, KindCase::any, kState, "MTU {count}, most links have {usual}",
     "Check the MTU that the adapter's firmware allows."},
    {"rate", "degraded", 40, KindCase::fault, kState, "{runs} at {rates}", kReseat},
    {"rate", "slow", 210, KindCase::any, kState, "{runs} at {rates}",
     "Nothing, if these cables or cards are of a slower kind."},
    {"pcie", "degraded", 45, KindCase::any, kState, "{detail}", "Reseat the adapter, and check its slot."},
    {"gid_moved", "gid", 46, KindCase::any, kCount, "an address moved {detail}{doubt}",
     "That breaks its connections. Find out what removes and adds addresses, and check the index that jobs name."},
    {"no_verbs", "down", 46, KindCase::any, kState, "{detail}", "Check that the module ib_uverbs is loaded."},
    {"odd_rail", "odd", 50, KindCase::any, kState, "{setting}, {count} like rails have {usual_setting}", kSetUpAlike},
    {"odd_hosts", "odd", 50, KindCase::any, kState, "{setting}, {count} others have {usual_setting}", kSetUpAlike},
    {"moved", "moved", 60, KindCase::any, kState, "moved from {detail}", kCheckCabling},
    {"wrong_rail", "rail", 70, KindCase::any, kState, "other hosts have {detail} on this leaf", kCheckCabling},
    {"same_leaf", "same_leaf", 80, KindCase::any, kState, "on the same leaf as {detail}", kCheckCabling},
    {"few_uplinks", "uplinks", 90, KindCase::any, kState, "{count} uplink{s}, most leaves have {usual}",
     kCheckCabling},
    {"loop", "loop", 100, KindCase::any, kState, "the switch is cabled to itself", kCheckCabling},
    {"duplicate", "duplicate", 110, KindCase::any, kState, "{detail}",
     "Give each node a name and a GUID of its own."},
    {"bit_errors", "marginal", 135, KindCase::warning, kCount, "{error_rate} (limit {rate_limit})", kCleanIt},
    {"bit_errors", "errors", 120, KindCase::undated, kCount, "{error_rate} (limit {rate_limit})", kMayBeOld},
    {"bit_errors", "errors", 120, KindCase::any, kCount, "{error_rate} (limit {rate_limit})", kReseat},
    {"link_down", "errors", 120, KindCase::undated, kCount, "{counted}", kMayBeOld},
    {"link_down", "errors", 120, KindCase::any, kCount, "link went down{times}{ends}{reason}{doubt}", kReseat},
    {"member_down", "bond", 120, KindCase::any, kCount, "bond member {member} went down{times}{reason}{doubt}", kReseat},
    {"pause_storm", "storm", 118, KindCase::warning, kCount, "came close to a pause storm{times}{place}{doubt}",
     kFindTheStall},
    {"pause_storm", "storm", 118, KindCase::any, kCount, "had a pause storm{times}{place}{doubt}", kFindTheStall},
    {"errors", "discards", 150, KindCase::discard, kCount, "{counted}",
     "A cable does not cause this. If it goes on, look at routes, partitions and congestion."},
    {"errors", "errors", 120, KindCase::remote_error, kCount, "{counted}",
     "Another link damaged these packets. Look for its errors."},
    {"errors", "errors", 120, KindCase::undated, kCount, "{counted}", kMayBeOld},
    {"errors", "errors", 120, KindCase::fault, kCount, "{counted}", kReseat},
    {"errors", "errors", 120, KindCase::any, kCount, "{counted}"},
    {"retransmissions", "errors", 123, KindCase::dead_connection, kCount, "{connections} died after all retries{doubt}",
     "The peer had gone, or the path lost every packet. Check the job's other hosts, and sweep the fabric."},
    {"retransmissions", "errors", 125, KindCase::any, kCount, "{counted}",
     "Something on the path loses packets. Sweep the fabric."},
    {"lossless_discards", "discards", 124, KindCase::any, kCount, "dropped {packets}{place} despite PFC{doubt}",
     "Check that the switch honours pauses on this priority, and that the buffers suit the cable's length."},
    {"paused", "paused", 126, KindCase::warning, kState, "{pauses}",
     "A host that pauses the switch cannot keep up. If the switch pauses it, look for a host that does."},
    {"paused", "paused", 221, KindCase::any, kCount, "{pauses}"},
    {"diagnosis", "firmware", 128, KindCase::any, kState, "the firmware reports {complaint}", kReseat},
    {"module_alarm", "module", 130, KindCase::any, kState, "{gauge} (alarm at {limit})",
     "Check the cooling and clean the fibre. If the alarm stays, replace the module."},
    {"weak_lane", "module", 130, KindCase::any, kState, "{gauge} (weak)", kWatchIt},
    {"heat", "module", 130, KindCase::any, kState, "{gauge} (hot)", "Check the cooling."},
    {"fec_margin", "marginal", 140, KindCase::any, kState, "FEC had {symbols} to spare", kWatchIt},
    {"raw_errors", "errors", 120, KindCase::fault, kState, "{error_rate} (limit {rate_limit})", kReseat},
    {"raw_errors", "marginal", 135, KindCase::warning, kState, "{error_rate} (limit {rate_limit})", kCleanIt},
    {"raw_errors", "marginal", 140, KindCase::any, kState, "{error_rate} (far above like cables)", kWatchIt},
    {"silent", "silent", 160, KindCase::any, kState, "{detail}",
     "Check the M_Key, and whether the node at the far end has hung."},
    {"unread", "unknown", 170, KindCase::any, kState, "{detail}"},
    {"phy_unread", "unknown", 175, KindCase::any, kState, "the physical layer was not read in full"},
    {"unreadable", "unknown", 170, KindCase::any, kState, "{unreadable}"},
    {"restarting", "unstable", 190, KindCase::any, kCount, "{peer} keeps restarting: {counted}",
     "Find out why that node restarts."},
    {"restarted", "restarted", 200, KindCase::any, kCount, "{peer} restarted: {counted}"},
    {"not_checked", "unknown", 180, KindCase::any, kState, "not read{at_hosts}"},
    {"imbalance", "balance", 216, KindCase::any, kState, "{detail}",
     "If jobs are slow, look at the routing engine and its order of ports."},
    {"mixed_firmware", "versions", 217, KindCase::any, kState, "firmware {detail}{at_hosts}"},
    {"congested", "congested", 220, KindCase::any, kCount, "{waiting}",
     "If jobs are slow, look at the routes and at the receiver behind this link."},
    {"ecn", "congested", 222, KindCase::any, kCount, "{counted}"},
    {"saturated", "saturated", 230, KindCase::any, kCount, "{counter} is saturated",
     "Clear the counter with pmactl reset --clear-errors."},
    {"unplanned", "unplanned", 240, KindCase::any, kState, "not in the plan", kCheckCabling},
    {"no_sample", "unknown", 250, KindCase::any, kState, "gave no fresh sample in time"},
    {"not_watched", "unknown", 250, KindCase::any, kState, "is not watched; see pmactl doctor"},
    {"no_port", "unknown", 250, KindCase::any, kState, "{detail}"},
    {"no_history", "unknown", 250, KindCase::any, kState, "{detail}"},
    {"bad_window", "unknown", 250, KindCase::any, kState, "{detail}"},
    {"timeout", "unknown", 250, KindCase::any, kState, "{detail}"},
    {"error", "unknown", 250, KindCase::any, kState, "{detail}"},
    // From a newer pmad.
    {"other", "unknown", 250, KindCase::any, kState, "{detail}"},
});
// clang-format on

struct FindingKind {
  uint8_t first_row = 0;

  static constexpr std::optional<FindingKind> named(std::string_view name) {
    for (size_t row = 0; row < kFindingKinds.size(); ++row) {
      if (kFindingKinds[row].name == name) return FindingKind{static_cast<uint8_t>(row)};
    }
    return std::nullopt;
  }
  constexpr std::string_view name() const { return kFindingKinds[first_row].name; }
  constexpr auto operator<=>(const FindingKind&) const = default;
};

// A name that the table lacks does not compile.
consteval FindingKind operator""_kind(const char* name, size_t size) {
  return FindingKind::named({name, size}).value();  // NOLINT(bugprone-unchecked-optional-access)
}

}  // namespace pmad
