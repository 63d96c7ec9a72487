// A port's UD QPs, one for each partition, kept in step with the P_Key table and the settings.
#pragma once

#include <list>

#include "agent/ud_server.hpp"
#include "config/settings.hpp"
#include "pma/redirect.hpp"

namespace pmad {

class Partitions {
 public:
  Partitions(const VerbsPort& port, Agent& agent, const Wakeup& wakeup)
      : port_(port), agent_(agent), resolver_(port, wakeup) {}

  // QPs that remain keep their numbers, even when redirecting is turned off: clients remember them.
  void reconcile(std::span<const PKey> table, const Settings& settings);
  // Returns the QP to redirect to, and takes it off standby. Empty if the partition has no working QP.
  std::optional<Qpn> offer_qp(PKey key);

  std::vector<PartitionQp> qps() const;
  bool has_exactly(std::span<const PartitionQp> qps) const;
  // Why a partition that should have a QP has none that can serve; empty if all have one.
  const std::string& obstacle() const;

  // Both return true if a new request came. QPs on standby are polled separately, so that they do not slow
  // the busy ones down.
  bool serve(Time now) { return serve_where(true, now); }
  bool serve_standby(Time now) { return serve_where(false, now); }
  // True if any QP had to be armed anew.
  bool arm();
  Time next_deadline() const;
  bool has_waiting() const;

  void adopt_resolved_routes(Time now);
  void forget_routes();
  void recover_failed();

 private:
  struct Partition {
    PKey pkey;
    UdServer server;

    template <typename... Args>
    Partition(PKey key, const VerbsPort& port, Args&&... args)
        : pkey(key), server(port, key, std::forward<Args>(args)...) {}
    PartitionQp qp() const { return {pkey, server.qpn()}; }
  };

  bool serve_where(bool is_active, Time now) {
    bool busy = false;
    for (Partition& partition : partitions_) {
      if (partition.server.queue().is_active() == is_active) busy |= partition.server.serve(now);
    }
    return busy;
  }
  UdServer* server_of(PKey key);
  void drop_unwanted(std::span<const PKey> table, std::span<const uint16_t> wanted);
  std::string add_missing(std::span<const PKey> table, std::span<const uint16_t> wanted,
                          uint32_t receive_depth);

  const VerbsPort& port_;
  Agent& agent_;
  RouteResolver resolver_;
  std::list<Partition> partitions_;
  bool redirects_ = false;
  std::string why_missing_;
};

}  // namespace pmad
