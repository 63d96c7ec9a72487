#include "transport/transports.hpp"

#include <infiniband/umad.h>

#include <algorithm>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "rdma/obstacles.hpp"
#include "rdma/verbs_port.hpp"

namespace pmad {
namespace {

constexpr uint32_t kIsSmDisabled = 0x400;  // in PortInfo's CapabilityMask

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

bool lacks_qp0(const PortId& port) {
  return (parse_number(read_attribute(port.folder() / "cap_mask")).value_or(0) & kIsSmDisabled) != 0;
}

// The first that is active, InfiniBand before RoCE, or else the first at all.
std::optional<PortId> best_port(const std::vector<std::string>& devices, uint8_t number) {
  std::optional<PortId> best;
  int best_rank = 0;
  for (const std::string& device : devices) {
    for (const PortInfo& port : describe_device(device).ports) {
      if (port.unservable || (number != 0 && port.id.number != number)) continue;
      const bool is_active = read_link(port.id).state == "active";
      if (is_active && !port.is_roce) return port.id;
      const int rank = is_active ? 3 : 1 + static_cast<int>(!port.is_roce);
      if (rank > best_rank) std::tie(best, best_rank) = std::pair(port.id, rank);
    }
  }
  return best;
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
  const std::vector<std::string> devices = list_devices();
  const auto is_in_sysfs = [&](const std::string& name) { return std::ranges::count(devices, name) > 0; };
  // Not through libibumad if that can be helped: it reads every P_Key, each a firmware command on mlx5.
  if (const auto port = is_in_sysfs(device) ? best_port({device}, number.value_or(0)) : std::nullopt)
    return *port;

  // ibsim shows its device to libibumad alone.
  const UmadPortInfo info(device, number.value_or(0));
  PortId usual = info ? PortId{info->ca_name, static_cast<uint8_t>(info->portnum)} : PortId{};
  if (info && !is_in_sysfs(usual.device)) return usual;
  if (const auto port = device.empty() ? best_port(devices, number.value_or(0)) : std::nullopt) return *port;
  if (info && device.empty()) fail("no port has a QP1 to send from; `pmactl doctor` says why");
  if (info) {
    // An SMI device stands for the adapter whose port GUID it has.
    const Guid guid{be64toh(info->port_guid)};
    const std::vector<PortInfo> ports = sending_ports();
    const auto parent = std::ranges::find_if(
        ports, [&](const PortInfo& port) { return port.guid == guid && lacks_qp0(port.id); });
    return parent != ports.end() && guid != Guid{} ? parent->id : usual;
  }
  if (devices.empty()) fail("{}", kNoDevice);
  fail("there is no port {}/{}; `ibstat` lists the ports", device.empty() ? "*" : printable(device),
       number ? std::to_string(*number) : "*");
}

PortId smi_port_of(const PortId& port) {
  if (!lacks_qp0(port)) return port;
  const Guid guid = read_local_port(port).gids.at(0).gid.guid();
  std::vector<PortId> planes;
  for (const DeviceInfo& device : describe_devices()) {
    for (const PortInfo& other : device.ports) {
      if (other.unservable == Unservable::smi_only && other.guid == guid) planes.push_back(other.id);
    }
  }
  if (planes.empty()) fail("it has no QP0, and no SMI device has its port GUID");
  const auto up = std::ranges::find_if(planes, [](const PortId& plane) {
    const std::string state = read_link(plane).state;
    return state != "down" && state != "unknown";
  });
  return up != planes.end() ? *up : planes.front();
}

bool requires_grh(const PortId& port) {
  try {
    return VerbsPort(port).requires_grh();
  } catch (const std::runtime_error&) {
    return false;
  }
}

LocalPort read_local_port(const PortId& port, std::optional<bool> known_to_require_grh) {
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
    local.requires_grh = known_to_require_grh ? *known_to_require_grh : requires_grh(port);
  }
  return local;
}

std::unique_ptr<Transport> open_transport(const PortId& port, const OpenUd& open_ud) {
  std::string why_not_ud;
  try {
    return open_ud();
  } catch (const std::runtime_error& error) {
    why_not_ud = error.what();
  }
  try {
    return open_umad_transport(port);
  } catch (const std::runtime_error& error) {
    fail("{}: {}; nor can it use a UD QP: {}", port.name(), error.what(), why_not_ud);
  }
}

ProbeResult probe_port(const PortId& port, OpenTransport open) {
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
