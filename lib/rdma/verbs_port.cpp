#include "rdma/verbs_port.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "os/fd.hpp"
#include "rdma/obstacles.hpp"

namespace pmad {
namespace {

// An address names its source GID in eight bits.
constexpr uint32_t kUsableGids = 256;

// libibverbs remembers the name that a device had when it first listed it, so the device file is what counts.
ibv_context* open_device(const std::string& name) {
  if (const auto obstacle = uverbs_obstacle(name)) fail("{}", *obstacle);
  const fs::path file = uverbs_node(name).filename();
  int count = 0;
  const Owned<ibv_device*, ibv_free_device_list> list(ibv_get_device_list(&count));
  for (ibv_device* device : std::span(list.get(), list ? static_cast<size_t>(count) : 0)) {
    if (file != std::begin(device->dev_name)) continue;
    if (ibv_context* context = ibv_open_device(device)) return context;
    fail("cannot open the device: {}", error_text());
  }
  if (!list) fail("cannot list the verbs devices: {}", error_text());
  fail(
      "libibverbs has no provider for the device: install rdma-core's providers (ibverbs-providers, or "
      "libibverbs)");
}

std::optional<LocalGid> query_gid(ibv_context* context, uint8_t port, uint32_t index) {
  ibv_gid_entry entry{};
  if (ibv_query_gid_ex(context, port, index, &entry, 0) != 0) return std::nullopt;
  const Gid gid = Gid::from_bytes(entry.gid.raw);
  // An unused alias entry still has the subnet prefix.
  if (gid.guid() == Guid{} && entry.gid_type == IBV_GID_TYPE_IB) return std::nullopt;
  return LocalGid{gid, static_cast<uint8_t>(index), entry.gid_type == IBV_GID_TYPE_ROCE_V2};
}

}  // namespace

VerbsPort::VerbsPort(PortId id)
    : id_(std::move(id)),
      context_(open_device(id_.device)),
      pd_(ibv_alloc_pd(context())),
      channel_(ibv_create_comp_channel(context())) {
  if (!pd_ || !channel_) fail("cannot set up the device: {}", error_text());
  for (const int fd : {event_fd(), completion_fd()}) fcntl(fd, F_SETFL, O_NONBLOCK);
  const ibv_port_attr port = attributes();
  is_roce_ = port.link_layer == IBV_LINK_LAYER_ETHERNET;
  gid_table_size_ = std::min(static_cast<uint32_t>(port.gid_tbl_len), kUsableGids);
}

ibv_port_attr VerbsPort::attributes() const {
  ibv_port_attr port{};
  if (const int error = ibv_query_port(context(), number(), &port)) {
    fail("cannot query the port: {}", error_text(error));
  }
  return port;
}

// Not through libibverbs, which would look under the device's old name after a rename.
std::vector<PKey> VerbsPort::pkeys() const {
  std::vector<PKey> table(attributes().pkey_tbl_len);
  for (size_t index = 0; index < table.size(); ++index) {
    const auto key = parse_number(trimmed(read_file(id_.folder() / "pkeys" / std::to_string(index), 16)));
    table[index] = static_cast<PKey>(key.value_or(0));
  }
  return table;
}

Gid VerbsPort::gid_at(uint8_t index) const {
  return query_gid(context(), number(), index).value_or(LocalGid{}).gid;
}

std::vector<LocalGid> VerbsPort::gids() const {
  std::vector<LocalGid> table;
  for (uint32_t index = 0; index < gid_table_size_; ++index) {
    if (const auto entry = query_gid(context(), number(), index)) table.push_back(*entry);
  }
  return table;
}

uint8_t VerbsPort::device_port_count() const {
  ibv_device_attr device{};
  if (const int error = ibv_query_device(context(), &device)) {
    fail("cannot query the device: {}", error_text(error));
  }
  return device.phys_port_cnt;
}

std::optional<uint8_t> VerbsPort::find_gid(const GlobalRoute& route) const {
  // An InfiniBand port also answers to its GUIDs under the link-local prefix.
  const bool by_guid = !is_roce_ && route.local.is_link_local();
  for (uint32_t index = 0; index < gid_table_size_; ++index) {
    const auto entry = query_gid(context(), number(), index);
    if (!entry || entry->over_udp != route.over_udp) continue;
    if (by_guid ? entry->gid.guid() == route.local.guid() : entry->gid == route.local) return entry->index;
  }
  return std::nullopt;
}

AddressHandle VerbsPort::create_handle(const Path& path) const {
  ibv_ah_attr route{
      .dlid = raw(path.lid), .sl = path.sl, .src_path_bits = path.path_bits, .port_num = number()};
  if (path.has_grh) {
    const auto gid_index = find_gid(path.grh);
    if (!gid_index) {
      errno = EADDRNOTAVAIL;
      return nullptr;
    }
    route.is_global = 1;
    route.grh = {.flow_label = path.grh.flow_label,
                 .sgid_index = *gid_index,
                 .hop_limit = 255,
                 .traffic_class = path.grh.traffic_class};
    std::ranges::copy(path.grh.peer.bytes, std::begin(route.grh.dgid.raw));
  }
  return AddressHandle(ibv_create_ah(pd(), &route));
}

PortEvents VerbsPort::take_events() {
  PortEvents events;
  ibv_async_event event{};
  while (ibv_get_async_event(context(), &event) == 0) {
    switch (event.event_type) {
      case IBV_EVENT_DEVICE_FATAL:
      case IBV_EVENT_CQ_ERR: events.device_lost = true; break;
      case IBV_EVENT_QP_FATAL:
      case IBV_EVENT_QP_REQ_ERR:
      case IBV_EVENT_QP_ACCESS_ERR: events.qp_failed = true; break;
      case IBV_EVENT_PORT_ERR:
        events.port_errors += event.element.port_num == number() ? 1 : 0;
        [[fallthrough]];
      case IBV_EVENT_PORT_ACTIVE:
      case IBV_EVENT_LID_CHANGE:
      case IBV_EVENT_PKEY_CHANGE:
      case IBV_EVENT_GID_CHANGE:
      case IBV_EVENT_SM_CHANGE:
      case IBV_EVENT_CLIENT_REREGISTER: events.tables_changed |= event.element.port_num == number(); break;
      default: break;
    }
    ibv_ack_async_event(&event);
  }
  events.device_lost |= errno == EIO;
  return events;
}

}  // namespace pmad
