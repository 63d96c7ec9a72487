#include "memory_nic/memory_nic.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace provider {
namespace {

template <typename T>
T* at_address(uint64_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr): verbs pass addresses as numbers
}

}  // namespace

MemoryNic& MemoryNic::only() {
  static MemoryNic nic;
  return nic;
}

bool MemoryNic::deliver(const pmad::Mad& mad, uint16_t from_lid) {
  if (next_buffer_ == buffers_.size()) return false;
  const auto [id, buffer] = buffers_[next_buffer_++];
  std::ranges::copy(mad, buffer + sizeof(ibv_grh));
  receive_completions_.push_back(
      {.wr_id = id, .byte_len = sizeof(ibv_grh) + sizeof(mad), .src_qp = 9, .slid = from_lid});
  if (next_buffer_ == 256)
    buffers_.erase(buffers_.begin(), buffers_.begin() + static_cast<long>(std::exchange(next_buffer_, 0)));
  return true;
}

ibv_ah* MemoryNic::create_handle(uint16_t lid) {
  ++handles_;
  return new ibv_ah{.handle = lid};
}

void MemoryNic::destroy_handle(ibv_ah* handle) {
  if (std::ranges::find(sends_, handle, &Send::handle) != sends_.end()) {
    throw std::logic_error("a handle was destroyed under a send");
  }
  --handles_;
  delete handle;
}

void MemoryNic::post_send(const ibv_send_wr* chain) {
  ++doorbells_;
  for (; chain != nullptr; chain = chain->next) {
    sends_.push_back({chain->wr_id, at_address<pmad::Mad>(chain->sg_list->addr), chain->wr.ud.ah,
                      (chain->send_flags & IBV_SEND_SIGNALED) != 0});
  }
}

void MemoryNic::post_receive(const ibv_recv_wr* chain) {
  for (; chain != nullptr; chain = chain->next)
    buffers_.emplace_back(chain->wr_id, at_address<uint8_t>(chain->sg_list->addr));
}

int MemoryNic::poll(bool receives, int most, ibv_wc* completions) {
  std::vector<ibv_wc>& queue = receives ? receive_completions_ : send_completions_;
  const int count = std::min(most, static_cast<int>(queue.size()));
  std::copy_n(queue.begin(), count, completions);
  queue.erase(queue.begin(), queue.begin() + count);
  return count;
}

void MemoryNic::reset() {
  const size_t handles = handles_;
  *this = {};
  handles_ = handles;
}

}  // namespace provider
