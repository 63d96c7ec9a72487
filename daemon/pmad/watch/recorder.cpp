#include "watch/recorder.hpp"

#include "sysfs/host_links.hpp"

namespace pmad {
namespace {

// While nothing happens, the file need only say until when the port was watched.
constexpr Duration kBetweenQuietSaves = 1s;

void tell_journal(const PortLabel& port, const Event& event) {
  const EventKindInfo& kind = kind_info(event.topic.kind);
  std::vector<std::string> fields{fmt::format("MESSAGE_ID={}", kind.message_id),
                                  fmt::format("PMAD_EVENT={}", kind.name),
                                  fmt::format("PMAD_COUNT={}", event.occurrence.count)};
  if (!event.topic.counter.empty()) fields.push_back("PMAD_COUNTER=" + event.topic.counter);
  port_log({port.device, port.number}, fields)
      ->log(kind.is_trouble ? spdlog::level::warn : spdlog::level::info, "{}", event_text(event));
}

}  // namespace

void Recorder::attach(const Wakeup& sampler) {
  const std::scoped_lock lock(mutex_);
  sampler_ = &sampler;
  timing_ = {};
}

void Recorder::detach(const Wakeup& sampler) {
  update([&](Instant now) {
    if (sampler_ == &sampler) {
      sampler_ = nullptr;
      timing_ = {};
      stored_.history.stop_watching(now.time);
      has_unsaved_events_ = true;
    }
    return Events();
  });
}

void Recorder::observe(const Wakeup& sampler, Observation seen, const SampleTiming& timing, bool may_save) {
  may_save_ = may_save;
  load();
  bool is_awaited = false;
  update([&](Instant now) {
    if (sampler_ != &sampler) return Events();
    is_awaited = asked_at_.load() >= std::exchange(timing_, timing).began;
    seen.now = now;
    return stored_.history.observe(seen);
  });
  if (is_awaited) main_thread_.signal();
}

void Recorder::record_sets(SetInbox& inbox) {
  update([&](Instant now) {
    Events events = inbox.take(now.time);
    for (const Event& event : events) stored_.history.record(event);
    return events;
  });
}

void Recorder::note_presence(const PortLabel& label) {
  const std::scoped_lock lock(mutex_);
  stored_.port = label;
}

PortLabel Recorder::label() const {
  const std::scoped_lock lock(mutex_);
  return stored_.port;
}

void Recorder::note_removal() {
  update([&](Instant now) {
    sampler_ = nullptr;
    timing_ = {};
    return stored_.history.link ? stored_.history.observe_removal(now) : Events();
  });
}

void Recorder::forget() {
  std::unique_lock lock(mutex_);
  sampler_ = nullptr;
  stored_.history = {};  // which is never saved
  lock.unlock();
  file_.remove();
}

bool Recorder::ask_for_sample(Time asked_at) {
  const std::scoped_lock lock(mutex_);
  if (is_fresh(asked_at)) return true;
  if (asked_at > asked_at_.load()) {
    asked_at_ = asked_at;
    if (sampler_ != nullptr) sampler_->signal();
  }
  return false;
}

Evidence::Port Recorder::evidence(Time asked_at) const {
  const std::scoped_lock lock(mutex_);
  return {.label = stored_.port, .history = stored_.history, .is_fresh = is_fresh(asked_at)};
}

bool Recorder::is_fresh(Time asked_at) const {
  return timing_.fresh_until > asked_at && timing_.began >= std::min(asked_at, link_event_at_.load());
}

void Recorder::update(const std::function<Events(Instant)>& change) {
  std::unique_lock lock(mutex_);
  // Read under the lock, so that no event appears later than a reader who came after its time.
  const Instant now = read_clocks();
  const Events events = change(now);
  const Events told = throttle_.pass(events, now.time);
  const PortLabel port = stored_.port;
  lock.unlock();

  if (!events.empty()) has_unsaved_events_ = true;
  save(now.time);
  for (const Event& event : told) tell_journal(port, event);
}

void Recorder::load() {
  const std::scoped_lock file_lock(file_mutex_);
  if (file_.is_loaded()) return;
  auto found = file_.load(log());
  const std::scoped_lock lock(mutex_);
  if (found) stored_.history = std::move(found->history);
}

// Nobody waits for another thread's write: what is left unsaved goes with the next one.
void Recorder::save(Time now) {
  const std::unique_lock file_lock(file_mutex_, std::try_to_lock);
  if (!file_lock || !may_save_) return;
  if (!has_unsaved_events_.exchange(false) && now - kBetweenQuietSaves < saved_at_) return;
  saved_at_ = now;
  std::unique_lock lock(mutex_);
  file_.stage(stored_);
  lock.unlock();
  file_.save();
}

Log Recorder::log() const {
  const PortLabel port = label();
  return port_log({port.device, port.number});
}

}  // namespace pmad
