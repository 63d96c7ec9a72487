// One port's history, as its sampler writes it and the main thread reads it. It outlives the device.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "counters/pacing.hpp"
#include "health/host_verdict.hpp"
#include "history/throttle.hpp"
#include "os/wakeup.hpp"
#include "store/history_format.hpp"
#include "watch/history_file.hpp"
#include "watch/set_inbox.hpp"

namespace pmad {

class Recorder {
 public:
  // `main_thread` is signalled after a sample that it may be waiting for.
  Recorder(HistoryFile file, LabelledHistory stored, const Wakeup& main_thread)
      : main_thread_(main_thread), stored_(std::move(stored)), file_(std::move(file)) {}

  // A sampler is known by its wakeup. Once it is replaced, or its device is gone, what it reports is ignored.
  void attach(const Wakeup& sampler);
  void detach(const Wakeup& sampler);
  // `may_save` is false while the state folder is failing, or another pmad has the port's files.
  void observe(const Wakeup& sampler, Observation seen, const SampleTiming& timing, bool may_save);
  void record_sets(SetInbox& inbox);
  // Whether the sample that has this timing leaves a question open, or is older than an event of the link.
  bool was_asked_after(const SampleTiming& timing) const { return asked_at_.load() >= timing.fresh_until; }
  bool link_changed_after(const SampleTiming& timing) const { return link_event_at_.load() > timing.began; }

  // For the packet thread: it takes no lock.
  void note_link_event(Time now) { link_event_at_ = now; }

  // For the main thread.
  void note_presence(const PortLabel& label);
  PortLabel label() const;
  void note_removal();
  // True if there is a sample that was fresh at that time. Otherwise it asks for one.
  bool ask_for_sample(Time asked_at);
  Evidence::Port evidence(Time asked_at) const;
  // Removes the file for good.
  void forget();

 private:
  using Events = std::vector<Event>;

  // Runs `change` under the lock, and then tells the journal and the file of what it returns.
  void update(const std::function<Events(Instant)>& change);
  void load();
  void save(Time now);
  Log log() const;
  bool is_fresh(Time asked_at) const;

  const Wakeup& main_thread_;
  std::atomic<Time> asked_at_{kLongAgo};
  std::atomic<Time> link_event_at_{kLongAgo};
  std::atomic<bool> may_save_ = true;
  std::atomic<bool> has_unsaved_events_ = false;

  mutable std::mutex mutex_;  // never held across I/O
  LabelledHistory stored_;
  Throttle throttle_;
  const Wakeup* sampler_ = nullptr;
  SampleTiming timing_;

  std::mutex file_mutex_;
  HistoryFile file_;
  Time saved_at_ = kLongAgo;
};

}  // namespace pmad
