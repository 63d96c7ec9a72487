#include "rdma/obstacles.hpp"

#include <sys/resource.h>

#include "os/fd.hpp"

namespace pmad {
namespace {

std::optional<std::string> node_obstacle(const fs::path& node, std::string_view module) {
  if (node.empty()) {
    return fmt::format("the kernel has no device file for it from {0}: run `modprobe {0}`", module);
  }
  if (eaccess(node.c_str(), R_OK | W_OK) == 0) return std::nullopt;
  if (errno == ENOENT) return fmt::format("{} is missing: run `udevadm trigger`", node.string());
  return fmt::format(
      "no permission on {0}: run as root or in group pmad, which gets it from the udev rule or from "
      "`chgrp pmad {0} && chmod g+rw {0}`",
      node.string());
}

}  // namespace

std::string memlock_too_low() {
  rlimit limit{};
  getrlimit(RLIMIT_MEMLOCK, &limit);
  return fmt::format(
      "the memlock limit of {} KiB is too low for the UD QP's buffers: raise it with `ulimit -l 65536`, or "
      "LimitMEMLOCK=64M in the unit",
      limit.rlim_cur / 1024);
}

std::optional<std::string> umad_obstacle(const PortId& port) {
  return node_obstacle(umad_node(port), "ib_umad");
}

std::optional<std::string> uverbs_obstacle(const std::string& device) {
  return node_obstacle(uverbs_node(device), "ib_uverbs");
}

}  // namespace pmad
