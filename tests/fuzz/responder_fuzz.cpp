// Any requests, samples and passing of time, at an adapter or a switch.
#include <fuzzer/FuzzedDataProvider.h>

#include "fuzz/require.hpp"
#include "unit/responder_rig.hpp"

namespace pmad {
namespace {

void offer_request(FuzzedDataProvider& input, ResponderRig& rig) {
  const Ingress ingress = input.ConsumeBool() ? Ingress::ud : Ingress::discovery;
  Mad request =
      ingress == Ingress::ud ? make_request(Method::get, Attribute::port_counters) : discovery::request();
  for (int changes = input.ConsumeIntegralInRange(0, 12); changes > 0; --changes) {
    request[input.ConsumeIntegral<uint8_t>()] = input.ConsumeIntegral<uint8_t>();
  }
  Mad copied{};
  const bool is_copied = ingress == Ingress::ud && rig.responder.respond_at_once(request, rig.now, copied);
  const bool is_dropped = screen(request, ingress).has_value();
  require(!is_copied || !is_dropped, "what deserves no reply gets no quick one");
  if (is_dropped) return;

  constexpr uint8_t kStale = 0xee;
  rig.reply.fill(kStale);
  const ClearTicket clears = rig.clears;
  const int samples_wanted = rig.samples_wanted;
  const Outcome outcome = rig.offer(request);
  require(!is_copied ||
              (outcome == Outcome::replied && rig.reply == copied && rig.samples_wanted == samples_wanted),
          "the quick reply is the full one");
  require(method_of(request) == Method::set || rig.clears == clears, "only a Set clears");
  if (outcome != Outcome::replied && outcome != Outcome::applied) return;
  require(status_of(rig.reply) == Status::ok || rig.clears == clears, "a refused Set clears nothing");
  require(screen(rig.reply, ingress).has_value(), "a reply draws no reply");
  require(rig.reply[30] == 0 && rig.reply.back() == 0, "nothing stays of the buffer's earlier bytes");
  for (const Field field : {header::kClass, header::kTid, header::kAttribute, header::kModifier}) {
    require(get(rig.reply, field) == get(request, field), "the header is repeated");
  }
}

void take_sample(FuzzedDataProvider& input, ResponderRig& rig, uint8_t port) {
  const CounterSet present = input.ConsumeIntegral<uint32_t>();
  const auto value = input.ConsumeIntegral<uint64_t>();
  Readings readings;
  for (const auto& counter : kCounters) {
    if (present[counter.id]) readings[counter.id] = value;
  }
  const Counts before = rig.ledgers[port].totals();
  rig.sample(port, readings, input.ConsumeIntegral<uint8_t>() * 1ms);
  require(std::ranges::equal(rig.ledgers[port].totals(), before, std::greater_equal()), "no total goes down");
}

}  // namespace
}  // namespace pmad

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pmad;
  FuzzedDataProvider input(data, size);
  const AgentLayout layout = input.ConsumeBool() ? AgentLayout{0, {0, 1, 2}} : AgentLayout{1, {1, 2}};
  ResponderRig rig(layout);
  while (input.remaining_bytes() > 0) {
    switch (input.ConsumeIntegralInRange(0, 4)) {
      case 0:
        take_sample(input, rig,
                    layout.ports[input.ConsumeIntegralInRange<size_t>(0, layout.ports.size() - 1)]);
        break;
      case 1: rig.finish_clears(); break;
      case 2: rig.responder.advance_sampling(rig.now += input.ConsumeIntegral<uint8_t>() * 1ms); break;
      default: offer_request(input, rig);
    }
  }
  return 0;
}
