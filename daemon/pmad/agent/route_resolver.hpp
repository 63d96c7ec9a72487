// Creates address handles with a GRH off the packet thread: that searches the GID table, and on RoCE finding
// a neighbour can take seconds.
#pragma once

#include "os/blocking_pool.hpp"
#include "os/guarded.hpp"
#include "os/wakeup.hpp"
#include "rdma/verbs_port.hpp"

namespace pmad {

class RouteResolver {
 public:
  struct Route {
    PKey partition{};  // whose QP asked
    Path path;
    AddressHandle handle;  // null if there is none
  };

  RouteResolver(const VerbsPort& port, const Wakeup& when_resolved)
      : port_(port), when_resolved_(when_resolved) {}

  // False if too much is pending.
  [[nodiscard]] bool request(PKey partition, const Path& path);
  std::vector<Route> take_resolved() { return resolved_.exchange({}); }

 private:
  const VerbsPort& port_;
  const Wakeup& when_resolved_;
  Guarded<std::vector<Route>> resolved_;
  BlockingPool pool_{kPerPeerLimits};
};

}  // namespace pmad
