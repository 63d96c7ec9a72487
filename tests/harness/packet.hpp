// MADs as plain bytes. Nothing here comes from the product, so a mistake in its codec cannot hide.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lab {

using Packet = std::vector<uint8_t>;

inline constexpr uint8_t kGet = 0x01;
inline constexpr uint8_t kSet = 0x02;
inline constexpr uint8_t kGetResp = 0x81;
inline constexpr uint16_t kClassPortInfo = 0x01;
inline constexpr uint16_t kSamplesControl = 0x10;
inline constexpr uint16_t kSamplesResult = 0x11;
inline constexpr uint16_t kPortCounters = 0x12;
inline constexpr uint16_t kPortCountersExt = 0x1d;
inline constexpr uint16_t kSamplesResultExt = 0x1e;
inline constexpr uint16_t kPmadPortStatus = 0xff70;
inline constexpr size_t kData = 64;

// Big-endian, in whole bytes.
uint64_t peek(std::span<const uint8_t> packet, size_t at, size_t length);
void poke(std::span<uint8_t> packet, size_t at, size_t length, uint64_t value);

// Spaces are ignored.
Packet from_hex(std::string_view hex);
std::string to_hex(std::span<const uint8_t> bytes);

// Each has a TID of its own, with bits set in both halves.
Packet request(uint8_t method, uint16_t attribute, uint8_t port_select = 0);
Packet clear_request(uint16_t attribute, uint16_t select, uint32_t select2, uint8_t port_select = 0);
Packet discovery_request();
// The header of the answer to `asked`, and then these bytes of data.
Packet reply_to(const Packet& asked, uint16_t status, std::string_view data_hex = "");

inline uint64_t status_of(const Packet& mad) { return peek(mad, 4, 2); }
inline uint64_t tid_of(const Packet& mad) { return peek(mad, 8, 8); }
inline uint64_t attribute_of(const Packet& mad) { return peek(mad, 16, 2); }
inline uint32_t redirect_qp(const Packet& mad) { return static_cast<uint32_t>(peek(mad, kData + 33, 3)); }
inline uint64_t symbol_errors(const Packet& mad) {
  return attribute_of(mad) == kPortCounters ? peek(mad, kData + 4, 2) : peek(mad, kData + 72, 8);
}

}  // namespace lab
