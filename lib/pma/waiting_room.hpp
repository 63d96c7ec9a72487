// Requests that cannot be answered yet, copied out so that their buffers can be posted again.
// Each is tried again with every new snapshot, and at its own Progress::retry_at.
#pragma once

#include <algorithm>
#include <vector>

#include "mad/address.hpp"
#include "pma/responder.hpp"

namespace pmad {

struct WaitingRequest {
  Mad mad{};
  Address from;
  Progress progress;
};

class WaitingRoom {
 public:
  static constexpr size_t kCapacity = 1024;

  // The memory is reserved once, and becomes resident only as it is used.
  WaitingRoom() { requests_.reserve(kCapacity); }

  [[nodiscard]] bool admit(const WaitingRequest& request) {
    if (requests_.size() == kCapacity) return false;
    requests_.push_back(request);
    retry_at_ = std::min(retry_at_, request.progress.retry_at);
    return true;
  }

  // When retry() has work, if the snapshots stay at this generation.
  Time due(uint64_t generation) const {
    if (empty()) return kNever;
    return generation == tried_generation_ ? retry_at_ : kLongAgo;
  }

  template <typename Settle>
  void retry(Time now, uint64_t generation, Settle settle) {
    if (now < due(generation)) return;
    tried_generation_ = generation;
    remove_if(settle);
  }

  // Offers each request, oldest first. Those for which `leaves` returns true leave.
  template <typename Leaves>
  void remove_if(Leaves leaves) {
    retry_at_ = kNever;
    size_t kept = 0;
    for (WaitingRequest& request : requests_) {
      if (leaves(request)) continue;
      retry_at_ = std::min(retry_at_, request.progress.retry_at);
      requests_[kept++] = request;
    }
    requests_.resize(kept);
  }

  // Something other than a snapshot has come that they may be waiting for.
  void make_due() { retry_at_ = kLongAgo; }

  size_t size() const { return requests_.size(); }
  bool empty() const { return requests_.empty(); }
  void clear() { requests_.clear(); }

 private:
  std::vector<WaitingRequest> requests_;
  Time retry_at_ = kNever;
  uint64_t tried_generation_ = 0;
};

}  // namespace pmad
