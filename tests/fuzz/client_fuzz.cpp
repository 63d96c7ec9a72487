// Any replies, from agents of both kinds and from the subnet administrator, and any files of
// infiniband-diags.
#include <fuzzer/FuzzedDataProvider.h>

#include "client/ibdiag_conf.hpp"
#include "client/remote_details.hpp"
#include "fuzz/require.hpp"
#include "mad/discovery.hpp"
#include "output/sweep_report.hpp"
#include "store/sweep_baseline.hpp"
#include "topology/ibnetdiscover_cache.hpp"
#include "unit/fake_fabric.hpp"
#include "unit/swept_fabric.hpp"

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

// Few GUIDs and ports, so that nodes meet and contradict each other.
Mad smp_reply_to(const Mad& request, FuzzedDataProvider& input) {
  Mad reply{};
  write_reply_header(request, Status::ok, reply);
  for (const size_t at : {66, 67, 81, 83, 95, 96, 99, 100})
    reply[at] = input.ConsumeIntegralInRange<uint8_t>(0, 4);
  reply[input.ConsumeIntegralInRange(68, 127)] = input.ConsumeIntegral<uint8_t>();
  return reply;
}

void sweep_twice(FuzzedDataProvider& input) {
  FakeFabric fabric([&](const Mad& request, const Address& to) {
    require(method_of(request) == Method::get, "a sweep only reads");
    if (!input.ConsumeBool()) return std::vector<Mad>();
    return std::vector{to.qpn == Qpn{0} ? smp_reply_to(request, input) : reply_to(request, input)};
  });
  SmpClient smp(fabric, 1s, 0, 1U << 20);
  const NodeNames names;
  const Sweeper sweeper{[&]() -> Router& { return fabric.router; }, [&]() -> SmpClient& { return smp; },
                        names};
  Round first;
  try {
    first = sweeper.sweep({});
  } catch (const std::runtime_error&) {
    return;
  }
  if (first.ports.empty()) return;
  const Round second = sweeper.sweep(first.ports);
  if (second.ports.empty()) return;
  const Criteria criteria{.previous = &first.ports};
  const SweepReport report{second, criteria, judged(second, criteria)};
  write_table(report, true, [](std::string_view) {});
  std::string json;
  write_json(report, [&](std::string_view text) { json += text; });
  require(parse_baseline(json, "", {}, 0).size() == second.ports.size(), "its JSON can be read back");
}

void read_as_table_and_files(const std::string& bytes) {
  decode_service_levels(std::vector<uint8_t>(bytes.begin(), bytes.end()));
  try {
    const Ports ports = parse_topology_cache(std::string("\x2b\x83\xe7\x8f\1\0\0\0", 8) + bytes, "", {});
    for (const FabricPort& port : ports)
      require(find_port(ports, port.key()) != nullptr, "a cache is sorted");
  } catch (const std::runtime_error& error) {
    require(*error.what() != 0, "a failure has a reason");
  }
  try {
    parse_ibdiag_conf(bytes, "");
  } catch (const std::runtime_error& error) {
    require(*error.what() != 0, "a failure has a reason");
  }
}

}  // namespace
}  // namespace pmad

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pmad;
  read_as_table_and_files({data, data + size});
  FuzzedDataProvider input(data, size);
  if (input.ConsumeBool()) {
    sweep_twice(input);
    return 0;
  }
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
