// Serves one partition of a port on its UD QP. This is the fast path.
#pragma once

#include "agent/agent.hpp"
#include "agent/route_resolver.hpp"
#include "pma/waiting_room.hpp"
#include "rdma/ud_queue.hpp"

namespace pmad {

class UdServer {
 public:
  // A handle with a GRH holds a GID index, and on RoCE a MAC, and either can change without an event.
  static constexpr Duration kGlobalRouteLife = 1s;
  static constexpr uint16_t kHeldPerPath = 64;

  // It starts on standby.
  UdServer(const VerbsPort& port, PKey partition, uint16_t pkey_index, uint32_t receive_depth, Agent& agent,
           RouteResolver& resolver);

  // Gives the QP all its buffers, if it is on standby. False if that fails, and obstacle() then says why.
  bool activate();
  const std::string& obstacle() const { return obstacle_; }

  // One batch of new requests, and those waiting ones whose time has come. False if none was new.
  bool serve(Time now);
  // When serve() has work without any new request.
  Time next_deadline() const { return waiting_.due(agent_.generation()); }
  bool has_waiting() const { return !waiting_.empty(); }

  void adopt_route(RouteResolver::Route route, Time now);
  // The partition has moved in the P_Key table.
  void rebind(uint16_t pkey_index);
  void recover();
  void drop_waiting();

  UdQueue& queue() { return queue_; }
  Qpn qpn() const { return queue_.qpn(); }

 private:
  // False, with nothing done, if the request needs more than a copy.
  bool answer_at_once(const ibv_wc& completion, Time now);
  void take(const ibv_wc& completion, Time now);
  // False if the request must wait for a snapshot or a send slot.
  bool settle(const Mad& request, const Address& from, Progress& progress, Time now);
  void renew(AddressCache::Entry& route, Time now);
  void hold_for_route(AddressCache::Entry& route, const Mad& request, const Address& from,
                      const Progress& progress);
  void retry_waiting(Time now);
  // On standby, for a client that came without a redirect. If false, the batch has been disposed of.
  bool activate_for(std::span<const ibv_wc> batch);
  bool can_send() const { return queue_.has_room() && !queue_.needs_recovery(); }

  const VerbsPort& port_;
  const bool is_roce_;
  const PKey partition_;
  Agent& agent_;
  RouteResolver& resolver_;
  WaitingRoom waiting_;
  WaitingRoom unrouted_;  // apart, so that unreachable peers take no room from others
  RateLimiter recovery_log_limit_{3, 60s};
  std::string obstacle_;
  UdQueue queue_;
};

}  // namespace pmad
