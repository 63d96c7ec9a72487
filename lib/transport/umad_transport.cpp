#include <infiniband/umad.h>

#include <set>

#include "base/fail.hpp"
#include "mad/smp.hpp"
#include "rdma/umad_port.hpp"
#include "transport/transports.hpp"

namespace pmad {
namespace {

class UmadTransport : public Transport {
 public:
  UmadTransport(const PortId& port, MadClass sender) : umad_(port, sender), registered_{sender} {}

  void send(const Mad& request, const Address& to, Duration timeout) override {
    if (to.qkey != kGsiQKey) {
      fail("{} needs Q_Key {}, and umad sends only {}; with CAP_NET_RAW a UD QP would be used", to_string(to),
           to.qkey, kGsiQKey);
    }
    register_class_of(request);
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
  // The kernel hands a reply to the agent that sent the request, so a refusal here does no harm. ibsim
  // hands it to the agent of its class, and crashes where there is none.
  void register_class_of(const Mad& request) {
    if (!registered_.insert(class_of(request)).second) return;
    umad_register(umad_.fd(), raw(class_of(request)), get<int>(request, header::kClassVersion), 0, nullptr);
  }

  UmadPort umad_;
  std::set<MadClass> registered_;
};

}  // namespace

std::unique_ptr<Transport> open_umad_transport(const PortId& port) {
  return std::make_unique<UmadTransport>(port, MadClass::perf_mgt);
}

std::unique_ptr<Transport> open_smp_transport(const PortId& port) {
  return std::make_unique<UmadTransport>(smi_port_of(port), kDirectedSmp);
}

}  // namespace pmad
