#include "harness/roce_rail.hpp"

#include <fstream>
#include <stdexcept>

#include "harness/fabric.hpp"

namespace lab {
namespace {

void write_to_interface(std::string_view interface, std::string_view file, std::string_view text) {
  if (!(std::ofstream(fmt::format("/sys/class/net/{}/softeth/{}", interface, file)) << text << std::flush))
    throw std::runtime_error(fmt::format("{} refused what was written to its {}", interface, file));
}

}  // namespace

RoceRail::RoceRail(int number, Kind kind)
    : device(fmt::format("rxe{}", number)),
      interface(fmt::format("eth{}", number)),
      address(fmt::format("198.18.{}.1", number)) {
  cabled_ = kind == Kind::bond ? std::vector{interface + "a", interface + "b"} : std::vector{interface};
  std::string script;
  if (kind == Kind::bond)
    script = fmt::format("ip link add {} type bond mode balance-xor miimon 50\n", interface);
  for (const std::string& name : cabled_) {
    script += fmt::format("ip link add {0} type softeth\ndcb pfc set dev {0} prio-pfc 3:on\n", name);
    if (kind == Kind::bond) script += fmt::format("ip link set {} master {}\n", name, interface);
  }
  must(
      "sh -ec '{0}ip link set {1} mtu 9000 up\nip address add {2}/24 dev {1}\nrdma link add {3} type rxe "
      "netdev {1}'",
      script, interface, address, device);
  await_address(address);
}

RoceRail::~RoceRail() {
  std::string script = "rdma link delete " + device;
  if (cabled_.size() > 1) cabled_.push_back(interface);
  for (const std::string& name : cabled_) script += "; ip link delete " + name;
  // NOLINTNEXTLINE(bugprone-command-processor,concurrency-mt-unsafe): unlike run(), it cannot throw
  if (std::system(script.c_str()) != 0) std::fputs("a RoCE rail was not removed\n", stderr);
}

void RoceRail::await_address(const std::string& wanted) const {
  const auto has_it = [&] {
    return is_active(device + "/1") &&
           occurrences(run("ibv_devinfo -v -d {}", device).out, "::ffff:" + wanted + ",") > 0;
  };
  if (!eventually(has_it)) throw std::runtime_error(device + " has no GID for " + wanted);
}

void set_on_interface(std::string_view interface, std::string_view setting, uint64_t value, int priority) {
  write_to_interface(interface, "wire", fmt::format("{} {} {}", setting, value, priority));
}

void plug_module(std::string_view interface, std::string_view memory) {
  write_to_interface(interface, "module", memory);
}

}  // namespace lab
