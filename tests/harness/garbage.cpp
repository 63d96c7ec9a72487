#include "harness/garbage.hpp"

#include <algorithm>
#include <array>

namespace lab {

Packet Garbage::mad(uint64_t serial) {
  constexpr std::array kAttributes{kClassPortInfo,  kPortCounters,  kPortCountersExt,
                                   kSamplesControl, kSamplesResult, kSamplesResultExt};
  Packet mad = below(4) == 0 ? discovery_request()
                             : request(below(8) == 0 ? kSet : kGet, kAttributes[below(kAttributes.size())],
                                       static_cast<uint8_t>(below(4)));
  std::fill_n(mad.begin() + 24, 12, kPoison);
  std::fill(mad.begin() + 40, mad.begin() + kData, kPoison);
  std::fill(mad.begin() + kData + 20, mad.end(), kPoison);
  for (size_t changes = below(4); changes > 0; --changes) {
    const size_t at = below(2) == 0 ? below(24) : kData + below(20);
    if (at != 1) mad[at] = static_cast<uint8_t>(random_());
  }
  poke(mad, 8, 8, serial);
  return mad;
}

Packet Garbage::datagram(uint64_t serial) {
  Packet packet = mad(serial);
  const size_t kind = below(8);
  if (kind == 0) std::ranges::generate(packet, [&] { return static_cast<uint8_t>(random_()); });
  poke(packet, 8, 8, serial);
  if (kind <= 1) packet.resize(1 + below(4096), kPoison);
  if (kind == 2) packet.resize(1 + below(255));
  return packet;
}

bool deserves_reply(const Packet& datagram) {
  if (datagram.size() < 256 || datagram[0] != 1 || datagram[1] != 0x04) return false;
  const uint8_t method = datagram[3];
  return method < 0x80 && method != 0x03 && method != 0x05 && method != 0x07;
}

std::string fault_in_reply(const Packet& datagram, std::span<const uint8_t> reply) {
  const Packet expected = reply_to(datagram, static_cast<uint16_t>(peek(reply, 4, 2)));
  const bool right = reply.size() == 256 &&
                     std::equal(expected.begin(), expected.begin() + 36, reply.begin()) &&
                     std::ranges::search_n(reply.subspan(24), 6, kPoison).empty();
  return right ? "" : to_hex(std::span(datagram).first(256)) + " got " + to_hex(reply);
}

}  // namespace lab
