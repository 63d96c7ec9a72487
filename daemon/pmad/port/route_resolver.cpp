#include "port/route_resolver.hpp"

namespace pmad {

bool RouteResolver::request(Qpn asked_by, const Path& path) {
  return pending_.with([&](Pending& pending) {
    const Peer peer = path.grh.peer.bytes;
    if (!pending.contains(peer) && !errands_.submit([this, peer] { resolve_all_of(peer); })) return false;
    auto& routes = pending[peer];
    if (routes.size() == kPathsPerPeer) return false;
    routes.push_back({asked_by, path, nullptr});
    return true;
  });
}

void RouteResolver::resolve_all_of(const Peer& peer) {
  const auto take_next = [&](Pending& pending) -> std::optional<Route> {
    auto& routes = pending[peer];
    if (routes.empty()) {
      pending.erase(peer);
      return std::nullopt;
    }
    Route next = std::move(routes.front());
    routes.pop_front();
    return next;
  };
  while (auto route = pending_.with(take_next)) {
    route->handle = port_.create_handle(route->path);
    resolved_.with([&](std::vector<Route>& resolved) { resolved.push_back(std::move(*route)); });
    when_resolved_.signal();
  }
}

}  // namespace pmad
