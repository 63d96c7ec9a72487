// Datagrams that are random or nearly valid, each with the check of what may come back.
#pragma once

#include <random>

#include "harness/packet.hpp"

namespace lab {

class Garbage {
 public:
  explicit Garbage(uint32_t seed) : random_(seed) {}

  // Of 1 to 4096 bytes. Where there is room for a TID, it holds `serial`.
  Packet datagram(uint64_t serial);
  // A whole MAD in one of pmad's two classes.
  Packet mad(uint64_t serial);

 private:
  size_t below(size_t limit) { return random_() % limit; }

  std::mt19937 random_;
};

// Every byte that a server has no reason to repeat is this one, so a leak shows as a run of them.
inline constexpr uint8_t kPoison = 0xee;

bool deserves_reply(const Packet& datagram);
// Empty if the reply repeats its own request's header and holds nothing of any other packet.
std::string fault_in_reply(const Packet& datagram, std::span<const uint8_t> reply);

}  // namespace lab
