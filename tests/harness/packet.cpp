#include "harness/packet.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>

namespace lab {

uint64_t peek(std::span<const uint8_t> packet, size_t at, size_t length) {
  uint64_t value = 0;
  for (const uint8_t byte : packet.subspan(at, length)) value = (value << 8) | byte;
  return value;
}

void poke(std::span<uint8_t> packet, size_t at, size_t length, uint64_t value) {
  for (size_t left = length; left > 0; --left, value >>= 8)
    packet[at + left - 1] = static_cast<uint8_t>(value);
}

Packet from_hex(std::string_view hex) {
  std::string digits(hex);
  std::erase(digits, ' ');
  Packet bytes;
  for (size_t at = 0; at < digits.size(); at += 2) {
    bytes.push_back(static_cast<uint8_t>(std::stoul(digits.substr(at, 2), nullptr, 16)));
  }
  return bytes;
}

std::string to_hex(std::span<const uint8_t> bytes) { return fmt::format("{:02x}", fmt::join(bytes, "")); }

Packet request(uint8_t method, uint16_t attribute, uint8_t port_select) {
  static std::atomic<uint64_t> last_tid = 0xfedcba9870000000;
  Packet mad = from_hex("01 04 01");
  mad.resize(256);
  mad[3] = method;
  poke(mad, 8, 8, ++last_tid);
  poke(mad, 16, 2, attribute);
  mad[kData + 1] = port_select;
  return mad;
}

Packet clear_request(uint16_t attribute, uint16_t select, uint32_t select2, uint8_t port_select) {
  Packet mad = request(kSet, attribute, port_select);
  poke(mad, kData + 2, 2, select);
  if (attribute == kPortCounters) {
    poke(mad, kData + 18, 1, select2);
  } else {
    poke(mad, kData + 4, 4, select2);
  }
  return mad;
}

Packet discovery_request() {
  Packet mad = request(kGet, kClassPortInfo);
  mad[1] = 0x45;
  poke(mad, 37, 3, 0x02504d);
  return mad;
}

Packet reply_to(const Packet& asked, uint16_t status, std::string_view data_hex) {
  Packet reply(256);
  std::copy_n(asked.begin(), 24, reply.begin());
  reply[3] = kGetResp;
  poke(reply, 4, 4, uint64_t{status} << 16);
  poke(reply, 18, 2, 0);
  std::ranges::copy(from_hex(data_hex), reply.begin() + kData);
  return reply;
}

}  // namespace lab
