// A UD QP that carries MADs: its rings of registered buffers, its completion queues and its address handles.
// The data path is in this header, to be compiled into its caller's loop; set-up and recovery are in
// ud_queue.cpp.
#pragma once

#include <algorithm>
#include <span>

#include "mad/field.hpp"
#include "rdma/address_cache.hpp"

namespace pmad {

struct UdBinding {
  uint16_t pkey_index = 0;
  QKey qkey = kGsiQKey;

  auto operator<=>(const UdBinding&) const = default;
};

class UdQueue {
 public:
  static constexpr size_t kBatch = 32;
  static constexpr size_t kSendDepth = 256;
  static constexpr size_t kSignalEvery = 32;
  static constexpr size_t kStandbyDepth = 32;

  // On standby a QP has a few receive buffers and cannot send, and so costs little memory.
  enum class Start : uint8_t { active, on_standby };

  // The MAD begins a cache line, and the GRH ends the one before.
  struct alignas(64) ReceiveSlot {
    std::array<uint8_t, 24> padding;
    GrhSlot grh;
    Mad mad;
  };

  UdQueue(const VerbsPort& port, UdBinding binding, uint32_t receive_depth, Start start = Start::active);
  UdQueue(const UdQueue&) = delete;
  UdQueue& operator=(const UdQueue&) = delete;

  bool is_active() const { return sends_ != nullptr; }
  // Adds the other buffers. If it throws, the QP stays on standby.
  void activate();

  // Up to a batch of completions. Their slots stay ours until repost().
  std::span<const ibv_wc> receive();
  const ReceiveSlot& slot_of(const ibv_wc& completion) const { return receive_slots_[completion.wr_id]; }
  static bool holds_whole_mad(const ibv_wc& completion) {
    return completion.byte_len >= sizeof(GrhSlot) + kMadSize;
  }
  void repost(std::span<const ibv_wc> completions);

  // To send: make sure of room, write next_mad(), push(), and after any number of those, flush().
  bool has_room() const { return pushed_ - completed_ < kSendDepth; }
  Mad& next_mad() { return sends_->slots[pushed_ % kSendDepth]; }
  void push(AddressCache::Entry& to, Qpn qpn) {
    ibv_send_wr& request = sends_->requests[pushed_ % kSendDepth];
    request.wr_id = to.last_send = ++pushed_;
    request.wr.ud.ah = to.handle.get();
    request.wr.ud.remote_qpn = raw(qpn);
  }
  void flush();
  // Frees the slots of sends that have completed.
  void reap_sends();

  // After arm(), the next completion makes the port's completion_fd() readable; then call disarm_fired().
  // False if it was armed already.
  bool arm();
  static void disarm_fired(const VerbsPort& port);

  // A completion or a post failed since the last recover().
  bool needs_recovery() const { return needs_recovery_; }
  // Brings a QP that left RTS back. False if it never left.
  bool recover();
  // Drops whatever was queued. The number stays, unless the device cannot take a QP through RESET.
  void rebind(UdBinding binding);
  uint64_t take_failed_sends() { return std::exchange(failed_sends_, 0); }

  Qpn qpn() const { return Qpn{qp_->qp_num}; }
  UdBinding binding() const { return binding_; }
  AddressCache& addresses() { return addresses_; }

 private:
  struct ReceiveRequest {
    ibv_recv_wr request;
    std::array<ibv_sge, 2> parts;
  };
  using Region = Owned<ibv_mr, ibv_dereg_mr>;
  using Cq = Owned<ibv_cq, ibv_destroy_cq>;

  struct SendRing {
    alignas(64) std::array<Mad, kSendDepth> slots{};
    std::array<ibv_send_wr, kSendDepth> requests{};
    std::array<ibv_sge, kSendDepth> parts{};
    Region region;
  };

  Region register_memory(std::span<std::byte> memory) const;
  void add_receive_buffers(size_t depth);
  void post_receive_buffers(size_t first);
  void prepare_sends();
  void create_qp();
  void discard_completions();
  [[nodiscard]] int try_move_to(ibv_qp_state state);
  void move_to(ibv_qp_state state);
  void start_from_init();

  // Members are destroyed from the last up: the QP goes before all that it refers to.
  const VerbsPort& port_;
  const uint32_t receive_depth_;
  UdBinding binding_;
  uint64_t pushed_ = 0;  // sends are numbered from 1
  uint64_t posted_ = 0;
  uint64_t completed_ = 0;
  uint64_t failed_sends_ = 0;
  bool armed_ = false;
  bool needs_recovery_ = false;
  bool receive_failed_ = false;  // a buffer is out of the ring
  std::array<ibv_wc, kBatch> completions_{};
  // These two are reserved whole and never move. What is not in use is not resident.
  std::vector<ReceiveSlot> receive_slots_;
  std::vector<ReceiveRequest> receive_requests_;
  // A datagram longer than its buffer would take the QP down. All slots spill into this one, unread.
  std::vector<uint8_t> overflow_;
  std::unique_ptr<SendRing> sends_;
  AddressCache addresses_;
  Region overflow_region_;
  std::vector<Region> receive_regions_;
  Cq receive_cq_;
  Cq send_cq_;
  Owned<ibv_qp, ibv_destroy_qp> qp_;
};

[[gnu::always_inline]] inline std::span<const ibv_wc> UdQueue::receive() {
  const int count = ibv_poll_cq(receive_cq_.get(), kBatch, completions_.data());
  needs_recovery_ |= count < 0;
  return {completions_.data(), static_cast<size_t>(std::max(count, 0))};
}

[[gnu::always_inline]] inline void UdQueue::repost(std::span<const ibv_wc> completions) {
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

[[gnu::always_inline]] inline void UdQueue::flush() {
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

[[gnu::always_inline]] inline void UdQueue::reap_sends() {
  constexpr int kAtOnce = 8;
  std::array<ibv_wc, kAtOnce> done;  // NOLINT(*-member-init): the provider fills it, on the hot path
  int count = 0;
  do {
    count = ibv_poll_cq(send_cq_.get(), kAtOnce, done.data());
    if (count <= 0) return;
    for (const ibv_wc& completion : std::span(done.data(), static_cast<size_t>(count))) {
      completed_ = completion.wr_id;
      if (completion.status != IBV_WC_SUCCESS) [[unlikely]] {
        ++failed_sends_;
        needs_recovery_ = true;
      }
    }
    addresses_.note_completed(completed_);
  } while (count == kAtOnce);
}

}  // namespace pmad
