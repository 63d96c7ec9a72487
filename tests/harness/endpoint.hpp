// A UD QP in plain verbs, which can send any bytes anywhere and shows how each reply arrived.
#pragma once

#include <infiniband/verbs.h>

#include <map>
#include <memory>
#include <optional>

#include "harness/packet.hpp"
#include "harness/process.hpp"

namespace lab {

struct Way {
  uint16_t lid = 0;
  uint32_t qp = 1;
  uint8_t sl = 0;
  uint8_t path_bits = 0;  // of our own LID
  std::string gid;        // with a GRH, the peer's; an IPv4 address is written ::ffff:a.b.c.d
  std::string own_gid;    // empty: index 0
  uint8_t traffic_class = 0;
  uint32_t flow_label = 0;

  Way at(uint32_t other_qp) const;
  bool operator==(const Way&) const = default;
};
std::ostream& operator<<(std::ostream& out, const Way& way);

struct Arrival {
  Packet packet;
  Way from;
};

class Endpoint {
 public:
  static constexpr uint32_t kDepth = 1024;
  using Handle = std::shared_ptr<ibv_ah>;

  // `port` is DEVICE/N. `pkey` must stand in its table, membership bit and all.
  explicit Endpoint(const std::string& port = "hca0/1", uint16_t pkey = 0xffff, uint32_t qkey = 0x80010000);

  void send(std::span<const uint8_t> packet, const Way& to);
  std::optional<Arrival> receive(Clock::duration patience);
  // The reply with the request's TID, or nothing. It is sent once.
  std::optional<Arrival> try_ask(const Packet& request, const Way& to, Clock::duration patience);
  // These two throw if there is no reply.
  Arrival exchange(const Packet& request, const Way& to);
  Packet ask(const Packet& request, const Way& to) { return exchange(request, to).packet; }

  // For speed: push() any number, then flush() posts them as one chain. poll() shows each that has come.
  Handle handle_for(const Way& to);
  void push(std::span<const uint8_t> packet, ibv_ah* handle, uint32_t qp);
  void flush();
  template <typename Take>
  size_t poll(Take take, int at_most = kBatch) {
    const int count = ibv_poll_cq(receive_cq_.get(), at_most, completions_.data());
    const std::span<const ibv_wc> batch(completions_.data(), static_cast<size_t>(std::max(count, 0)));
    for (const ibv_wc& completion : batch) {
      if (completion.status != IBV_WC_SUCCESS) throw std::runtime_error(ibv_wc_status_str(completion.status));
      take(slot(completion.wr_id).subspan(kGrh, completion.byte_len - kGrh), completion);
    }
    if (!batch.empty()) repost(batch);
    return batch.size();
  }

  uint32_t qpn() const { return qp_->qp_num; }

 private:
  static constexpr int kBatch = 32;
  static constexpr size_t kGrh = 40;
  static constexpr size_t kSlotSize = 320;
  static constexpr size_t kSendSpace = size_t{256} * 1024;

  std::span<uint8_t> slot(size_t index) { return std::span(memory_).subspan(index * kSlotSize, kSlotSize); }
  void start(uint16_t pkey, uint32_t qkey);
  void repost(std::span<const ibv_wc> completions);
  uint8_t index_of_gid(const std::string& gid) const;

  uint8_t port_;
  uint32_t qkey_;
  std::vector<uint8_t> memory_;  // the receive slots, then the space for sends
  size_t send_space_used_ = 0;
  size_t pushed_ = 0;
  size_t unsignalled_ = 0;
  std::array<ibv_send_wr, 64> sends_{};
  std::array<ibv_sge, 64> send_parts_{};
  std::array<ibv_wc, kBatch> completions_{};
  std::array<ibv_recv_wr, kBatch> receives_{};
  std::array<ibv_sge, kBatch> receive_parts_{};
  std::shared_ptr<ibv_context> context_;
  std::shared_ptr<ibv_pd> pd_;
  std::shared_ptr<ibv_mr> region_;
  std::shared_ptr<ibv_cq> receive_cq_;
  std::shared_ptr<ibv_cq> send_cq_;
  std::shared_ptr<ibv_qp> qp_;
  Way last_way_;
  Handle last_handle_;
};

}  // namespace lab
