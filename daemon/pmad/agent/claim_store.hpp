// Keeps each port's claim open beyond its thread, and through systemd beyond the process, so that the driver
// does not answer in the middle of a restart. Any thread may call it.
#pragma once

#include <map>
#include <memory>
#include <span>

#include "os/guarded.hpp"
#include "rdma/claim.hpp"
#include "rdma/inventory.hpp"

namespace pmad {

class ClaimStore {
 public:
  // Whether systemd's store holds a claim under this name.
  static bool is_claim(std::string_view name) { return name.starts_with(kPrefix); }
  void inherit(std::string name, Fd fd);

  // Null if there is none. The claim ends when it is released and its last user has let go.
  std::shared_ptr<const Claim> find(const PortInfo& port);
  void keep(const PortInfo& port, std::shared_ptr<const Claim> claim);
  // Gives up the claims on these ports, and those on devices that are gone.
  void release(std::span<const PortInfo> unwanted);

 private:
  using Claims = std::map<std::string, std::shared_ptr<const Claim>>;
  static constexpr std::string_view kPrefix = "claim-";

  // After the device file, since a port's name can change.
  static std::string name_for(const PortInfo& port) {
    return std::string(kPrefix) + port.umad_file.filename().string();
  }

  Guarded<Claims> claims_;
};

}  // namespace pmad
