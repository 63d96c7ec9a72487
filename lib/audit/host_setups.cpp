// Finds the few RoCE hosts that are set up unlike most.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "audit/rules.hpp"
#include "judge/odd_setups.hpp"
#include "model/listed_hosts.hpp"
#include "model/name_forms.hpp"

namespace pmad {
namespace {

// Fewer rails of one name have no majority.
constexpr size_t kFewestCompared = 3;

struct HostRail {
  const Port* entry;
  std::string host;
  const Rail* rail;
};
using HostRails = std::vector<const HostRail*>;

// The rails that have one odd value in place of one usual value.
struct Oddity {
  HostRails odd;
  std::set<std::string_view> usual_hosts;
};
using Oddities = std::map<std::pair<std::string, std::string>, Oddity>;

// `judged` are those among `rails` that may be called odd.
void compare_rails(const HostRails& rails, const std::set<const HostRail*>& judged, SetupItem item,
                   Oddities& oddities) {
  std::vector<std::string_view> values;
  values.reserve(rails.size());
  for (const HostRail* one : rails) values.emplace_back(one->rail->setup[item]);
  for (const OddSetting& setting : odd_settings(values)) {
    Oddity& oddity = oddities[{setting.value, setting.usual}];
    for (const size_t place : setting.places) {
      if (judged.contains(rails[place])) oddity.odd.push_back(rails[place]);
    }
    for (const size_t place : setting.usual_places) oddity.usual_hosts.insert(rails[place]->host);
  }
}

// A host's storage rail may rightly differ from its others, so a rail is held against those of its name. One
// with a rare name is held against all.
Oddities oddities_in(const std::vector<HostRail>& rails, const SetupItemInfo& item) {
  std::map<std::string_view, std::map<std::string_view, HostRails>> by_model_and_name;
  for (const HostRail& one : rails) {
    const bool needs_model = item.compared_with == SetupItemInfo::Peers::same_model;
    by_model_and_name[needs_model ? std::string_view(one.rail->model) : ""][one.rail->port].push_back(&one);
  }
  Oddities oddities;
  for (const auto& [model, by_name] : by_model_and_name) {
    HostRails all;
    std::set<const HostRail*> rare;
    for (const auto& [name, named] : by_name) {
      all.insert(all.end(), named.begin(), named.end());
      named.size() < kFewestCompared ? rare.insert(named.begin(), named.end())
                                     : compare_rails(named, {named.begin(), named.end()}, item.id, oddities);
    }
    if (!rare.empty()) compare_rails(all, rare, item.id, oddities);
  }
  return oddities;
}

void add_oddity(Audit& audit, const SetupItemInfo& item, OddSetting setting, Oddity oddity) {
  if (oddity.odd.empty()) return;
  std::set<std::string> hosts;
  std::set<const Port*> entries;
  const HostRail& first = *oddity.odd.front();
  bool is_one_of_several_rails = first.entry->pmad->rails.size() > 1;
  for (const HostRail* one : oddity.odd) {
    hosts.insert(one->host);
    entries.insert(one->entry);
    oddity.usual_hosts.erase(one->host);
    is_one_of_several_rails &= one->rail->port == first.rail->port;
  }
  // A difference between the rails of one host is reported by that host's own verdict.
  if (oddity.usual_hosts.empty()) return;
  if (is_one_of_several_rails) setting.value += " on " + first.rail->port;
  Finding finding = setting.finding("odd_hosts"_kind, item, oddity.usual_hosts.size());
  const std::string names = fold_hosts({hosts.begin(), hosts.end()});
  finding.subnet = SubnetEvidence{.hosts = names};
  PortList ports(entries.begin(), entries.end());
  std::ranges::sort(ports, {}, &Port::self);
  audit.add(names, std::move(finding), ports);
}

}  // namespace

void check_host_setups(Audit& audit) {
  const Ports& ports = audit.snapshot.ports;
  const std::set<std::string> namesakes = namesakes_among(ports);
  std::vector<HostRail> rails;
  PortList unread;
  for (const Port& port : ports) {
    if (!port.pmad) continue;
    const auto& [totals_id, host, own, judged_until, its_rails] = *port.pmad;
    const bool has_a_name = !is_nameless(host) && !namesakes.contains(host);
    for (const Rail& rail : its_rails)
      rails.push_back({&port, has_a_name ? host : port.self.node->name, &rail});
    if (!judged_until || (!its_rails.empty() && its_rails.front().setup == RailSetup()))
      unread.push_back(&port);
  }
  for (const SetupItemInfo& item : kSetupItems) {
    if (item.compared_with == SetupItemInfo::Peers::none) continue;
    for (auto& [values, oddity] : oddities_in(rails, item))
      add_oddity(audit, item, {values.first, values.second}, std::move(oddity));
  }
  // A sweep that was saved before hosts told their set-up has nothing to compare.
  if (unread.empty() || rails.empty()) return;
  audit.add("set-up",
            {.kind = "not_checked"_kind,
             .severity = Severity::note,
             .subnet = SubnetEvidence{.hosts = owners_of(unread)}},
            unread);
}

}  // namespace pmad
