#include "output/advice.hpp"

#include "health/rules.hpp"

namespace pmad {
namespace {

constexpr std::string_view kReseatThenReplace =
    "Reseat and clean both ends. If that does not help, replace the cable, and after that try another port.";
constexpr std::string_view kWatchIt = "Nothing yet. Replace the cable if it gets worse.";

std::string_view advice_on_counts(const Finding& finding) {
  const CountClass count_class = rule_for(finding.counter).count_class;
  if (count_class == CountClass::remote_error)
    return "Another link damaged these packets. Look for its errors.";
  if (count_class == CountClass::discard)
    return "A cable does not cause this. If it goes on, look at routes, partitions and congestion.";
  if (finding.dating == Dating::undated && finding.severity > Severity::note)
    return "These counts may be old. Sweep again with --since, and if they rise, reseat or replace the "
           "cable.";
  return finding.is_fault() ? kReseatThenReplace : "";
}

}  // namespace

std::string_view advice_for(const Finding& finding) {
  using enum FindingKind;
  if (!finding.host_text.empty()) return "Run pmactl check -v and pmactl events on that host.";
  switch (finding.kind) {
    case outage:
      return finding.is_fault() ? "Check its power. Its cables are unlikely to have failed together."
                                : "Check its M_Key and its management processor. Its links are up.";
    case miswired: return "Move the cable to where it belongs, or correct the plan.";
    case not_active:
      return finding.state == LinkState::down
                 ? "Check that both nodes have power and that the cable is in. Then replace the cable."
                 : "Check that a subnet manager is running, and read its log.";
    case rate:
      return finding.is_fault() ? kReseatThenReplace
                                : "Nothing, if these cables or cards are of a slower kind.";
    case link_down:
    case bit_errors: return kReseatThenReplace;
    case errors: return advice_on_counts(finding);
    case module_alarm:
      return "Check the cooling and clean the fibre. If the alarm stays, replace the module.";
    case heat: return "Check the cooling.";
    case fec_margin:
    case raw_errors:
    case weak_lane: return kWatchIt;
    case restarting: return "Find out why that node restarts.";
    case silent: return "Check the M_Key, and whether the node at the far end has hung.";
    case saturated: return "Clear the counter with pmactl reset --clear-errors, and sweep again.";
    case congested: return "If jobs are slow, look at the routes and at the receiver behind this link.";
    case moved:
    case wrong_rail:
    case same_leaf:
    case few_uplinks:
    case loop:
    case unplanned: return "Check the cabling, unless this is meant.";
    case duplicate: return "Give each node a name and a GUID of its own.";
    default: return "";
  }
}

}  // namespace pmad
