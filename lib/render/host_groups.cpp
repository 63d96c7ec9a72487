#include "render/host_groups.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <tuple>

#include "model/host_ranges.hpp"

namespace pmad {
namespace {

constexpr size_t kFewestHostsOfAGroup = 3;

using Hosts = std::vector<const Subject*>;

Period period_of(const Subject& subject) { return subject.worst().period.value_or(Period{}); }

auto likeness_of(const Subject& subject) {
  const Finding& worst = subject.worst();
  const auto& known = subject.life ? subject.life->known : std::nullopt;
  return std::tuple(worst.kind, worst.severity, worst.lasts, worst.has_restarted, worst.is_planned,
                    subject.has_ended(), known ? known->id : "");
}

Subject outage_of(const Hosts& group) {
  Subject all = *group.front();
  auto outage = std::make_shared<Outage>(Outage{.is_host = true});
  Finding finding = all.worst();
  std::vector<std::string> hosts;
  for (const Subject* host : group) {
    hosts.push_back(host->host_away);
    finding.period = hull_of(finding.period.value_or(Period{}), period_of(*host));
    if (host->outage) std::ranges::copy(host->outage->links, std::back_inserter(outage->links));
    if (host->far) outage->links.push_back({host->near, *host->far});
    outage->is_silent = host->outage && host->outage->is_silent;
  }
  outage->nodes = {all.near.node};
  outage->name = fold_hosts(std::move(hosts));
  if (all.outage) finding.count = outage->links.size();
  all.kind = Subject::Kind::outage;
  all.far.reset();
  all.outage = outage;
  all.notes = {finding};
  if (all.faults.empty()) return all;
  all.faults = {{finding.period.value_or(Period{}), finding.lasts, std::exchange(all.notes, {}),
                 all.faults.front().use}};
  return all;
}

std::vector<Hosts> groups_in(const Report& report) {
  Hosts hosts;
  for (const Subject& subject : report.subjects) {
    if (!subject.host_away.empty() && subject.faults.size() <= 1) hosts.push_back(&subject);
  }
  std::ranges::stable_sort(
      hosts, {}, [](const Subject* host) { return std::pair(likeness_of(*host), period_of(*host).since); });
  std::vector<Hosts> groups;
  for (const Subject* last = nullptr; const Subject* host : hosts) {
    if (last == nullptr || likeness_of(*last) != likeness_of(*host) ||
        period_of(*host).since - period_of(*last).since > kOneEvent)
      groups.emplace_back();
    groups.back().push_back(last = host);
  }
  std::erase_if(groups, [](const Hosts& group) { return group.size() < kFewestHostsOfAGroup; });
  return groups;
}

}  // namespace

std::vector<HostGroup> host_groups(const Report& report) {
  std::vector<HostGroup> groups;
  for (const Hosts& hosts : groups_in(report)) groups.push_back({outage_of(hosts), hosts});
  return groups;
}

std::vector<Subject> one_for_each_event(const Report& report) {
  const std::vector<HostGroup> groups = host_groups(report);
  std::map<const Subject*, const HostGroup*> group_of;
  for (const HostGroup& group : groups) {
    for (const Subject* host : group.hosts) group_of[host] = &group;
  }
  std::vector<Subject> subjects;
  for (const Subject& subject : report.subjects) {
    const auto group = group_of.find(&subject);
    if (group == group_of.end() && !subject.is_of_a_restart) subjects.push_back(subject);
    if (group != group_of.end() && group->second->hosts.front() == &subject)
      subjects.push_back(group->second->outage);
  }
  return subjects;
}

}  // namespace pmad
