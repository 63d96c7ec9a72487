#include "base/fail.hpp"
#include "rdma/umad_port.hpp"
#include "transport/transports.hpp"

namespace pmad {
namespace {

class UmadTransport : public Transport {
 public:
  explicit UmadTransport(const PortId& port) : umad_(port) {}

  void send(const Mad& request, const Address& to, Duration timeout) override {
    if (to.qkey != kGsiQKey) {
      fail("{} needs Q_Key {}, and umad sends only {}; with CAP_NET_RAW a UD QP would be used", to_string(to),
           to.qkey, kGsiQKey);
    }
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

  Time now() override { return Clock::now(); }
  std::string_view name() const override { return "umad"; }

 private:
  UmadPort umad_;
};

}  // namespace

std::unique_ptr<Transport> open_umad_transport(const PortId& port) {
  return std::make_unique<UmadTransport>(port);
}

}  // namespace pmad
