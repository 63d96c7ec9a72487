#include "harness/test_agent.hpp"

#include <arpa/inet.h>
#include <infiniband/umad.h>

#include <cstring>

namespace lab {

Script ordinary_pma(uint16_t symbol_error_count) {
  return [symbol_error_count](const Packet& asked) -> std::vector<Packet> {
    if (attribute_of(asked) == kClassPortInfo) return {reply_to(asked, 0, "01 01 0000 00000012")};
    if (attribute_of(asked) != kPortCounters) return {reply_to(asked, 0x000c)};
    return {reply_to(asked, 0, fmt::format("00000000 {:04x}", asked[3] == kSet ? 0 : symbol_error_count))};
  };
}

Script redirect_everything(const RedirectTo& to) {
  Packet gid(16);
  inet_pton(AF_INET6, to.gid.c_str(), gid.data());
  const std::string data =
      fmt::format("01 01 0000 00000012 {} {:02x} {:x} {:05x} {:04x} {:04x} {:08x} {:08x}", to_hex(gid),
                  to.traffic_class, to.sl, to.flow_label, to.lid, to.pkey, to.qp, to.qkey);
  return [data](const Packet& asked) {
    Packet reply = reply_to(asked, 0x0002, data);
    poke(reply, 16, 2, kClassPortInfo);
    return std::vector<Packet>{reply};
  };
}

Qp1Agent::Qp1Agent(const std::string& device, int port, Script script, bool only_to_qp1)
    : fd_(umad_open_port(device.c_str(), port)) {
  umad_reg_attr wanted{
      .mgmt_class = 0x04, .mgmt_class_version = 1, .method_mask = {(1U << kGet) | (1U << kSet), 0}};
  uint32_t agent = 0;
  if (umad_register2(fd_, &wanted, &agent) != 0) throw std::runtime_error("cannot register the test agent");

  thread_ = std::jthread([this, agent, only_to_qp1, script = std::move(script)](const std::stop_token& stop) {
    Packet message(umad_size() + 256);
    const std::span mad(static_cast<uint8_t*>(umad_get_mad(message.data())), 256);
    for (int length = 256; !stop.stop_requested(); length = 256) {
      if (umad_recv(fd_, message.data(), &length, 20) < 0) continue;
      if (only_to_qp1 && ntohl(umad_get_mad_addr(message.data())->qpn) != 1) continue;
      for (const Packet& reply : script({mad.begin(), mad.end()})) {
        std::ranges::copy(reply, mad.begin());
        umad_send(fd_, static_cast<int>(agent), message.data(), 256, 0, 0);
      }
    }
  });
}

Qp1Agent::~Qp1Agent() {
  thread_ = {};
  umad_close_port(fd_);
}

UdAgent::UdAgent(const std::string& port, Script script, uint16_t pkey, uint32_t qkey)
    : endpoint_(port, pkey, qkey) {
  thread_ = std::jthread([this, script = std::move(script)](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const auto arrival = endpoint_.receive(20ms);
      if (!arrival) continue;
      const std::scoped_lock lock(mutex_);
      heard_.push_back(*arrival);
      for (const Packet& reply : script(arrival->packet)) endpoint_.send(reply, arrival->from);
    }
  });
}

std::vector<Arrival> UdAgent::heard() {
  const std::scoped_lock lock(mutex_);
  return heard_;
}

}  // namespace lab
