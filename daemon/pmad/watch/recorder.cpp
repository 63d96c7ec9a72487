#include "watch/recorder.hpp"

#include <algorithm>
#include <random>

#include "log/log.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {
namespace {

constexpr size_t kMaxNeighbours = 32;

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

int64_t new_port_id() {
  std::random_device random;
  return std::uniform_int_distribution<int64_t>(1)(random);
}

void Recorder::attach(const Wakeup& sampler) {
  const std::scoped_lock lock(mutex_);
  sampler_ = &sampler;
  timing_ = {};
}

void Recorder::detach(const Wakeup& sampler) {
  update([&](History& history, Instant now) {
    if (sampler_ == &sampler) {
      sampler_ = nullptr;
      timing_ = {};
      history.stop_watching(now.time);
    }
    return Events();
  });
}

void Recorder::observe(const Wakeup& sampler, Observation seen, const SampleTiming& timing) {
  bool is_awaited = false;
  update([&](History& history, Instant now) {
    if (sampler_ != &sampler) return Events();
    is_awaited = asked_at_.load() >= std::exchange(timing_, timing).began;
    seen.now = now;
    seen.device_instance = device_instance_;
    return history.observe(seen);
  });
  if (is_awaited) main_thread_.signal();
}

void Recorder::record_sets(SetInbox& inbox) {
  update([&](History& history, Instant now) {
    Events events = inbox.take(now.time);
    for (const Event& event : events) history.record(event);
    return events;
  });
}

void Recorder::note_presence(const PortLabel& label, uint64_t device_instance,
                             std::span<const Guid> neighbours) {
  const std::scoped_lock lock(mutex_);
  stored_.label = label;
  stored_.present_in_boot = stored_.boot_id;
  device_instance_ = device_instance;
  std::vector<Guid>& known = stored_.neighbours;
  for (const Guid guid : neighbours.first(std::min(neighbours.size(), kMaxNeighbours))) {
    if (std::ranges::count(known, guid) == 0) known.push_back(guid);
    if (known.size() > kMaxNeighbours) known.erase(known.begin());
  }
}

void Recorder::note_absence(Excuse excuse) {
  update([&](History& history, Instant now) {
    sampler_ = nullptr;
    timing_ = {};
    if (!history.observed_at) return Events();
    if (history.link == Link{} && history.adapter.excuse == excuse && !history.interrupted) {
      history.observed_at = now.time;
      return Events();
    }
    Events events = history.observe_adapter({.excuse = excuse}, now.time);
    std::ranges::move(history.observe_link(Link{}, now), std::back_inserter(events));
    return events;
  });
}

PortLabel Recorder::label() const {
  const std::scoped_lock lock(mutex_);
  return stored_.label;
}

bool Recorder::is_of_this_machine(std::span<const Guid> present) const {
  const std::scoped_lock lock(mutex_);
  return stored_.present_in_boot == stored_.boot_id ||
         std::ranges::find_first_of(present, stored_.neighbours) != present.end();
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

HostPort Recorder::evidence(const Inquiry& inquiry, Instant now, Time asked_at) const {
  const std::scoped_lock lock(mutex_);
  return {.label = stored_.label,
          .history = excerpt_for(inquiry, stored_.history, now),
          .is_fresh = is_fresh(asked_at)};
}

bool Recorder::is_fresh(Time asked_at) const {
  return timing_.fresh_until > asked_at && timing_.began >= std::min(asked_at, link_event_at_.load());
}

void Recorder::update(const std::function<Events(History&, Instant)>& change) {
  std::unique_lock lock(mutex_);
  // The clock is read under the lock, so that a reader never misses an event dated before its own read.
  const Instant now = read_clocks();
  const Expected expected = stored_.history.expected;
  const Events events = change(stored_.history, now);
  const bool is_news = !events.empty() || expected != stored_.history.expected;
  has_changed_ = true;
  const Events told = throttle_.pass(events, now.time);
  const PortLabel port = told.empty() ? PortLabel{} : stored_.label;
  lock.unlock();

  if (is_news) memory_.save_soon();
  for (const Event& event : told) tell_journal(port, event);
}

bool Recorder::keep_for(Millis span, Time now) {
  const std::scoped_lock lock(mutex_);
  History& history = stored_.history;
  const Time cutoff = history.time_of_age(span, now);
  if (cutoff <= history.began) return true;
  history.drop_before(cutoff);
  has_changed_ = true;
  // `observed_at` keeps advancing for a missing rail, so its history stays until `pmactl forget`.
  return !history.series.empty() || (history.expected.active && history.observed_at > cutoff);
}

std::optional<PortChanges> Recorder::take_changes(bool is_whole) {
  const std::scoped_lock lock(mutex_);
  const History& history = stored_.history;
  if (!history.observed_at || !(std::exchange(has_changed_, false) || is_whole)) return std::nullopt;
  PortChanges changes{{id_, stored_.label, stored_.boot_id, stored_.origin, stored_.present_in_boot,
                       stored_.neighbours, History{static_cast<const LatestState&>(history)}},
                      is_whole};
  History& changed = changes.port.history;

  // A series that has been dropped is saved as an empty one.
  for (const auto& [topic, series] : history.series) saved_series_.try_emplace(topic);
  for (auto& [topic, saved] : saved_series_) {
    const Series& series = history.series_of(topic);
    const Extent extent{series.size(), series.empty() ? Time{} : series.back().last};
    if (std::exchange(saved, extent) != extent || is_whole) changed.series[topic] = series;
  }
  const Extent extent{history.conditions.size(),
                      history.conditions.empty() ? Time{} : history.conditions.back().since};
  if (std::exchange(saved_conditions_, extent) != extent || is_whole) changed.conditions = history.conditions;
  return changes;
}

}  // namespace pmad
