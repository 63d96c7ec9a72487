// Creates RoCE address handles off the packet thread, since finding a neighbour can take seconds.
#pragma once

#include <deque>
#include <map>

#include "os/errands.hpp"
#include "os/guarded.hpp"
#include "os/wakeup.hpp"
#include "rdma/verbs_port.hpp"

namespace pmad {

class RouteResolver {
 public:
  // A peer occupies one thread at most, however many paths it uses.
  static constexpr size_t kThreads = 16;
  static constexpr size_t kQueuedPeers = 256;
  static constexpr size_t kPathsPerPeer = 64;

  struct Route {
    Qpn asked_by{};
    Path path;
    AddressHandle handle;  // null if there is none
  };

  RouteResolver(const VerbsPort& port, const Wakeup& when_resolved)
      : port_(port), when_resolved_(when_resolved) {}
  ~RouteResolver() { pending_.store({}); }
  RouteResolver(const RouteResolver&) = delete;
  RouteResolver& operator=(const RouteResolver&) = delete;

  // False if too much is pending.
  [[nodiscard]] bool request(Qpn asked_by, const Path& path);
  std::vector<Route> take_resolved() { return resolved_.exchange({}); }

 private:
  using Peer = decltype(Gid::bytes);
  using Pending = std::map<Peer, std::deque<Route>>;

  void resolve_all_of(const Peer& peer);

  const VerbsPort& port_;
  const Wakeup& when_resolved_;
  Guarded<Pending> pending_;
  Guarded<std::vector<Route>> resolved_;
  Errands errands_{kThreads, kQueuedPeers};
};

}  // namespace pmad
