#include <infiniband/umad.h>

#include <algorithm>
#include <map>

#include "base/fail.hpp"
#include "mad/smp.hpp"
#include "rdma/umad_port.hpp"
#include "transport/transports.hpp"

namespace pmad {
namespace {

// The kernel reports a timeout itself, so this is only a last resort.
constexpr Duration kTimeForKernelsReport = 5s;

// libibumad's header, and a message of any length.
class LongMessage {
 public:
  LongMessage(const Mad& request, const Address& to) {
    std::ranges::copy(request, body().begin());
    umad_set_addr(data(), raw(to.path.lid), static_cast<int>(raw(to.qpn)), to.path.sl,
                  static_cast<int>(raw(to.qkey)));
    umad_set_pkey(data(), to.pkey_index);
    if (!to.path.has_grh) return;
    ib_mad_addr_t global{};
    global.hop_limit = 255;
    std::ranges::copy(to.path.grh.peer.bytes, std::begin(global.gid));
    umad_set_grh(data(), &global);
  }

  void receive(int fd) {
    int length = static_cast<int>(body().size());
    // A message that does not fit stays queued, and `length` becomes its size.
    while (umad_recv(fd, data(), &length, 0) < 0) {
      if (errno != ENOSPC) fail("cannot read from QP1: {}", error_text());
      bytes_.resize(umad_size() + static_cast<size_t>(length));
    }
    received_ = static_cast<size_t>(length);
  }

  void* data() { return bytes_.data(); }
  std::span<uint8_t> body() { return std::span(bytes_).subspan(umad_size()); }
  std::vector<uint8_t> received() { return {body().begin(), body().first(received_).end()}; }

 private:
  std::vector<uint8_t> bytes_ = std::vector<uint8_t>(umad_size() + kMadSize);
  size_t received_ = 0;
};

class UmadTransport : public Transport {
 public:
  UmadTransport(const PortId& port, MadClass sender) : umad_(port, sender), agents_{{sender, 0}} {}

  void send(const Mad& request, const Address& to, Duration timeout) override {
    if (to.qkey != kGsiQKey) {
      fail("{} needs Q_Key {}, and umad sends only {}; with CAP_NET_RAW a UD QP would be used", to_string(to),
           to.qkey, kGsiQKey);
    }
    agent_for(request);
    if (const int error = umad_.send(request, to, std::chrono::ceil<std::chrono::milliseconds>(timeout))) {
      fail("cannot send to {}: {}", port_name(to.path), error_text(error));
    }
  }

  void receive(Time deadline, std::vector<Mad>& replies) override {
    replies.clear();
    // Reads only after a poll, because ibsim's descriptor blocks.
    while (replies.size() < Requester::kMaxInFlight &&
           umad_.wait_until(replies.empty() ? deadline : kLongAgo)) {
      const auto message = umad_.receive();
      if (message && !message->timed_out) replies.push_back(message->mad);
    }
  }

  std::vector<uint8_t> ask_for_table(const Mad& request, const Address& to, Duration timeout) override {
    constexpr int kRepeats = Requester::kAttempts - 1;
    const auto each = std::chrono::ceil<std::chrono::milliseconds>(timeout / Requester::kAttempts);
    LongMessage message(request, to);
    if (umad_send(umad_.fd(), agent_for(request), message.data(), kMadSize, static_cast<int>(each.count()),
                  kRepeats) < 0)
      return {};
    for (const Time deadline = now() + timeout + kTimeForKernelsReport; umad_.wait_until(deadline);) {
      message.receive(umad_.fd());
      if (get<MadClass>(message.body(), header::kClass) != class_of(request) ||
          get(message.body(), header::kTidLow) != get(request, header::kTidLow))
        continue;
      return umad_status(message.data()) == 0 ? message.received() : std::vector<uint8_t>();
    }
    return {};
  }

  Time now() override { return Clock::now(); }
  std::string_view name() const override { return "umad"; }

 private:
  // The kernel hands a reply to the agent that sent the request, so a refusal here does no harm. ibsim
  // hands it to the agent of its class, and crashes where there is none.
  int agent_for(const Mad& request) {
    const MadClass mad_class = class_of(request);
    const auto [agent, is_new] = agents_.try_emplace(mad_class);
    if (is_new) {
      const uint8_t rmpp_version = mad_class == MadClass::subnet_admin ? 1 : 0;  // the kernel joins segments
      agent->second = umad_register(umad_.fd(), raw(mad_class), get<int>(request, header::kClassVersion),
                                    rmpp_version, nullptr);
    }
    return agent->second;
  }

  UmadPort umad_;
  std::map<MadClass, int> agents_;
};

}  // namespace

std::unique_ptr<Transport> open_umad_transport(const PortId& port) {
  return std::make_unique<UmadTransport>(port, MadClass::perf_mgt);
}

std::unique_ptr<Transport> open_smp_transport(const PortId& port) {
  return std::make_unique<UmadTransport>(smi_port_of(port), kDirectedSmp);
}

}  // namespace pmad
