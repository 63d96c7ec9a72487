// A port's history, driven by hand.
#pragma once

#include <gmock/gmock.h>

#include "host/verdict_text.hpp"
#include "store/memory_database.hpp"

namespace pmad {

inline std::chrono::seconds utc(WallTime /*time*/) { return 0s; }

inline constexpr Link kHdrLink{LinkState::active, LinkRate{4, Speed::hdr}, Lid{4}};
inline constexpr Link kDownLink{LinkState::down};

enum class Stop : uint8_t { orderly, crash };

struct WatchedPort {
  // 2026-03-01T10:00:00Z, an hour into the boot.
  Instant now{Time{1h}, WallTime{1'772'359'200s}};
  Observation seen{.link = kHdrLink,
                   .device_instance = 1,
                   .totals = {{"SymbolErrorCounter", 60'000},
                              {"LinkDownedCounter", 9},
                              {"PortRcvErrors", 0},
                              {"LocalLinkIntegrityErrors", 3},
                              {"PortXmitWait", 0},
                              {"local_ack_timeout_err", 0}}};
  History history;

  StoredPort stored = StoredPort::make(1, {}, "boot", now);

  explicit WatchedPort(const Link& link = kHdrLink) {
    seen.link = link;
    sample(0s);
  }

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

  void restart_daemon(const std::string& boot_id = "") {
    MemoryDatabase database(":memory:");
    stored.history = history;
    database.save(std::array{PortChanges{stored, true}}, std::array{stored.id});
    stored = database.load().at(0);
    stored.carry_into(boot_id.empty() ? stored.boot_id : boot_id, now);
    history = stored.history;
  }

  // Returns the events of the first sample, which finds counters of zero.
  std::vector<std::string> reboot(Stop stop, Millis takes) {
    if (stop == Stop::orderly) history.stopped_at = now.time;
    now = {Time{30s}, now.wall + takes};
    restart_daemon(stored.boot_id + "+");
    ++seen.totals_id;
    for (auto& [name, total] : seen.totals) total = 0;
    return sample(0s);
  }

  Evidence evidence() const { return {now, {{.label = {"hca1", 1}, .history = history, .is_fresh = true}}}; }

  std::string check(std::optional<Since> since = {}, const Limits& limits = {},
                    std::optional<Since> until = {}) const {
    const Inquiry inquiry{since, {}, limits, until};
    Evidence known = evidence();
    known.watched[0].history = excerpt_for(inquiry, history, now);
    const std::string line = verdict_line(give_verdict(inquiry, known), utc);
    return line.substr(0, line.size() - 1);
  }
  std::string check_between(Since since, Since until) const { return check(since, {}, until); }
};

// About the present, and about what happened after `start`.
inline std::vector<Finding> judge_host_port(const PortLabel& label, const History& history,
                                            const Limits& limits, Time start, Instant now) {
  return judge_host_port({label, history}, limits, {start, now.time, now}, history.condition_at(now.time), 0);
}

}  // namespace pmad
