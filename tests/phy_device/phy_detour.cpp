// Preloaded into a program that runs on ibsim. ibsim takes only ten clients, so one phy_device stands for
// every device: this sends the vendor's requests to PHY_DEVICE_LID, with the LID that was meant in bytes 6
// and 7. With PHY_DEVICE_FEC, the agents also announce FEC's counters, and phy_device serves those.
#include <dlfcn.h>
#include <infiniband/umad.h>

#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

namespace {

bool is_perf_mgt(const uint8_t* mad, uint8_t attribute) {
  static const bool has_fec = std::getenv("PHY_DEVICE_FEC") != nullptr;  // NOLINT(concurrency-mt-unsafe)
  return has_fec && mad[1] == 0x04 && mad[16] == 0 && mad[17] == attribute;
}

}  // namespace

extern "C" int umad_recv(int portid, void* umad, int* length, int timeout_ms) {
  static const auto receive = reinterpret_cast<decltype(&umad_recv)>(dlsym(RTLD_NEXT, "umad_recv"));
  const int agent = receive(portid, umad, length, timeout_ms);
  uint8_t* mad = static_cast<uint8_t*>(umad) + umad_size();
  if (agent >= 0 && is_perf_mgt(mad, 0x01)) mad[66] |= 0x40;  // bit 14 of ClassPortInfo's CapabilityMask
  return agent;
}

extern "C" int umad_send(int portid, int agentid, void* umad, int length, int timeout_ms, int retries) {
  static const auto send = reinterpret_cast<decltype(&umad_send)>(dlsym(RTLD_NEXT, "umad_send"));
  static const char* const device = std::getenv("PHY_DEVICE_LID");  // NOLINT(concurrency-mt-unsafe)
  const auto* bytes = static_cast<const uint8_t*>(umad);
  const uint8_t* mad = bytes + umad_size();
  const bool is_register_smp = mad[1] == 0x01 && mad[16] == 0xff && mad[17] == 0x52;
  if (device == nullptr || (mad[1] != 0x0a && !is_register_smp && !is_perf_mgt(mad, 0x1f)))
    return send(portid, agentid, umad, length, timeout_ms, retries);

  std::vector<uint8_t> copy(bytes, mad + length);
  ib_mad_addr_t* to = umad_get_mad_addr(copy.data());
  std::memcpy(&copy[umad_size() + 6], &to->lid, sizeof to->lid);
  to->lid = htobe16(static_cast<uint16_t>(std::stoi(device)));
  return send(portid, agentid, copy.data(), length, timeout_ms, retries);
}
