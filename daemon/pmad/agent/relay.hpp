// Hands the requests that pmad does not serve to the driver of a claimed port, off the packet thread.
#pragma once

#include <memory>

#include "os/blocking_pool.hpp"
#include "os/guarded.hpp"
#include "pma/responder.hpp"
#include "rdma/claim.hpp"

namespace pmad {

class Relay {
 public:
  enum class Step : uint8_t { replied, must_wait, overloaded };

  static constexpr size_t kMaxQueued = 32;
  static constexpr Duration kLookEvery = 1ms;

  void set_claim(std::weak_ptr<const Claim> claim) { claim_ = std::move(claim); }
  // The request is offered again, at Progress::retry_at, for as long as it must wait.
  Step ask(const Mad& request, Progress& progress, Time now, Mad& reply);

 private:
  struct Answer {
    uint64_t ticket = 0;
    Mad reply{};
  };
  // By ticket, in a ring, so that an answer whose request was dropped needs no clearing away.
  using Answers = std::array<Answer, 2 * kMaxQueued>;

  bool submit(const Mad& request, uint64_t ticket);

  std::weak_ptr<const Claim> claim_;
  uint64_t last_ticket_ = 0;
  Guarded<Answers> answers_;
  BlockingPool pool_{{.queued_per_lane = kMaxQueued}};
};

}  // namespace pmad
