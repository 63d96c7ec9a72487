// Serves a port on QP1: the redirect, discovery, and every other attribute for clients that stay there.
#pragma once

#include <deque>

#include "agent/partitions.hpp"
#include "os/blocking_pool.hpp"
#include "rdma/umad_port.hpp"

namespace pmad {

class Qp1Server {
 public:
  static constexpr size_t kBatch = 32;
  // The kernel queues unread requests, so they are read ahead of the answers and dropped beyond this number.
  static constexpr size_t kMaxBacklog = 1024;

  Qp1Server(PortId port, UmadPort registered, const VerbsPort& verbs, Agent& agent, Partitions& partitions);

  // Requests for a redirect wait from suspend_redirects() until set_addressing().
  void suspend_redirects() { knows_addressing_ = false; }
  void set_addressing(PortAddressing addressing);

  // Someone else has been answering here, so a PerfMgr must ask for ClassPortInfo again.
  void time_out_manager() { manager_timeout_.arm(); }

  // Answers one batch of new requests.
  void serve(Time now);
  bool has_backlog() const { return !backlog_.empty(); }
  void retry_waiting(Time now);
  Time next_deadline() const { return waiting_.due(agent_.generation()); }
  bool has_waiting() const { return !waiting_.empty(); }

  // When a PerfMgt request last got past the driver.
  Time last_heard() const { return last_heard_; }
  void forget_last_heard() { last_heard_ = kLongAgo; }
  int fd() const { return umad_.fd(); }

 private:
  void read_ahead(Time now);
  bool settle(WaitingRequest& request, Time now);
  std::optional<Redirect> redirect_for(const Address& from);
  void send(const Mad& reply, const Address& to);
  void send_blocking(Mad reply, const Address& to);

  const PortId port_;
  const VerbsPort& verbs_;
  Agent& agent_;
  Partitions& partitions_;
  PortAddressing addressing_;
  bool knows_addressing_ = false;
  std::deque<WaitingRequest> backlog_;
  WaitingRoom waiting_;
  Time last_heard_ = kLongAgo;
  ManagerTimeout manager_timeout_;

  UmadPort umad_;
  std::atomic<uint64_t> failed_blocking_sends_ = 0;
  BlockingPool blocking_sends_{kPerPeerLimits};
};

}  // namespace pmad
