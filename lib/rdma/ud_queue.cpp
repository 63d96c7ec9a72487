#include "rdma/ud_queue.hpp"

#include "base/fail.hpp"
#include "os/fd.hpp"
#include "rdma/obstacles.hpp"

namespace pmad {
namespace {

constexpr size_t kLargestMtu = 4096;

ibv_sge part_of(const ibv_mr& region, const void* start, size_t length) {
  return {.addr = reinterpret_cast<uintptr_t>(start),
          .length = static_cast<uint32_t>(length),
          .lkey = region.lkey};
}

[[noreturn]] void fail_to(std::string_view action, int error) {
  // Providers pin the memory of queues, too. A limit of zero gives EPERM.
  if (error == ENOMEM || error == EPERM) fail("{}", memlock_too_low());
  fail("cannot {}: {}", action, error_text(error));
}

}  // namespace

UdQueue::UdQueue(const VerbsPort& port, UdBinding binding, uint32_t receive_depth)
    : port_(port),
      receive_slots_(receive_depth),
      overflow_(kLargestMtu - kMadSize),
      send_slots_(kSendDepth),
      receive_requests_(receive_depth),
      receive_region_(register_memory(std::as_writable_bytes(std::span(receive_slots_)))),
      overflow_region_(register_memory(std::as_writable_bytes(std::span(overflow_)))),
      send_region_(register_memory(std::as_writable_bytes(std::span(send_slots_)))),
      // Each CQ has room for a completion from every slot, so neither can overrun.
      receive_cq_(ibv_create_cq(port.context(), static_cast<int>(receive_depth), this, port.channel(), 0)),
      send_cq_(ibv_create_cq(port.context(), kSendDepth, nullptr, nullptr, 0)) {
  if (!receive_cq_ || !send_cq_) fail_to("create a completion queue", errno);
  ibv_qp_init_attr shape{
      .send_cq = send_cq_.get(),
      .recv_cq = receive_cq_.get(),
      .cap = {.max_send_wr = kSendDepth, .max_recv_wr = receive_depth, .max_send_sge = 1, .max_recv_sge = 2},
      .qp_type = IBV_QPT_UD};
  qp_.reset(ibv_create_qp(port.pd(), &shape));
  if (!qp_) fail_to("create a UD QP", errno);
  rebind(binding);
}

UdQueue::Region UdQueue::register_memory(std::span<std::byte> memory) const {
  Region region(ibv_reg_mr(port_.pd(), memory.data(), memory.size(), unsigned{IBV_ACCESS_LOCAL_WRITE}));
  if (!region) fail_to("register memory", errno);
  return region;
}

void UdQueue::prepare_work_requests() {
  for (size_t slot = 0; slot < receive_requests_.size(); ++slot) {
    auto& [request, parts] = receive_requests_[slot];
    parts = {part_of(*receive_region_, &receive_slots_[slot].grh, sizeof(GrhSlot) + kMadSize),
             part_of(*overflow_region_, overflow_.data(), overflow_.size())};
    request = {.wr_id = slot,
               .next = slot + 1 < receive_requests_.size() ? &receive_requests_[slot + 1].request : nullptr,
               .sg_list = parts.data(),
               .num_sge = 2};
  }
  for (size_t slot = 0; slot < kSendDepth; ++slot) {
    send_parts_[slot] = part_of(*send_region_, &send_slots_[slot], kMadSize);
    send_requests_[slot] = {.next = &send_requests_[(slot + 1) % kSendDepth],
                            .sg_list = &send_parts_[slot],
                            .num_sge = 1,
                            .opcode = IBV_WR_SEND,
                            .send_flags = (slot + 1) % kSignalEvery == 0 ? unsigned{IBV_SEND_SIGNALED} : 0U};
    // Hardware takes a Q_Key with the top bit from the QP, but rxe sends this one.
    send_requests_[slot].wr.ud.remote_qkey = raw(binding_.qkey);
  }
}

void UdQueue::move_to(ibv_qp_state state, int also_set) {
  ibv_qp_attr wanted{.qp_state = state,
                     .qkey = raw(binding_.qkey),
                     .pkey_index = binding_.pkey_index,
                     .port_num = port_.number()};
  const int error = ibv_modify_qp(qp_.get(), &wanted, IBV_QP_STATE | also_set);
  if (error == EPERM) fail("{}", kNoNetRaw);
  if (error != 0) fail("cannot start the UD QP: {}", error_text(error));
}

void UdQueue::rebind(UdBinding binding) {
  binding_ = binding;
  move_to(IBV_QPS_RESET);
  while (!receive().empty()) {
  }
  reap_sends();
  completed_ = posted_ = pushed_;
  addresses_.note_completed(completed_);
  prepare_work_requests();

  move_to(IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY);
  ibv_recv_wr* refused = nullptr;
  if (const int error = ibv_post_recv(qp_.get(), &receive_requests_.front().request, &refused)) {
    fail("cannot post receive buffers: {}", error_text(error));
  }
  move_to(IBV_QPS_RTR);
  move_to(IBV_QPS_RTS, IBV_QP_SQ_PSN);
  needs_recovery_ = receive_failed_ = false;
}

bool UdQueue::recover() {
  reap_sends();
  ibv_qp_attr now{};
  ibv_qp_init_attr ignored{};
  if (const int error = ibv_query_qp(qp_.get(), &now, IBV_QP_STATE, &ignored)) {
    fail("cannot query the UD QP: {}", error_text(error));
  }
  needs_recovery_ = false;
  if (!receive_failed_ && now.qp_state == IBV_QPS_RTS) return false;

  // A send error stops sends alone. Where the device can resume them, no received request is lost.
  ibv_qp_attr resume{.qp_state = IBV_QPS_RTS};
  const bool resumed =
      !receive_failed_ && now.qp_state == IBV_QPS_SQE && ibv_modify_qp(qp_.get(), &resume, IBV_QP_STATE) == 0;
  if (!resumed) rebind(binding_);
  return true;
}

}  // namespace pmad
