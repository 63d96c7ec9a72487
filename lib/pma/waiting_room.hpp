// Requests that cannot be answered yet, copied out so that their buffers can be posted again.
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
    return true;
  }

  // Offers each request, oldest first. Those for which `settle` returns true leave.
  template <typename Settle>
  void retry(Settle settle) {
    size_t kept = 0;
    for (WaitingRequest& request : requests_) {
      if (!settle(request)) requests_[kept++] = request;
    }
    requests_.resize(kept);
  }

  // When the next request runs out of patience. Those that await a clear have no deadline.
  Time next_deadline() const {
    const auto first =
        std::ranges::find(requests_, ClearTicket{0}, [](auto& r) { return r.progress.ticket; });
    return first == requests_.end() ? kNever : first->progress.arrived + kRefreshPatience;
  }

  size_t size() const { return requests_.size(); }
  bool empty() const { return requests_.empty(); }
  void clear() { requests_.clear(); }

 private:
  std::vector<WaitingRequest> requests_;
};

}  // namespace pmad
