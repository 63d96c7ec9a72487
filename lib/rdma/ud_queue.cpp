#include "rdma/ud_queue.hpp"

#include <algorithm>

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
  if (const auto obstacle = memlock_obstacle(); obstacle && (error == ENOMEM || error == EPERM))
    fail("{}", *obstacle);
  fail("cannot {}: {}", action, error_text(error));
}

}  // namespace

UdQueue::UdQueue(const VerbsPort& port, UdBinding binding, uint32_t receive_depth, Start start)
    : port_(port),
      receive_depth_(receive_depth),
      binding_(binding),
      overflow_(kLargestMtu - kMadSize),
      overflow_region_(register_memory(std::as_writable_bytes(std::span(overflow_)))),
      // Each CQ has room for a completion from every slot, so neither can overrun.
      receive_cq_(ibv_create_cq(port.context(), static_cast<int>(receive_depth), this, port.channel(), 0)),
      send_cq_(ibv_create_cq(port.context(), kSendDepth, nullptr, nullptr, 0)) {
  if (!receive_cq_ || !send_cq_) fail_to("create a completion queue", errno);
  receive_slots_.reserve(receive_depth);
  receive_requests_.reserve(receive_depth);
  add_receive_buffers(std::min<size_t>(receive_depth, kStandbyDepth));
  create_qp();
  start_from_init();
  if (start == Start::active) activate();
}

void UdQueue::activate() {
  auto sends = std::make_unique<SendRing>();
  sends->region = register_memory(std::as_writable_bytes(std::span(sends->slots)));
  if (const size_t posted = receive_requests_.size(); posted < receive_depth_) {
    add_receive_buffers(receive_depth_);
    post_receive_buffers(posted);
  }
  sends_ = std::move(sends);
  prepare_sends();
}

UdQueue::Region UdQueue::register_memory(std::span<std::byte> memory) const {
  Region region(ibv_reg_mr(port_.pd(), memory.data(), memory.size(), unsigned{IBV_ACCESS_LOCAL_WRITE}));
  if (!region) fail_to("register memory", errno);
  return region;
}

void UdQueue::add_receive_buffers(size_t depth) {
  const size_t first = receive_requests_.size();
  receive_slots_.resize(depth);
  const ibv_mr& region = *receive_regions_.emplace_back(
      register_memory(std::as_writable_bytes(std::span(receive_slots_).subspan(first))));
  receive_requests_.resize(depth);
  for (size_t slot = first; slot < depth; ++slot) {
    auto& [request, parts] = receive_requests_[slot];
    parts = {part_of(region, &receive_slots_[slot].grh, sizeof(GrhSlot) + kMadSize),
             part_of(*overflow_region_, overflow_.data(), overflow_.size())};
    request = {.wr_id = slot, .sg_list = parts.data(), .num_sge = 2};
  }
}

void UdQueue::post_receive_buffers(size_t first) {
  ibv_recv_wr* chain = nullptr;
  for (size_t slot = receive_requests_.size(); slot-- > first;) {
    ibv_recv_wr& request = receive_requests_[slot].request;
    request.next = std::exchange(chain, &request);
  }
  ibv_recv_wr* refused = nullptr;
  if (const int error = ibv_post_recv(qp_.get(), chain, &refused)) {
    fail("cannot post receive buffers: {}", error_text(error));
  }
}

void UdQueue::prepare_sends() {
  auto& [slots, requests, parts, region] = *sends_;
  for (size_t slot = 0; slot < kSendDepth; ++slot) {
    parts[slot] = part_of(*region, &slots[slot], kMadSize);
    requests[slot] = {.next = &requests[(slot + 1) % kSendDepth],
                      .sg_list = &parts[slot],
                      .num_sge = 1,
                      .opcode = IBV_WR_SEND,
                      .send_flags = (slot + 1) % kSignalEvery == 0 ? unsigned{IBV_SEND_SIGNALED} : 0U};
    // Hardware takes a Q_Key with the top bit from the QP, but rxe sends this one.
    requests[slot].wr.ud.remote_qkey = raw(binding_.qkey);
  }
}

// It goes straight to INIT: on irdma, a move to RESET breaks even a new QP.
void UdQueue::create_qp() {
  ibv_qp_init_attr shape{
      .send_cq = send_cq_.get(),
      .recv_cq = receive_cq_.get(),
      .cap = {.max_send_wr = kSendDepth, .max_recv_wr = receive_depth_, .max_send_sge = 1, .max_recv_sge = 2},
      .qp_type = IBV_QPT_UD};
  ibv_qp* const created = ibv_create_qp(port_.pd(), &shape);
  if (created == nullptr) fail_to("create a UD QP", errno);
  qp_.reset(created);
  move_to(IBV_QPS_INIT);
}

int UdQueue::try_move_to(ibv_qp_state state) {
  ibv_qp_attr wanted{.qp_state = state,
                     .qkey = raw(binding_.qkey),
                     .pkey_index = binding_.pkey_index,
                     .port_num = port_.number()};
  int mask = IBV_QP_STATE;
  if (state == IBV_QPS_INIT) mask |= IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY;
  if (state == IBV_QPS_RTS) mask |= IBV_QP_SQ_PSN;
  return ibv_modify_qp(qp_.get(), &wanted, mask);
}

void UdQueue::move_to(ibv_qp_state state) {
  const int error = try_move_to(state);
  if (error == EPERM) fail("{}", kNoNetRaw);
  if (error != 0) fail("cannot start the UD QP: {}", error_text(error));
}

void UdQueue::start_from_init() {
  post_receive_buffers(0);
  move_to(IBV_QPS_RTR);
  move_to(IBV_QPS_RTS);
  needs_recovery_ = receive_failed_ = false;
}

void UdQueue::discard_completions() {
  while (!receive().empty()) {
  }
  reap_sends();
  completed_ = posted_ = pushed_;
  addresses_.note_completed(completed_);
}

void UdQueue::rebind(UdBinding binding) {
  binding_ = binding;
  if (try_move_to(IBV_QPS_RESET) != 0 || try_move_to(IBV_QPS_INIT) != 0) create_qp();
  discard_completions();
  if (is_active()) prepare_sends();
  start_from_init();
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
