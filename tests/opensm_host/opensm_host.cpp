// Preloaded into OpenSM on ibsim, in place of its host's kernel. ibsim hands OpenSM every request to its port
// that the simulator does not know, and that crashes it. This refuses those requests, as a kernel does.
#include <dlfcn.h>
#include <infiniband/umad.h>

#include <cstdint>
#include <initializer_list>

namespace {

constexpr int kSubnetAdmin = 0x03;
constexpr uint8_t kResponse = 0x80;

bool is_for_opensm(const uint8_t* mad) {
  return (mad[3] & kResponse) != 0 || mad[1] == 0x01 || mad[1] == 0x81 || mad[1] == kSubnetAdmin;
}

}  // namespace

extern "C" int umad_register(int portid, int mgmt_class, int mgmt_version, uint8_t rmpp_version,
                             long method_mask[16 / sizeof(long)]) {  // NOLINT(modernize-avoid-c-arrays)
  static const auto add_agent = reinterpret_cast<decltype(&umad_register)>(dlsym(RTLD_NEXT, "umad_register"));
  const int agent = add_agent(portid, mgmt_class, mgmt_version, rmpp_version, method_mask);
  // NVIDIA's class, and the one in which pmad is discovered.
  for (const int other : {0x0a, 0x45}) {
    if (mgmt_class == kSubnetAdmin) add_agent(portid, other, 1, 0, method_mask);
  }
  return agent;
}

extern "C" int umad_recv(int portid, void* umad, int* length, int timeout_ms) {
  static const auto receive = reinterpret_cast<decltype(&umad_recv)>(dlsym(RTLD_NEXT, "umad_recv"));
  for (const int room = *length;; *length = room) {
    const int agent = receive(portid, umad, length, timeout_ms);
    auto* mad = static_cast<uint8_t*>(umad_get_mad(umad));
    if (agent < 0 || is_for_opensm(mad)) return agent;
    mad[3] = kResponse | 0x01;
    mad[5] = 0x0c;  // the attribute is not supported
    umad_get_mad_addr(umad)->qkey = htobe32(0x80010000);
    umad_send(portid, agent, umad, 256, 0, 0);
  }
}
