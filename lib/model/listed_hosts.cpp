#include "model/listed_hosts.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "history/ethernet_reading.hpp"

namespace pmad {
namespace {

bool is_same_state(const Finding& a, const Finding& b) {
  const auto facts = [](const Finding& of) {
    return std::tie(of.kind, of.severity, of.port, of.counter, of.detail, of.rate, of.state);
  };
  return facts(a) == facts(b);
}

// A verdict can cover hours in which the host was silent, and then its own time for a finding says more.
Period period_of(const Finding& finding, Period covered, std::optional<WallTime> judged_until) {
  if (!finding.time || !judged_until || covered.length() <= 2 * kEthernetPeriod) return covered;
  const WallTime time =
      std::clamp(covered.until - (*judged_until - *finding.time), covered.since + 1ms, covered.until);
  const WallTime just_before =
      std::max<WallTime>(covered.since, time - std::chrono::floor<Millis>(kEthernetPeriod));
  if (finding.state) return {just_before, covered.until};
  if (finding.row().is_state) return covered;
  return {finding.count == 1 ? just_before : covered.since, time};
}

// If `is_whole` is set, `findings` is complete, so a state that it lacks has ended.
void add_findings(std::vector<Finding> findings, bool is_whole, Period covered,
                  std::optional<WallTime> judged_until, std::vector<HostFinding>& kept) {
  for (auto& [state, changed] : kept) {
    if (!state.lasts || !state.period) continue;
    const auto goes_on = [&old = state](const Finding& finding) { return is_same_state(old, finding); };
    if (std::erase_if(findings, goes_on) > 0 || !is_whole) continue;
    state.lasts = false;
    changed = state.period->until = covered.until;
  }
  for (Finding& finding : findings) {
    if (finding.severity == Severity::note) continue;
    finding.period = period_of(finding, covered, judged_until);
    finding.time.reset();
    finding.lasts = finding.row().is_state;
    finding.is_of_another_port = !finding.port.empty();
    // The counts of several rounds are added up, and then worded anew.
    if (finding.kind != "other"_kind) finding.host_text.clear();
    kept.push_back({std::move(finding), covered.until});
  }
}

// A rail that is down cannot answer, but another entry of its host speaks for it.
void speak_for_silent_entries(const Ports& ports, ListedHosts& hosts, HostVerdicts& verdicts) {
  const std::set<std::string> namesakes = namesakes_among(ports);
  std::map<std::string, const Port*> speakers;
  for (const Port& port : ports) {
    if (port.pmad && port.pmad->judged_until && !namesakes.contains(port.pmad->host))
      speakers.try_emplace(port.pmad->host, &port);
  }
  for (const Port& port : ports) {
    ListedHost& silent = hosts[port.self];
    const auto speaker = speakers.find(silent.host);
    if (port.error.empty() || speaker == speakers.end()) continue;
    const Port& other = *speaker->second;
    if (std::ranges::count(other.pmad->rails, silent.port, &Rail::port) == 0 ||
        other.pmad->port == silent.port)
      continue;
    silent.judged_until = other.pmad->judged_until;
    std::vector<Finding>& own = verdicts[port.self];
    std::erase_if(verdicts[other.self], [&](const Finding& finding) {
      if (finding.port == silent.port) own.emplace_back(finding).port.clear();
      return finding.port == silent.port;
    });
  }
}

}  // namespace

std::set<std::string> namesakes_among(const Ports& ports) {
  std::set<std::pair<std::string_view, std::string_view>> seen;
  std::set<std::string> namesakes;
  for (const Port& port : ports) {
    if (port.pmad && !seen.emplace(port.pmad->host, port.pmad->port).second)
      namesakes.insert(port.pmad->host);
  }
  return namesakes;
}

// A verdict's end is rounded down to a millisecond.
Since start_of_next_verdict(const PortRef& entry, const ListedHosts& hosts) {
  const auto host = hosts.find(entry);
  const std::optional<WallTime> last = host != hosts.end() ? host->second.judged_until : std::nullopt;
  return last ? Since(*last + 1ms) : Since(0ms);
}

void keep_verdicts(const Ports& ports, HostVerdicts verdicts, Period round, ListedHosts& hosts,
                   HostFindings& kept) {
  speak_for_silent_entries(ports, hosts, verdicts);
  for (const Port& port : ports) {
    ListedHost& host = hosts[port.self];
    if (port.pmad && !port.pmad->port.empty())
      std::tie(host.host, host.port) = std::tie(port.pmad->host, port.pmad->port);
    const bool was_read = port.error.empty();
    if (!was_read && !verdicts.contains(port.self)) continue;
    const bool is_whole = !was_read || (port.pmad && port.pmad->judged_until);
    if (was_read && is_whole) host.judged_until = port.pmad->judged_until;
    if (!verdicts.contains(port.self))
      verdicts[port.self] = {{.kind = "error"_kind, .detail = "no verdict: its pmad answers no questions"}};
    const WallTime since = is_whole && host.heard != WallTime() ? host.heard : round.since;
    add_findings(std::move(verdicts[port.self]), is_whole, {since, round.until}, host.judged_until,
                 kept[port.self]);
    if (is_whole) host.heard = round.until;
  }
  for (auto& [entry, findings] : kept) {
    if (find_port(ports, entry) == nullptr) add_findings({}, true, round, {}, findings);
  }
}

}  // namespace pmad
