#include "agent/route_resolver.hpp"

namespace pmad {

bool RouteResolver::request(PKey partition, const Path& path) {
  return pool_.submit(path.grh.peer.bytes, [this, partition, path] {
    Route route{partition, path, port_.create_handle(path)};
    resolved_.with([&](std::vector<Route>& resolved) { resolved.push_back(std::move(route)); });
    when_resolved_.signal();
  });
}

}  // namespace pmad
