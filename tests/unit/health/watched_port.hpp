// A port's history, driven by hand.
#pragma once

#include <gmock/gmock.h>

#include "output/verdict_text.hpp"
#include "store/history_format.hpp"

namespace pmad {

inline std::chrono::seconds utc(WallTime /*time*/) { return 0s; }

inline constexpr Link kHdrLink{LinkState::active, LinkRate{4, Speed::hdr}, Lid{4}};
inline constexpr Link kDownLink{LinkState::down};

struct WatchedPort {
  // 2026-03-01T10:00:00Z, an hour into the boot.
  Instant now{Time{1h}, WallTime{1'772'359'200s}};
  Observation seen{.link = kHdrLink,
                   .totals = {{"SymbolErrorCounter", 60'000},
                              {"LinkDownedCounter", 9},
                              {"PortRcvErrors", 0},
                              {"LocalLinkIntegrityErrors", 3},
                              {"PortXmitWait", 0},
                              {"local_ack_timeout_err", 0}}};
  History history;

  WatchedPort() { sample(0s); }

  void pass(Millis span) { now = {now.time + span, now.wall + span}; }

  std::vector<std::string> sample(Millis after = 5s) {
    pass(after);
    seen.now = now;
    seen.next_due = now.time + 5s;
    std::vector<std::string> texts;
    for (const Event& event : history.observe(seen)) texts.push_back(event_text(event));
    return texts;
  }

  std::vector<std::string> count(const std::string& counter, uint64_t more, Millis after = 5s) {
    seen.totals[counter] += more;
    return sample(after);
  }

  void idle(Millis span) {
    for (; span > 0s; span -= 5s) sample();
  }

  void restart_daemon() {
    const auto parsed = parse_history("boot", format_history("boot", {{}, history}));
    if (!parsed) throw std::logic_error("the history was not read back");
    history = parsed->history;
  }

  Evidence evidence() const { return {now, {{.label = {"hca1", 1}, .history = history, .is_fresh = true}}}; }

  std::string check(Since since = kDefaultWindow, const Limits& limits = {}) const {
    const std::string line = verdict_line(give_verdict({since, {}, limits}, evidence()), utc);
    return line.substr(0, line.size() - 1);
  }
};

}  // namespace pmad
