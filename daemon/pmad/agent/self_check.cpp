#include "agent/self_check.hpp"

#include "transport/transports.hpp"

namespace pmad {

void SelfCheck::port_changed(bool is_active, bool again) {
  is_active_ = is_active;
  if (!is_active) {
    finding_ = {.why_unknown = "the port is not active"};
    probe_started_ = kNever;
    return;
  }
  if (finding_.answerer != Answerer::unknown && !again) return;
  finding_.why_unknown = "the port is being probed";
  probe_started_ = Clock::now();
  newest_probe_.store(probe_started_);
  // If one is queued already, it will stand for this one.
  std::ignore = pool_.submit({}, [this] {
    const Time started = newest_probe_.load();
    result_.store(std::pair(started, probe_port(port_, open_umad_transport)));
    when_probed_.signal();
  });
}

void SelfCheck::start_afresh() {
  finding_ = {};
  port_changed(is_active_, true);
}

bool SelfCheck::update(Time last_heard) {
  const bool heard = std::exchange(last_heard_, last_heard) < last_heard && is_active_;
  const bool learned = heard && finding_.answerer != Answerer::pmad;
  if (heard) finding_ = {.answerer = Answerer::pmad};
  if (!is_probing()) return learned;

  const Result result = result_.exchange({});
  if (!result || result->first != probe_started_) return learned;
  if (last_heard < probe_started_) finding_ = result->second;
  probe_started_ = kNever;
  return true;
}

}  // namespace pmad
