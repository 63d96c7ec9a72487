// Carries the Sets that a packet thread has answered to the sampler's thread. The sender neither waits nor
// allocates.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "history/event.hpp"
#include "mad/address.hpp"
#include "mad/header.hpp"

namespace pmad {

class SetInbox {
 public:
  // True if it was empty, so that its reader must be woken.
  bool put(const Mad& set, const Address& from);
  // One event for each, dated `now`. Those that found no room are added to the last one's count.
  std::vector<Event> take(Time now);
  bool has_any() const { return has_any_; }

 private:
  struct Entry {
    Mad set{};
    Address from;
  };

  std::mutex mutex_;
  std::array<Entry, 2> entries_{};
  size_t size_ = 0;
  std::atomic<uint64_t> without_room_ = 0;
  std::atomic<bool> has_any_ = false;
};

}  // namespace pmad
