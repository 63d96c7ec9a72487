#include <algorithm>

#include "rdma/ud_queue.hpp"

namespace pmad {

std::span<const ibv_wc> UdQueue::receive() {
  const int count = ibv_poll_cq(receive_cq_.get(), kBatch, completions_.data());
  needs_recovery_ |= count < 0;
  return {completions_.data(), static_cast<size_t>(std::max(count, 0))};
}

void UdQueue::repost(std::span<const ibv_wc> completions) {
  ibv_recv_wr* chain = nullptr;
  for (const ibv_wc& completion : completions) {
    if (completion.status != IBV_WC_SUCCESS) [[unlikely]] {
      needs_recovery_ = receive_failed_ = true;
      continue;
    }
    ibv_recv_wr& request = receive_requests_[completion.wr_id].request;
    request.next = std::exchange(chain, &request);
  }
  ibv_recv_wr* refused = nullptr;
  if (chain != nullptr && ibv_post_recv(qp_.get(), chain, &refused) != 0)
    needs_recovery_ = receive_failed_ = true;
}

void UdQueue::flush() {
  if (posted_ == pushed_) return;
  // The work requests form a ring; cut it after the last for the length of the call.
  ibv_send_wr& last = sends_->requests[(pushed_ - 1) % kSendDepth];
  ibv_send_wr* const after_last = std::exchange(last.next, nullptr);
  ibv_send_wr* const first = &sends_->requests[posted_ % kSendDepth];
  ibv_send_wr* refused = nullptr;
  if (ibv_post_send(qp_.get(), first, &refused) != 0) [[unlikely]] {
    const uint64_t accepted = (refused != nullptr ? refused : first)->wr_id - 1;
    failed_sends_ += pushed_ - accepted;
    pushed_ = accepted;
    needs_recovery_ = true;
  }
  last.next = after_last;
  posted_ = pushed_;
}

void UdQueue::reap_sends() {
  constexpr int kAtOnce = 8;
  std::array<ibv_wc, kAtOnce> done;  // NOLINT(*-member-init): the provider fills it, on the hot path
  int count = 0;
  do {
    count = ibv_poll_cq(send_cq_.get(), kAtOnce, done.data());
    for (const ibv_wc& completion : std::span(done.data(), static_cast<size_t>(std::max(count, 0)))) {
      completed_ = completion.wr_id;
      if (completion.status != IBV_WC_SUCCESS) [[unlikely]] {
        ++failed_sends_;
        needs_recovery_ = true;
      }
    }
    if (count > 0) addresses_.note_completed(completed_);
  } while (count == kAtOnce);
}

bool UdQueue::arm() {
  if (std::exchange(armed_, true)) return false;
  ibv_req_notify_cq(receive_cq_.get(), 0);
  return true;
}

void UdQueue::disarm_fired(const VerbsPort& port) {
  ibv_cq* cq = nullptr;
  void* queue = nullptr;
  // One event for each call: the descriptor stays readable while there are more.
  if (ibv_get_cq_event(port.channel(), &cq, &queue) != 0) return;
  ibv_ack_cq_events(cq, 1);
  static_cast<UdQueue*>(queue)->armed_ = false;
}

}  // namespace pmad
