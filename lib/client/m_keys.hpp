// Which M_Key an SMP carries. A wrong one counts a violation and sends a trap, so a route has one key, and no
// other is tried.
#pragma once

#include <optional>
#include <string>

#include "mad/port_keys.hpp"
#include "mad/smp.hpp"

namespace pmad {

class MKeys {
 public:
  // `common` is for each port that has no key of its own.
  explicit MKeys(uint64_t common) : common_(common) {}

  // The files may change between two discoveries, and must outlive this.
  void use(const FabricKeys& files, Guid local_port);
  // Without keys of the ports' own, nothing is remembered.
  bool differ_by_port() const { return files_ != nullptr && !files_->m.entries.empty(); }

  uint64_t key_for(const SmpRoute& route) const;

  // Forgets what has been seen. `earlier` serves for the cables that the subnet manager does not list.
  void begin_discovery(Neighbors earlier);
  // This node has answered there.
  void learn(const SmpRoute& route, const NodeInfo& node);
  void learn(Lid lid, Guid port);

  // Why keys may be the cause of silence there. Empty where the files give no reason to think so.
  std::string why_silent(const DirectedRoute& route) const;

 private:
  std::optional<Guid> port_at(std::span<const uint8_t> hops) const;
  std::optional<Guid> port_beyond(Guid port, uint8_t number) const;

  uint64_t common_;
  const FabricKeys* files_ = nullptr;
  Guid local_port_{};
  Neighbors seen_;
  Neighbors earlier_;
  std::map<Lid, Guid> by_lid_;
};

}  // namespace pmad
