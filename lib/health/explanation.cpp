#include "health/explanation.hpp"

#include "health/explained_links.hpp"

namespace pmad {
namespace {

void number_incidents(RecordedFabric& fabric, const RecordedCable& cable, const Thresholds& thresholds,
                      std::vector<Incident>& incidents, Period window) {
  if (incidents.empty()) return;
  const Period past{window.since - kRecurrenceWindow, window.until};
  const RecordedCounts counts = fabric.counts(CableHistory::around(past), {cable.near, cable.far});
  const std::vector<Incident> all = CableHistory(fabric, cable, counts, thresholds).incidents(past);
  for (Incident& incident : incidents) {
    const WallTime end = std::min(incident.when.until, window.until);
    incident.ordinal =
        1 + std::ranges::count_if(all, [&](const Incident& other) {
          return other.when.until > end - kRecurrenceWindow && other.when.until < incident.when.since;
        });
  }
}

// A fault that lasts outranks any number that have ended. Then come the most, and then the latest.
auto replacement_rank(const CableReport& cable) {
  const bool lasts = !cable.incidents.empty() && cable.incidents.back().lasts;
  return std::tuple(lasts, cable.incidents.size(),
                    cable.incidents.empty() ? WallTime() : cable.incidents.back().when.until);
}

void order_cables(Explanation& explanation) {
  if (explanation.scope == Explanation::Scope::fabric) {
    std::ranges::stable_sort(explanation.cables, std::greater(), replacement_rank);
    return;
  }
  std::ranges::stable_sort(explanation.cables, {}, [](const CableReport& cable) {
    return cable.incidents.empty() ? WallTime::max() : cable.incidents.front().when.since;
  });
}

Explanation::Scope scope_of(const ExplainQuestion& question) {
  if (question.port) return Explanation::Scope::cable;
  return question.hosts.empty() ? Explanation::Scope::fabric : Explanation::Scope::hosts;
}

}  // namespace

bool CableReport::is_in_doubt() const {
  return has_gap || std::ranges::count(remarks, Severity::unknown, &Finding::severity) > 0;
}

size_t Explanation::faults() const {
  size_t count = 0;
  for (const CableReport& cable : cables) count += cable.incidents.size();
  return count;
}

bool Explanation::is_complete() const {
  return gaps.empty() && unknown_hosts.empty() && std::ranges::none_of(cables, &CableReport::is_in_doubt);
}

Explanation explain(RecordedFabric& fabric, const ExplainQuestion& question) {
  const Period window = question.window;
  ExplainedLinks links(fabric, question);
  Explanation explanation{scope_of(question), window, links.hosts.size(), links.unknown_hosts,
                          fabric.gaps_in(window)};

  std::vector<RecordedCable> cables = cables_in(fabric, window);
  std::erase_if(cables, [&](const RecordedCable& cable) {
    if (question.port) return cable.near != question.port && cable.far != question.port;
    return !links.depends_on_routes(cable) && !(links.includes(cable.near) && links.includes(cable.far));
  });
  std::vector<PortKey> only;
  for (size_t index = 0; question.port && index < cables.size(); ++index)
    only.insert(only.end(), {cables[index].near, cables[index].far});
  const RecordedCounts counts = fabric.counts(CableHistory::around(window), only);

  std::vector<std::vector<Incident>> incidents;
  std::vector<WallTime> moments;
  for (const RecordedCable& cable : cables) {
    incidents.push_back(CableHistory(fabric, cable, counts, question.thresholds).incidents(window));
    if (!links.depends_on_routes(cable)) continue;
    for (const Incident& incident : incidents.back())
      moments.insert(moments.end(), {incident.when.since, incident.when.until});
  }
  links.follow_routes(std::move(moments));

  for (size_t index = 0; index < cables.size(); ++index) {
    const RecordedCable& cable = cables[index];
    if (!links.includes(cable.near) || !links.includes(cable.far)) continue;
    explanation.link_ends.push_back(cable.near);
    for (Incident& incident : incidents[index]) incident.use = links.use_of(cable.near, incident.when);
    if (links.depends_on_routes(cable))
      std::erase_if(incidents[index], [](const Incident& one) { return !one.use; });
    number_incidents(fabric, cable, question.thresholds, incidents[index], window);

    const CableHistory history(fabric, cable, counts, question.thresholds);
    CableReport report{links.named(cable.near, window.until),
                       links.named(cable.far, window.until),
                       links.use_of(cable.near),
                       std::move(incidents[index]),
                       history.remarks(window),
                       history.has_gap(window)};
    if (!report.incidents.empty() || !report.remarks.empty() || report.has_gap)
      explanation.cables.push_back(std::move(report));
  }
  order_cables(explanation);
  explanation.events = events_in(fabric, question, links, counts);
  return explanation;
}

}  // namespace pmad
