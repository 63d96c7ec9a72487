#include "watch/recorders.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "sysfs/host_links.hpp"

namespace pmad {
namespace {

PortInfo info_of(const PortLabel& port) { return {{port.device, port.number}, port.guid, port.is_roce}; }

bool would_watch(const Config& config, const PortLabel& label) {
  return config.watches({.is_switch = label.number == 0, .is_virtual_function = label.is_virtual_function},
                        info_of(label));
}

}  // namespace

Recorders::Recorders(const fs::path& memory_dir, const fs::path& state_dir, const Wakeup& main_thread,
                     std::string boot_id)
    : boot_id_(std::move(boot_id)), main_thread_(main_thread), memory_(memory_dir, state_dir) {
  for (StoredPort& port : memory_.start(boot_id_, read_clocks()))
    entries_.push_back({std::make_shared<Recorder>(std::move(port), memory_, main_thread_)});
  tell_memory();
}

Recorders::~Recorders() {
  for (const Entry& entry : entries_) {
    entry.recorder->update([](History& history, Instant now) {
      if (!history.is_overdue(now.time) || history.adapter.excuse == Excuse::lent)
        history.stopped_at = now.time;
      return History::Events();
    });
  }
}

void Recorders::tell_memory() {
  std::vector<std::shared_ptr<Recorder>> recorders;
  recorders.reserve(entries_.size());
  for (const Entry& entry : entries_) recorders.push_back(entry.recorder);
  memory_.keep(std::move(recorders));
}

std::shared_ptr<Recorder> Recorders::open(const PortId& port) const {
  const auto found = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return entry.here && entry.here->label.name() == port.name(); });
  return found == entries_.end() ? nullptr : found->recorder;
}

bool Recorders::ask_for_samples(const Inquiry& inquiry, Time asked_at) {
  bool all_are_fresh = true;
  for (const Entry& entry : entries_) {
    if (entry.here && entry.here->is_watched && inquiry.names(entry.here->label))
      all_are_fresh &= entry.recorder->ask_for_sample(asked_at);
  }
  return all_are_fresh;
}

Evidence Recorders::evidence(const Config& config, const Inquiry& inquiry,
                             std::optional<Time> asked_at) const {
  Evidence evidence{
      .now = read_clocks(), .has_no_device = present_.empty(), .expect_rails = config.top.expect_rails};
  for (const auto& [recorder, here, is_foreign, without_verbs_since] : entries_) {
    if (here ? !here->has_history() : is_foreign || !would_watch(config, recorder->label())) continue;
    HostPort port = recorder->evidence(inquiry, evidence.now, asked_at.value_or(kNever));
    const bool is_sampled = here && here->is_watched;
    if (!is_sampled && !port.history.observed_at) continue;
    const Settings settings = config.for_port(info_of(port.label));
    port.limits = {static_cast<double>(settings.expect_rate), settings.thresholds};
    port.is_named = config.names(info_of(port.label));
    port.is_fresh |=
        !is_sampled || (!asked_at && port.history.observed_at && !port.history.is_overdue(evidence.now.time));
    evidence.watched.push_back(std::move(port));
  }
  std::ranges::sort(evidence.watched, {},
                    [](const auto& port) { return std::tie(port.label.device, port.label.number); });
  for (const PresentPort& port : present_) {
    if (!port.is_watched) evidence.passed_over.push_back(port.label);
  }
  // An adapter with a history is left out here: its port is reported as missing, unless it was forgotten.
  std::ranges::copy_if(failed_adapters_, std::back_inserter(evidence.failed_adapters),
                       [&](const FailedAdapter& adapter) {
                         return std::ranges::none_of(entries_, [&](const Entry& entry) {
                           return !entry.is_foreign && entry.recorder->label().location == adapter.function;
                         });
                       });
  return evidence;
}

std::vector<std::string> Recorders::forget(const Inquiry& inquiry) {
  const auto is_named = [](const Entry& entry, const Inquiry& by) {
    return !entry.is_foreign && by.names(entry.recorder->label());
  };
  for (const PortPattern& pattern : inquiry.ports) {
    if (std::ranges::none_of(entries_,
                             [&](const Entry& entry) { return is_named(entry, {.ports = {pattern}}); }))
      fail("{}: pmad remembers no such port, and nothing has changed", pattern.text());
  }
  std::vector<std::string> names;
  for (const Entry& entry : entries_) {
    if (!is_named(entry, inquiry)) continue;
    entry.recorder->update([](History& history, Instant now) { return history.forget(now.time); });
    names.push_back(entry.recorder->label().name());
  }
  std::ranges::sort(names);
  return names;
}

void Recorders::keep_for(Millis span) {
  const Time now = Clock::now();
  std::erase_if(entries_,
                [&](const Entry& entry) { return !entry.recorder->keep_for(span, now) && !entry.here; });
  tell_memory();
}

}  // namespace pmad
