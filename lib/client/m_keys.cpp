#include "client/m_keys.hpp"

#include <fmt/format.h>

namespace pmad {

void MKeys::use(const FabricKeys& files, Guid local_port) {
  files_ = &files;
  local_port_ = local_port;
}

uint64_t MKeys::key_for(const SmpRoute& route) const {
  if (!differ_by_port()) return common_;
  std::optional<Guid> port;
  if (const auto* hops = std::get_if<DirectedRoute>(&route)) {
    port = port_at(*hops);
  } else if (const auto found = by_lid_.find(std::get<Lid>(route)); found != by_lid_.end()) {
    port = found->second;
  }
  return port ? key_of(files_->m.entries, *port, common_) : common_;
}

void MKeys::begin_discovery(Neighbors earlier) {
  seen_.clear();
  earlier_ = std::move(earlier);
}

void MKeys::learn(const SmpRoute& route, const NodeInfo& node) {
  const auto* hops = std::get_if<DirectedRoute>(&route);
  if (!differ_by_port() || hops == nullptr) return;
  if (hops->empty()) {
    local_port_ = node.port_guid;
  } else if (const auto before = port_at(std::span(*hops).first(hops->size() - 1))) {
    seen_[{*before, hops->back()}] = node.port_guid;
    // A second node with this GUID must not change the routes through the first.
    seen_.try_emplace({node.port_guid, node.arrival_port}, *before);
  }
}

void MKeys::learn(Lid lid, Guid port) { by_lid_[lid] = port; }

std::optional<Guid> MKeys::port_at(std::span<const uint8_t> hops) const {
  std::optional<Guid> port = local_port_;
  for (const uint8_t number : hops) {
    if (port) port = port_beyond(*port, number);
  }
  return port;
}

std::optional<Guid> MKeys::port_beyond(Guid port, uint8_t number) const {
  for (const Neighbors* cables : {&seen_, &files_->neighbors.entries, &earlier_}) {
    if (const auto found = cables->find({port, number}); found != cables->end()) return found->second;
  }
  return std::nullopt;
}

std::string MKeys::why_silent(const DirectedRoute& route) const {
  if (files_ == nullptr) return "";
  const auto& [m, pm, neighbors] = *files_;
  if (m.is_forbidden) return fmt::format("it may need an M_Key, and this user may not read {}", m.name);
  if (m.entries.empty()) return m.is_named ? fmt::format("{} has no M_Keys", m.name) : "";
  const auto port = port_at(route);
  if (!port && neighbors.is_forbidden)
    return fmt::format("its M_Key is not known, because this user may not read {}", neighbors.name);
  if (!port) {
    return fmt::format("its M_Key is not known, because {} does not list the cable; see --neighbors",
                       neighbors.name);
  }
  if (!m.entries.contains(*port)) return fmt::format("{} has no M_Key for it", m.name);
  if (route.empty()) return fmt::format("its M_Key in {} may be out of date", m.name);
  return fmt::format("its M_Key in {} may be out of date, or the cable has moved, or the node has hung",
                     m.name);
}

}  // namespace pmad
