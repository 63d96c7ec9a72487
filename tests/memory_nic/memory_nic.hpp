// An adapter in memory. It is linked in place of libibverbs and VerbsPort, under the real UD data path.
#pragma once

#include <infiniband/verbs.h>

#include <array>
#include <vector>

#include "mad/field.hpp"

namespace provider {

class MemoryNic {
 public:
  // The QP that was created last.
  static MemoryNic& only();

  // False if no buffer is posted.
  bool deliver(const pmad::Mad& mad, uint16_t from_lid);
  // As hardware does, and unlike the lab, it reads a send's buffer and handle only now.
  template <typename Take>
  void transmit(Take take) {
    for (const Send& send : sends_) {
      take(*send.mad, lid_of(send.handle));
      if (send.signalled) send_completions_.push_back({.wr_id = send.id});
    }
    sends_.clear();
  }

  size_t handles() const { return handles_; }
  size_t doorbells() const { return doorbells_; }

  // What libibverbs calls.
  ibv_ah* create_handle(uint16_t lid);
  void destroy_handle(ibv_ah* handle);
  void post_send(const ibv_send_wr* chain);
  void post_receive(const ibv_recv_wr* chain);
  int poll(bool receives, int most, ibv_wc* completions);
  // The QP is gone, with all that was posted to it.
  void reset();

 private:
  struct Send {
    uint64_t id;
    const pmad::Mad* mad;
    const ibv_ah* handle;
    bool signalled;
  };

  static uint16_t lid_of(const ibv_ah* handle) { return static_cast<uint16_t>(handle->handle); }

  std::vector<std::pair<uint64_t, uint8_t*>> buffers_;
  size_t next_buffer_ = 0;
  std::vector<ibv_wc> receive_completions_;
  std::vector<Send> sends_;
  std::vector<ibv_wc> send_completions_;
  size_t handles_ = 0;
  size_t doorbells_ = 0;
};

}  // namespace provider
