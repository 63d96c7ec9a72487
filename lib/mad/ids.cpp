#include "mad/ids.hpp"

#include <arpa/inet.h>

#include <algorithm>

#include "mad/field.hpp"

namespace pmad {
namespace {

constexpr Field kPrefix{0, 64};
constexpr Field kInterfaceId{64, 64};

}  // namespace

std::optional<uint16_t> index_of_partition(std::span<const PKey> table, PKey key) {
  std::optional<uint16_t> found;
  for (size_t index = 0; index < table.size() && is_valid(key); ++index) {
    if (partition_of(table[index]) != partition_of(key)) continue;
    if (is_full_member(table[index])) return index;
    if (!found) found = index;
  }
  return found;
}

Gid Gid::from_bytes(std::span<const uint8_t> source) {
  Gid gid;
  std::copy_n(source.begin(), gid.bytes.size(), gid.bytes.begin());
  return gid;
}

Gid Gid::from_halves(uint64_t prefix, Guid guid) {
  Gid gid;
  put(gid.bytes, kPrefix, prefix);
  put(gid.bytes, kInterfaceId, guid);
  return gid;
}

std::optional<Gid> Gid::parse(const std::string& text) {
  const std::string ipv6 = text.find(':') == std::string::npos ? "::ffff:" + text : text;
  Gid gid;
  // Without a dot, a bare number would pass for the last group of an IPv6 address.
  if (text.find_first_of(":.") == std::string::npos) return std::nullopt;
  if (inet_pton(AF_INET6, ipv6.c_str(), gid.bytes.data()) != 1) return std::nullopt;
  return gid;
}

uint64_t Gid::prefix() const { return get(bytes, kPrefix); }
Guid Gid::guid() const { return get<Guid>(bytes, kInterfaceId); }

std::string to_string(Lid lid) { return std::to_string(raw(lid)); }
std::string to_string(Qpn qpn) { return std::to_string(raw(qpn)); }
std::string to_string(PKey key) { return fmt::format("{:#06x}", raw(key)); }
std::string to_string(QKey key) { return fmt::format("{:#010x}", raw(key)); }
std::string to_string(Guid guid) { return fmt::format("{:#018x}", raw(guid)); }

std::string to_string(const Gid& gid) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return gid.is_ipv4() ? inet_ntop(AF_INET, &gid.bytes[12], text.data(), text.size())
                       : inet_ntop(AF_INET6, gid.bytes.data(), text.data(), text.size());
}

}  // namespace pmad
