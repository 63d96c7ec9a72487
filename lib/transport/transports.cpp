#include "transport/transports.hpp"

#include <infiniband/umad.h>

#include <algorithm>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "rdma/obstacles.hpp"
#include "rdma/verbs_port.hpp"

namespace pmad {
namespace {

// Through libibumad rather than sysfs or verbs, so that ibsim can stand in for the kernel.
class UmadPortInfo {
 public:
  UmadPortInfo(const std::string& device, uint8_t number)
      : found_(umad_get_port(device.empty() ? nullptr : device.c_str(), number, &info_) == 0) {}
  ~UmadPortInfo() {
    if (found_) umad_release_port(&info_);
  }
  UmadPortInfo(const UmadPortInfo&) = delete;
  UmadPortInfo& operator=(const UmadPortInfo&) = delete;

  explicit operator bool() const { return found_; }
  const umad_port_t* operator->() const { return &info_; }

 private:
  umad_port_t info_{};
  bool found_;
};

// Only verbs tell. A user who may not open them sends as stock programs do.
bool requires_grh(const PortId& port) {
  try {
    return (VerbsPort(port).attributes().flags & IBV_QPF_GRH_REQUIRED) != 0;
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace

std::vector<PortInfo> sending_ports() {
  std::vector<PortInfo> ports;
  for (const DeviceInfo& device : describe_devices())
    std::ranges::copy_if(device.ports, std::back_inserter(ports),
                         [](const PortInfo& port) { return !port.unservable; });
  return ports;
}

PortId choose_port(const std::string& device, std::optional<uint8_t> number) {
  // ibsim shows its device to libibumad alone.
  const UmadPortInfo info(device, number.value_or(0));
  const PortId usual = info ? PortId{info->ca_name, static_cast<uint8_t>(info->portnum)} : PortId{};
  const std::vector<std::string> devices = list_devices();
  if (info && std::ranges::count(devices, usual.device) == 0) return usual;

  const auto is_meant = [&](const PortId& id) {
    return (device.empty() || id.device == device) && (number.value_or(0) == 0 || id.number == number);
  };
  std::vector<PortInfo> ports = sending_ports();
  std::ranges::stable_sort(ports, {}, &PortInfo::is_roce);
  std::erase_if(ports, [&](const PortInfo& port) { return !is_meant(port.id); });
  const auto active = std::ranges::find_if(ports, [](const PortInfo& port) {
    return read_attribute(port.id.folder() / "state").ends_with("ACTIVE");
  });
  if (!ports.empty()) return (active != ports.end() ? *active : ports.front()).id;
  if (info) fail("{} has no QP1 to send from; choose another port with -C", usual.name());
  if (devices.empty()) fail("{}", kNoDevice);
  fail("there is no port {}/{}; `ibstat` lists the ports", device.empty() ? "*" : printable(device),
       number ? std::to_string(*number) : "*");
}

LocalPort read_local_port(const PortId& port) {
  const UmadPortInfo info(port.device, port.number);
  if (!info) fail("cannot read the state of {}", port.name());
  LocalPort local{.name = port.name(),
                  .is_roce = std::string_view(info->link_layer) == "Ethernet",
                  .is_active = info->state == IBV_PORT_ACTIVE,
                  .lid = static_cast<Lid>(info->base_lid),
                  .lmc = static_cast<uint8_t>(info->lmc),
                  .sm_lid = static_cast<Lid>(info->sm_lid),
                  .sm_sl = static_cast<uint8_t>(info->sm_sl),
                  .gids = {{Gid::from_halves(be64toh(info->gid_prefix), Guid{be64toh(info->port_guid)})}}};
  for (const uint16_t key : std::span(info->pkeys, info->pkeys_size)) local.pkeys.push_back(PKey{key});
  if (local.is_roce) {
    local.gids = VerbsPort(port).gids();
  } else {
    local.requires_grh = requires_grh(port);
  }
  return local;
}

std::unique_ptr<Transport> open_transport(const PortId& port) {
  std::string why_not_ud;
  try {
    return open_ud_transport(port);
  } catch (const std::runtime_error& error) {
    why_not_ud = error.what();
  }
  try {
    return open_umad_transport(port);
  } catch (const std::runtime_error& error) {
    fail("{}: {}; nor can it use a UD QP: {}", port.name(), error.what(), why_not_ud);
  }
}

Finding probe_port(const PortId& port, std::unique_ptr<Transport> (*open)(const PortId&)) {
  try {
    const LocalPort local = read_local_port(port);
    const auto transport = open(port);
    Requester requester(*transport, kProbeTimeout);
    return requester.run(probe(requester, local));
  } catch (const std::runtime_error& error) {
    return {.why_unknown = error.what()};
  }
}

}  // namespace pmad
