// Serves a port on QP1: the redirect, discovery, and every other attribute for clients that stay there.
#pragma once

#include <deque>

#include "agent/agent.hpp"
#include "agent/umad_fd_store.hpp"
#include "os/blocking_pool.hpp"
#include "pma/redirect.hpp"
#include "pma/waiting_room.hpp"
#include "rdma/umad_port.hpp"
#include "rdma/verbs_port.hpp"

namespace pmad {

class Qp1Server {
 public:
  static constexpr size_t kBatch = 32;
  // The kernel queues what we do not read. So reading outruns answering, and the excess is dropped here.
  static constexpr size_t kMaxBacklog = 1024;

  // Opens the port, but registers nothing yet.
  Qp1Server(const PortId& port, const VerbsPort& verbs, Agent& agent);

  void take_requests(UmadFdStore& store);
  // With no QPs, nobody is redirected.
  void redirect_to(PortAddressing addressing, std::span<const PartitionQp> qps);

  // Answers one batch of new requests.
  void serve(Time now);
  bool has_backlog() const { return !backlog_.empty(); }
  void retry_waiting(Time now);
  Time next_deadline() const { return waiting_.next_deadline(); }
  bool has_waiting() const { return !waiting_.empty(); }

  // When a PerfMgt request last got past the driver.
  Time last_heard() const { return last_heard_; }
  int fd() const { return umad_.fd(); }

 private:
  void read_ahead(Time now);
  bool settle(WaitingRequest& request, Time now);
  std::optional<Redirect> redirect_for(const WaitingRequest& request) const;
  void send(const Mad& reply, const Address& to);
  void send_blocking(const Mad& reply, const Address& to);

  const PortId port_;
  const VerbsPort& verbs_;
  Agent& agent_;
  PortAddressing addressing_;
  std::vector<PartitionQp> qps_;
  std::deque<WaitingRequest> backlog_;
  WaitingRoom waiting_;
  uint64_t retried_at_generation_ = 0;
  Time last_heard_ = kLongAgo;

  std::atomic<uint64_t> failed_roce_sends_ = 0;
  BlockingPool roce_sends_{kPerPeerLimits};
  UmadPort umad_;
};

}  // namespace pmad
