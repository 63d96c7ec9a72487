// The hosts whose own links have an open fault, and those that may return, as Slurm host lists.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "model/host_ranges.hpp"
#include "model/name_forms.hpp"
#include "render/outputs.hpp"
#include "render/report_text.hpp"

namespace pmad {
namespace {

constexpr size_t kLongestReason = 200;

// A host names its own adapters, so its name could hold a range or a comma.
bool is_plain(std::string_view host) {
  const auto is_of_a_name = [](char c) {
    return is_letter(c) || (c >= '0' && c <= '9') || c == '-' || c == '_' || c == '.';
  };
  return !host.starts_with('-') && std::ranges::all_of(host, is_of_a_name);
}

std::vector<std::string> hosts_of(const Subject& subject) {
  std::vector<std::string> hosts;
  if (subject.outage) {
    hosts = subject.outage->hosts_cut_off;
    hosts.insert(hosts.end(), subject.outage->hosts_weakened.begin(), subject.outage->hosts_weakened.end());
  }
  // An adapter without a name is listed by its GUID.
  std::erase_if(hosts, [](const std::string& host) { return host.starts_with("0x"); });
  for (const PortRef& end : ends_of(subject)) {
    if (end.node->role == Role::adapter && !is_nameless(end.node->name))
      hosts.emplace_back(host_of(end.node->name));
    // A listed host's alias is the name that it gave.
    if (end.node->is_listed() && !end.node->aliases.empty()) hosts.push_back(end.node->aliases.front());
  }
  for (std::string& host : hosts) host = without_domain(host);
  return hosts;
}

// The reason has no counts in it, so that it does not change while the fault is open.
std::string drain_reason(const Report& report, const Subject& subject) {
  if (subject.outage)
    return subject.outage->is_host ? "all links are down" : subject.outage->name + " is gone";
  std::array ends{subject.near, subject.far.value_or(subject.near)};
  if (ends[1].node->is_switch()) std::swap(ends[0], ends[1]);
  return fmt::format("{} at {}{}", subject.series().label, report.name_of(ends[0]),
                     subject.far ? " - " + report.name_of(ends[1]) : "");
}

std::string return_reason(const Life::Closing& closing) {
  constexpr auto kReasons = std::to_array<std::string_view>(
      {"its links are back", "its cable has carried traffic cleanly", "it has a new cable", "it was recabled",
       "its cable was mended", "its cable was forgotten", "its links are back"});
  static_assert(kReasons.size() == Life::kEndNames.size());
  return std::string(kReasons.at(raw(closing.cause)));
}

void write_lines(std::string_view action, const std::map<std::string, std::string>& reasons,
                 const TextSink& sink) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const auto& [host, reason] : reasons) {
    if (is_plain(host)) by_reason[reason].push_back(host);
  }
  for (const auto& [reason, hosts] : by_reason)
    sink(fmt::format("{} {} {}\n", action, fold_hosts(hosts), shortened(printable(reason), kLongestReason)));
}

}  // namespace

std::vector<std::string> write_hosts_to_drain(const Report& report, const TextSink& sink) {
  std::vector<const Subject*> subjects;
  subjects.reserve(report.subjects.size());
  for (const Subject& subject : report.subjects) subjects.push_back(&subject);
  std::ranges::stable_sort(subjects, {},
                           [](const Subject* one) { return one->life ? one->life->since : WallTime(); });

  // A host has the reason of its oldest open fault, or else that of its latest.
  std::map<std::string, std::string> to_drain;
  std::map<std::string, std::string> to_resume;
  std::set<std::string> away;
  for (const Subject* subject : subjects) {
    const auto closed = subject->life ? subject->life->closed : std::nullopt;
    for (const std::string& host : hosts_of(*subject)) {
      if (closed) to_resume[host] = return_reason(*closed);
      if (!closed) away.insert(host);
      if (!closed && subject->worst().is_fault()) to_drain.try_emplace(host, drain_reason(report, *subject));
    }
  }
  const bool is_blind = std::ranges::any_of(report.records, [](const RecordState& record) {
    return record.is_stale || !record.coverage.why_not_discovered.empty();
  });
  std::erase_if(to_resume, [&](const auto& entry) { return is_blind || away.contains(entry.first); });
  write_lines("drain", to_drain, sink);
  write_lines("resume", to_resume, sink);

  std::vector<std::string> left_out;
  for (const auto& [host, reason] : to_drain) {
    if (!is_plain(host)) left_out.push_back(host);
  }
  return left_out;
}

}  // namespace pmad
