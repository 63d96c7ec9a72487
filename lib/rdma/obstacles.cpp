#include "rdma/obstacles.hpp"

#include <sys/resource.h>

#include <algorithm>

#include "os/fd.hpp"

namespace pmad {
namespace {

// What one QP can lock at the greatest receive_depth.
constexpr uint64_t kLargestQpKib = 4096;

std::optional<std::string> node_obstacle(const fs::path& node, std::string_view module) {
  if (node.empty()) {
    return fmt::format("the kernel has no device file for it from {0}: run `modprobe {0}`", module);
  }
  if (eaccess(node.c_str(), R_OK | W_OK) == 0) return std::nullopt;
  if (errno == ENOENT) return fmt::format("{} is missing: run `udevadm trigger`", node.string());
  return fmt::format(
      "no permission on {}: run as root. pmad's own user gets it from the udev rule; add no person to its "
      "group, which can send subnet management packets",
      node.string());
}

}  // namespace

std::optional<std::string> memlock_obstacle() {
  rlimit limit{};
  getrlimit(RLIMIT_MEMLOCK, &limit);
  const uint64_t limit_kib = limit.rlim_cur / 1024;
  const std::string status = read_attribute("/proc/self/status");
  const size_t pinned_at = status.find("VmPin:");
  const uint64_t pinned_kib = pinned_at == std::string::npos ? 0 : std::stoull(status.substr(pinned_at + 6));
  if (pinned_kib + kLargestQpKib < limit_kib) return std::nullopt;
  const uint64_t enough_mib = std::max<uint64_t>(64, 4 * limit_kib / 1024);
  return fmt::format(
      "the memlock limit of {} KiB is too low for the UD QP's buffers, with {} KiB in use: raise it with "
      "`ulimit -l {}`, or LimitMEMLOCK={}M in the unit",
      limit_kib, pinned_kib, enough_mib * 1024, enough_mib);
}

std::optional<std::string> umad_obstacle(const PortId& port) {
  return node_obstacle(umad_node(port), "ib_umad");
}

std::optional<std::string> uverbs_obstacle(const std::string& device) {
  return node_obstacle(uverbs_node(device), "ib_uverbs");
}

}  // namespace pmad
