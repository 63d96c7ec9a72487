// A fabric made by hand, and what a sweep would say of it.
#pragma once

#include "output/sweep_report.hpp"

namespace pmad {

// A Quantum-2 switch, and a host on each of its ports: the switch's come first.
inline Ports star_of(uint8_t hosts, const std::string& host_name = "") {
  const auto center = std::make_shared<Node>(Node{Guid{1}, "leaf", true, 0xd2f2, kMellanox});
  Ports ports;
  for (uint8_t number = 1; number <= hosts; ++number) {
    const Guid guid{0x100U + number};
    const CableEnd near{center, Guid{1}, number};
    const CableEnd far{std::make_shared<Node>(
                           Node{guid, host_name.empty() ? fmt::format("host{} mlx5_0", number) : host_name}),
                       guid, 1};
    const LinkInfo link{PortState::active, LinkRate{4, Speed::ndr}};
    ports.push_back(
        {.self = near, .peer = far, .link = link, .discovered = true, .counters = {.present = kAllCounters}});
    ports.push_back(
        {.self = far, .peer = near, .link = link, .discovered = true, .counters = {.present = kAllCounters}});
  }
  sort_ports(ports);
  return ports;
}

// The history has the baseline, the round before and this one, as in a sweep.
inline std::vector<CableFinding> judged(const Round& round, const Criteria& criteria = {}) {
  const Time time = round.ports.front().counters.read_at;
  const Instant now{time, WallTime{1'772'359'200s} + std::chrono::floor<Millis>(time.time_since_epoch())};
  FabricHistory history;
  if (criteria.since != nullptr) history.add_baseline(*criteria.since, now);
  if (criteria.previous != nullptr) history.add_round(*criteria.previous, now);
  history.add_round(round.ports, now);
  return judge_cables(round.ports, round.verdicts, history, criteria, now.wall);
}

inline std::string table_of(const Ports& ports, const Criteria& criteria = {},
                            const HostVerdicts& verdicts = {}) {
  const Round round{.ports = ports, .verdicts = verdicts};
  std::string text;
  write_table({round, criteria, judged(round, criteria)}, false,
              [&](std::string_view piece) { text += piece; });
  return text;
}

}  // namespace pmad
