#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "audit/rules.hpp"

namespace pmad {
namespace {

using ManagerState = ManagerInfo::State;

constexpr const char* kManagerSubject = "subnet manager";

// Without `state`, all that are not switched off.
std::vector<std::string> managers_in(const Audit& audit, std::optional<ManagerState> state = {}) {
  std::vector<std::string> texts;
  for (const Port& port : audit.snapshot.ports) {
    if (port.manager && port.manager->state == state.value_or(port.manager->state) &&
        port.manager->state != ManagerState::not_active)
      texts.push_back(manager_text(audit.name_of, port));
  }
  return texts;
}

// The last master may be where discovery could not look.
bool may_hide_the_master(const FabricSnapshot& snapshot) {
  const auto is_silent = [](const Port& port) {
    return port.is_unexplored() || (port.discovered && !port.link);
  };
  const auto was_master = [&](const Port& port) { return port.discovered && port.lid == snapshot.manager; };
  return std::ranges::any_of(snapshot.ports, is_silent) && std::ranges::none_of(snapshot.ports, was_master);
}

}  // namespace

void check_managers(Audit& audit) {
  std::vector<std::string> masters = managers_in(audit, ManagerState::master);
  if (masters.size() > 1) {
    audit.add(kManagerSubject, {.kind = "two_masters"_kind,
                                .severity = Severity::fault,
                                .count = masters.size(),
                                .subnet = SubnetEvidence{std::move(masters)}});
  } else if (masters.empty()) {
    const bool may_be_busy = !managers_in(audit, ManagerState::silent).empty() ||
                             !managers_in(audit, ManagerState::discovering).empty();
    audit.add(kManagerSubject,
              {.kind = "no_master"_kind,
               .severity = may_hide_the_master(audit.snapshot) ? Severity::unknown : Severity::fault,
               .subnet = SubnetEvidence{.ports = managers_in(audit), .may_be_busy = may_be_busy}});
  }
}

void check_standbys(Audit& audit) {
  if (managers_in(audit, ManagerState::master).size() == 1 &&
      managers_in(audit, ManagerState::standby).empty())
    audit.add(kManagerSubject, {.kind = "no_standby"_kind, .severity = Severity::note});
}

}  // namespace pmad
