// Any replies, from agents and from the subnet administrator.
#include <fuzzer/FuzzedDataProvider.h>

#include "client/remote_agent.hpp"
#include "fuzz/require.hpp"
#include "mad/discovery.hpp"
#include "unit/fake_fabric.hpp"

namespace pmad {
namespace {

// A plausible reply with a few bytes changed.
Mad reply_to(const Mad& request, FuzzedDataProvider& input) {
  Mad reply = request;
  write_reply_header(request, input.PickValueInArray({Status::ok, Status::redirect, Status::bad_field}),
                     reply);
  const Redirect redirect{.lid = Lid{input.ConsumeIntegral<uint8_t>()}, .pkey = PKey{0xffff}, .qpn = Qpn{7}};
  encode(ClassPortInfo{.capabilities = {input.ConsumeIntegral<uint16_t>(), input.ConsumeIntegral<uint8_t>()},
                       .redirect = redirect},
         reply);
  for (int changes = input.ConsumeIntegralInRange(0, 6); changes > 0; --changes) {
    reply[input.ConsumeIntegral<uint8_t>()] = input.ConsumeIntegral<uint8_t>();
  }
  return reply;
}

}  // namespace
}  // namespace pmad

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pmad;
  FuzzedDataProvider input(data, size);
  constexpr Address kTarget{.path = {.lid = Lid{4}}};
  FakeFabric fabric([&](const Mad& request, const Address& to) {
    require(is_unicast(to.qpn) && is_unicast(to.path.lid), "nothing goes to QP 0 or to many ports");
    require(method_of(request) != Method::set || to.path.lid == kTarget.path.lid,
            "a reset stays on its port");
    std::vector<Mad> replies(input.ConsumeIntegralInRange<size_t>(0, 2));
    for (Mad& reply : replies) reply = reply_to(request, input);
    return replies;
  });
  const bool resets = input.ConsumeBool();
  const AgentChoice choice = input.PickValueInArray(
      {AgentChoice::prefer_pmad, AgentChoice::pmad, AgentChoice::standard, AgentChoice::as_stock});
  RemoteAgent agent(fabric.router, kTarget, {choice, !resets});
  try {
    fabric.requester.run(agent.locate());
    fabric.requester.run(resets ? agent.reset(std::nullopt) : agent.read(std::nullopt));
  } catch (const std::runtime_error& error) {
    require(*error.what() != 0, "a failure has a reason");
  }
  require(fabric.sent < 300 && fabric.elapsed < 100s, "it ends soon");
  return 0;
}
