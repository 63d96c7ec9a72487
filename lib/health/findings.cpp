#include "health/findings.hpp"

#include <algorithm>
#include <utility>

#include "health/symptoms.hpp"

namespace pmad {
namespace {

std::optional<Change> change_from(const Ports* earlier, const FabricPort& port) {
  const FabricPort* old = earlier != nullptr ? find_port(*earlier, port.key()) : nullptr;
  if (old == nullptr || !port.continues(*old)) return std::nullopt;
  return Change::between(old->counters, port.counters);
}

std::optional<LinkRate> rate_of(const FabricPort* port) {
  return port != nullptr && port->link ? port->link->rate : std::nullopt;
}

bool is_below(LinkRate rate, LinkRate other) { return rate.lanes < other.lanes || rate.speed < other.speed; }

// Links between switches are one kind, and those to hosts another.
size_t kind_of(const FabricPort& port) {
  return static_cast<size_t>(port.self.node->is_switch && port.peer && port.peer->node->is_switch);
}

class CableJudge {
 public:
  CableJudge(const Ports& ports, const Criteria& criteria) : criteria_(criteria) {
    std::array<std::vector<LinkRate>, 2> rates;
    for (const FabricPort& port : ports) {
      if (const auto rate = rate_of(&port); rate && port.peer) rates[kind_of(port)].push_back(*rate);
    }
    for (size_t kind = 0; kind < rates.size(); ++kind) {
      if (rates[kind].empty()) continue;
      std::ranges::sort(rates[kind], {}, [](LinkRate rate) { return rate.gbps(); });
      usual_[kind] = rates[kind][(rates[kind].size() - 1) / 2];
    }
  }

  std::vector<Symptom> symptoms_of(const FabricPort& port, const FabricPort* far) const {
    std::vector<Symptom> symptoms;
    // The end that discovery saw speaks for the link, and of two such the switch.
    const auto standing = [](const FabricPort& end) {
      return std::pair(end.discovered, end.self.node->is_switch);
    };
    const bool turned = far != nullptr && standing(*far) > standing(port);
    if (auto symptom = turned ? judge_link(*far, &port) : judge_link(port, far)) symptoms.push_back(*symptom);
    for (const FabricPort* end : {&port, far}) {
      if (end == nullptr) continue;
      if (!end->unexplored.empty())
        symptoms.push_back({end, Trouble::silent, false, std::string(end->unexplored)});
      add_counter_symptoms(*end, criteria_, symptoms);
    }
    std::ranges::stable_sort(symptoms, {}, &Symptom::rank);
    return symptoms;
  }

 private:
  std::optional<Symptom> judge_link(const FabricPort& port, const FabricPort* far) const {
    if (!port.link || !port.peer) return std::nullopt;
    const FabricPort* old = criteria_.since != nullptr ? find_port(*criteria_.since, port.key()) : nullptr;
    const bool same_state = old != nullptr && old->link && old->link->state == port.link->state;
    if (port.link->state != PortState::active) {
      if (same_state) return std::nullopt;
      const std::string text = port.is_down()
                                   ? "the link is down"
                                   : fmt::format("in state {}, not active", to_string(port.link->state));
      return Symptom{&port, Trouble::down, true, text, static_cast<double>(port.is_down())};
    }
    const auto rate = rate_of(&port);
    const auto old_rate = rate_of(old);
    if (!rate || rate == old_rate) return std::nullopt;

    const auto short_of = [&](Trouble trouble, std::string_view whose, LinkRate better) {
      return Symptom{&port, trouble, trouble == Trouble::degraded,
                     fmt::format("{}, {} {}", rate->name(), whose, better.name()),
                     better.gbps() / rate->gbps()};
    };
    const auto best = far != nullptr && far->link && far->link->rate
                          ? best_common_rate(*port.link, *far->link)
                          : std::nullopt;
    if (old_rate && rate->gbps() < old_rate->gbps()) return short_of(Trouble::degraded, "was", *old_rate);
    if (best && is_below(*rate, *best)) return short_of(Trouble::degraded, "could be", *best);
    const LinkRate usual = usual_[kind_of(port)];
    if (rate->gbps() < usual.gbps()) return short_of(Trouble::slow, "most are", usual);
    return std::nullopt;
  }

  const Criteria& criteria_;
  std::array<LinkRate, 2> usual_{};  // by kind: more than half are at least so fast
};

CableFinding sum_up(const std::vector<Symptom>& symptoms) {
  const Symptom& worst = symptoms.front();
  CableFinding finding{worst.port, worst.trouble, worst.is_fault};
  for (const Symptom& symptom : symptoms) {
    if (symptom.port == worst.port) finding.causes.push_back(symptom.text);
  }
  for (std::string_view lead = "far end: "; const Symptom& symptom : symptoms) {
    if (symptom.port != worst.port)
      finding.causes.push_back(std::string(std::exchange(lead, "")) + symptom.text);
  }
  return finding;
}

}  // namespace

std::string_view to_string(Trouble trouble) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"down", "degraded", "unhealthy", "errors", "discards", "silent",
                                       "unknown", "warning", "slow", "congested", "saturated"});
  return kNames[raw(trouble)];
}

std::optional<Change> Criteria::last_interval(const FabricPort& port) const {
  return change_from(previous, port);
}

std::optional<Change> Criteria::change_since(const FabricPort& port) const {
  return change_from(since, port);
}

std::vector<CableFinding> judge_cables(const Ports& ports, const Criteria& criteria) {
  const CableJudge judge(ports, criteria);
  std::vector<std::pair<decltype(Symptom().rank()), CableFinding>> ranked;
  for (const FabricPort& port : ports) {
    const FabricPort* far = far_end_of(ports, port);
    if (far != nullptr && far->key() < port.key()) continue;
    const std::vector<Symptom> symptoms = judge.symptoms_of(port, far);
    if (!symptoms.empty()) ranked.emplace_back(symptoms.front().rank(), sum_up(symptoms));
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
  std::vector<CableFinding> findings;
  findings.reserve(ranked.size());
  for (auto& [rank, finding] : ranked) findings.push_back(std::move(finding));
  return findings;
}

}  // namespace pmad
