// Where samplers post their snapshots for the packet threads of a device to pick up.
#pragma once

#include <atomic>
#include <map>
#include <shared_mutex>
#include <vector>

#include "os/wakeup.hpp"
#include "pma/responder.hpp"

namespace pmad {

class SnapshotExchange {
 public:
  class Reader {
   public:
    Reader(SnapshotExchange& exchange, const Wakeup& wakeup);
    ~Reader();
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;

    bool has_update() const { return exchange_.generation_ != generation_; }
    // Never waits: while a post is being made it does nothing, and has_update() stays true.
    void read_into(Responder& responder);
    // Only a reader that waits for news is woken by it, so an idle one sleeps through samples.
    void set_waiting(bool waiting) { waiting_ = waiting; }
    uint64_t generation() const { return generation_; }

   private:
    friend class SnapshotExchange;

    SnapshotExchange& exchange_;
    const Wakeup& wakeup_;
    uint64_t generation_ = 0;
    std::atomic<bool> waiting_ = false;
  };

  void post(uint8_t port, const Snapshot& snapshot);
  // After the snapshots that show them.
  void post_cleared(ClearTicket ticket);

 private:
  struct Update {
    uint64_t generation = 0;
    Snapshot snapshot;
  };

  void wake_readers();

  std::shared_mutex mutex_;
  std::atomic<uint64_t> generation_ = 0;
  std::map<uint8_t, Update> updates_;
  ClearTicket cleared_ = 0;
  std::vector<const Reader*> readers_;
};

}  // namespace pmad
