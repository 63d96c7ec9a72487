// Creates RoCE address handles off the packet thread, since finding a neighbour can take seconds.
#pragma once

#include "os/blocking_pool.hpp"
#include "os/guarded.hpp"
#include "os/wakeup.hpp"
#include "rdma/verbs_port.hpp"

namespace pmad {

class RouteResolver {
 public:
  struct Route {
    Qpn asked_by{};
    Path path;
    AddressHandle handle;  // null if there is none
  };

  RouteResolver(const VerbsPort& port, const Wakeup& when_resolved)
      : port_(port), when_resolved_(when_resolved) {}

  // False if too much is pending.
  [[nodiscard]] bool request(Qpn asked_by, const Path& path);
  std::vector<Route> take_resolved() { return resolved_.exchange({}); }

 private:
  const VerbsPort& port_;
  const Wakeup& when_resolved_;
  Guarded<std::vector<Route>> resolved_;
  BlockingPool pool_{kPerPeerLimits};
};

}  // namespace pmad
