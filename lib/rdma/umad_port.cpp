#include "rdma/umad_port.hpp"

#include <infiniband/umad.h>

#include <algorithm>

#include "base/fail.hpp"
#include "mad/discovery.hpp"
#include "rdma/obstacles.hpp"

namespace pmad {
namespace {

constexpr uint64_t method_bit(Method method) { return uint64_t{1} << raw(method); }

// The header's size depends on the first umad_open_port(), so the library says where the MAD lies.
class Buffer {
 public:
  ib_user_mad_t& header() { return *reinterpret_cast<ib_user_mad_t*>(bytes_.data()); }
  void* mad() { return umad_get_mad(bytes_.data()); }

 private:
  alignas(ib_user_mad_t) std::array<uint8_t, sizeof(ib_user_mad_t) + kMadSize> bytes_{};
};

Address from_umad(const ib_mad_addr_t& from) {
  const Gid peer = Gid::from_bytes(from.gid);
  // Over IPv4 the kernel takes the flow label and traffic class from bytes that are no header.
  const GlobalRoute route = peer.is_ipv4() ? GlobalRoute{.peer = peer}
                                           : GlobalRoute{.peer = peer,
                                                         .flow_label = be32toh(from.flow_label),
                                                         .traffic_class = from.traffic_class};
  return {.path = {.lid = Lid{be16toh(from.lid)},
                   .sl = from.sl,
                   .path_bits = from.path_bits,
                   .has_grh = from.grh_present != 0,
                   .grh = route},
          .qpn = Qpn{be32toh(from.qpn)},
          .pkey_index = from.pkey_index,
          .gid_index = from.gid_index};
}

ib_mad_addr_t to_umad(const Address& to) {
  ib_mad_addr_t address{};
  address.qpn = htobe32(raw(to.qpn));
  address.qkey = htobe32(raw(to.qkey));
  address.lid = htobe16(raw(to.path.lid));
  address.sl = to.path.sl;
  address.path_bits = to.path.path_bits;
  address.pkey_index = to.pkey_index;
  if (to.path.has_grh) {
    address.grh_present = 1;
    address.gid_index = to.gid_index;
    address.hop_limit = 255;
    address.traffic_class = to.path.grh.traffic_class;
    address.flow_label = htobe32(to.path.grh.flow_label);
    std::ranges::copy(to.path.grh.peer.bytes, std::begin(address.gid));
  }
  return address;
}

}  // namespace

UmadPort::UmadPort(const PortId& port, MadClass sender)
    : fd_(umad_open_port(port.device.c_str(), port.number)) {
  if (!fd_) {
    const std::string cause = error_text();
    const fs::path file = umad_node(port);
    fail("{}", umad_obstacle(port).value_or(fmt::format(
                   "libibumad cannot open {}: {}; older versions see only the first 64 of those files",
                   file.string(), cause)));
  }
  sender_ = umad_register(fd(), raw(sender), kMadVersion, 0, nullptr);
  if (sender_ < 0) fail("cannot use QP{}: {}", (raw(sender) & 0x7f) == 1 ? 0 : 1, error_text());
}

void UmadPort::register_as_pma() {
  std::array<umad_reg_attr, 2> agents{{
      {.mgmt_class = raw(MadClass::perf_mgt),
       .mgmt_class_version = kMadVersion,
       .method_mask = {method_bit(Method::get) | method_bit(Method::set), 0}},
      {.mgmt_class = raw(MadClass::discovery),
       .mgmt_class_version = kMadVersion,
       .method_mask = {method_bit(Method::get), 0},
       .oui = discovery::kOui},
  }};
  for (umad_reg_attr& agent : agents) {
    uint32_t id = 0;
    const int error = umad_register2(fd(), &agent, &id);
    if (error == EINVAL) fail("{}", kAgentTaken);
    if (error != 0) fail("cannot register on QP1: {}", error_text(error));
  }
}

std::optional<UmadMessage> UmadPort::receive() {
  Buffer buffer;
  int length = kMadSize;
  if (umad_recv(fd(), &buffer.header(), &length, 0) < 0) {
    if (errno == EAGAIN || errno == EINTR) return std::nullopt;
    fail("cannot read from QP1: {}", error_text());
  }
  UmadMessage message{.peer = from_umad(buffer.header().addr), .timed_out = buffer.header().status != 0};
  std::memcpy(message.mad.data(), buffer.mad(), kMadSize);
  return message;
}

int UmadPort::send(const Mad& mad, const Address& to, std::chrono::milliseconds timeout) {
  Buffer buffer;
  buffer.header().addr = to_umad(to);
  std::memcpy(buffer.mad(), mad.data(), kMadSize);
  const int result =
      umad_send(fd(), sender_, &buffer.header(), kMadSize, static_cast<int>(timeout.count()), 0);
  return result < 0 ? errno : 0;
}

bool UmadPort::wait_until(Time deadline) const {
  const Time now = Clock::now();
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(std::clamp(deadline, now, now + 1h) - now);
  return umad_poll(fd(), static_cast<int>(left.count())) == 0;
}

}  // namespace pmad
