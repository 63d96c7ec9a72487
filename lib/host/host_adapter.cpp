#include "host/host_adapter.hpp"

namespace pmad {
namespace {

std::optional<Finding> judge_pcie(const Condition& condition, size_t place) {
  const PcieHop& hop = condition.adapter->pcie[place];
  const auto below = [&](const PcieLink& better, Severity severity, std::string_view why) {
    return Finding{.kind = "pcie"_kind,
                   .severity = severity,
                   .is_remembered = severity == Severity::fault,
                   .value = hop.link.lanes * hop.link.gigatransfers,
                   .limit = better.lanes * better.gigatransfers,
                   .detail = fmt::format("PCIe{}{} is {}, {} {}", hop.address.empty() ? "" : " uplink of ",
                                         hop.address, hop.link.name(), why, better.name())};
  };
  const std::vector<PcieLink>& best = condition.expected->pcie;
  if (place < best.size() && hop.link.is_below(best[place]))
    return below(best[place], Severity::fault, "was");
  if (condition.expected->is_accepted || !hop.allowed || !hop.link.is_below(*hop.allowed))
    return std::nullopt;
  return below(*hop.allowed, Severity::warning, "could be");
}

void judge_members(const Condition& condition, const EthernetReading& present,
                   std::vector<Finding>& findings) {
  const auto add = [&](std::string_view member, std::string text) {
    findings.push_back({.kind = "member_lost"_kind,
                        .severity = Severity::fault,
                        .counter = std::string(member),
                        .is_remembered = true,
                        .detail = std::move(text)});
  };
  for (const std::string& name : *condition.lost_members) {
    if (condition.expected->spare_members.contains(name)) continue;
    const auto member = present.members.find(name);
    const std::string reason = member == present.members.end() ? "" : member->second.down_reason;
    add(name, fmt::format("bond member {} is down{}", name, reason.empty() ? "" : " (" + reason + ")"));
  }
  if (condition.members < condition.expected->members)
    add("", fmt::format("bond has {} of its {} members", condition.members, condition.expected->members));
}

}  // namespace

std::vector<Finding> judge_adapter(const Condition& condition, const EthernetReading& present) {
  std::vector<Finding> findings;
  for (size_t place = 0; place < condition.adapter->pcie.size(); ++place) {
    if (auto finding = judge_pcie(condition, place)) findings.push_back(std::move(*finding));
  }
  if (condition.has_state(LinkState::active) && condition.adapter->lacks_verbs) {
    findings.push_back({.kind = "no_verbs"_kind,
                        .severity = Severity::fault,
                        .detail = "has no uverbs file, so no job can open it"});
  }
  if (!condition.has_state(LinkState::missing)) judge_members(condition, present, findings);
  return findings;
}

}  // namespace pmad
