// Any replies, from agents of both kinds and from the subnet administrator, and any files of
// infiniband-diags.
#include <fuzzer/FuzzedDataProvider.h>

#include "client/ibdiag_conf.hpp"
#include "client/remote_details.hpp"
#include "fuzz/require.hpp"
#include "mad/discovery.hpp"
#include "saved/json_baseline.hpp"
#include "site/ibnetdiscover_cache.hpp"
#include "subnet/subnet_reader.hpp"
#include "unit/fabric/test_fabric.hpp"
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

// Few GUIDs and ports, so that nodes meet and contradict each other.
Mad smp_reply_to(const Mad& request, FuzzedDataProvider& input) {
  Mad reply{};
  write_reply_header(request, Status::ok, reply);
  for (const size_t at : {66, 67, 81, 83, 95, 96, 99, 100})
    reply[at] = input.ConsumeIntegralInRange<uint8_t>(0, 4);
  reply[input.ConsumeIntegralInRange(68, 127)] = input.ConsumeIntegral<uint8_t>();
  return reply;
}

struct FuzzedSubnet : Source {
  FuzzedSubnet(FakeFabric& answers, SubnetReader its_reader)
      : fabric(answers), reader(std::move(its_reader)) {}

  Instant now() override {
    return {fabric.requester.now(), WallTime{1'772'359'200s} + std::chrono::floor<Millis>(fabric.elapsed)};
  }
  FabricSnapshot read(const Ports& known) override { return reader.read(known); }

  FakeFabric& fabric;
  SubnetReader reader;
};

void sweep_twice(FuzzedDataProvider& input) {
  FakeFabric fabric([&](const Mad& request, const Address& to) {
    require(method_of(request) == Method::get, "a sweep only reads");
    if (!input.ConsumeBool()) return std::vector<Mad>();
    return std::vector{to.qpn == Qpn{0} ? smp_reply_to(request, input) : reply_to(request, input)};
  });
  SmpClient smp(fabric, 1s, 0, 1U << 20);
  FuzzedSubnet subnet(fabric,
                      {[&]() -> Router& { return fabric.router; }, [&]() -> SmpClient& { return smp; }});
  Sweep sweep(subnet, {.zone = TestFabric::utc});
  try {
    if (sweep.next_round().snapshot->ports.empty()) return;
  } catch (const std::runtime_error&) {
    return;
  }
  const Report report = sweep.next_round();
  write_sweep_table(report, true, [](std::string_view) {});
  const std::string json = TestFabric::collect([&](const TextSink& sink) { write_sweep_json(report, sink); });
  require(parse_json_baseline(json, "", {}).ports.size() == report.snapshot->ports.size(),
          "its JSON can be read back");
}

void read_as_table_and_files(const std::string& bytes) {
  decode_service_levels(std::vector<uint8_t>(bytes.begin(), bytes.end()));
  try {
    const Ports ports = parse_topology_cache(std::string("\x2b\x83\xe7\x8f\1\0\0\0", 8) + bytes, "");
    for (const Port& port : ports) require(find_port(ports, port.self) != nullptr, "a cache is sorted");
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
