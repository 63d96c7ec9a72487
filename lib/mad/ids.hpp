// The fabric's identifiers, as types that cannot be mixed up.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <type_traits>

namespace pmad {

enum class Lid : uint16_t {};
enum class Qpn : uint32_t {};
enum class PKey : uint16_t {};
enum class QKey : uint32_t {};
enum class Guid : uint64_t {};

template <typename Enum>
constexpr auto raw(Enum value) {
  return static_cast<std::underlying_type_t<Enum>>(value);
}

inline constexpr Qpn kQp1{1};
inline constexpr QKey kGsiQKey{0x80010000};

constexpr bool is_unicast(Lid lid) { return raw(lid) != 0 && raw(lid) < 0xc000; }
constexpr bool is_unicast(Qpn qpn) { return raw(qpn) != 0 && raw(qpn) < 0xffffff; }
constexpr Lid with_path_bits(Lid lid, uint8_t lmc, uint8_t path_bits) {
  const unsigned mask = (1U << lmc) - 1;
  return static_cast<Lid>((raw(lid) & ~mask) | (path_bits & mask));
}

// A P_Key without its membership bit.
constexpr PKey partition_of(PKey key) { return static_cast<PKey>(raw(key) & 0x7fff); }
constexpr bool is_valid(PKey key) { return partition_of(key) != PKey{}; }
constexpr bool is_full_member(PKey key) { return is_valid(key) && (raw(key) & 0x8000) != 0; }
// Where a P_Key table holds a partition, preferring full membership.
std::optional<uint16_t> index_of_partition(std::span<const PKey> table, PKey key);

struct Gid {
  std::array<uint8_t, 16> bytes{};

  static Gid from_bytes(std::span<const uint8_t> source);
  static Gid from_halves(uint64_t prefix, Guid guid);
  // IPv6 notation, or an IPv4 address, which is mapped.
  static std::optional<Gid> parse(const std::string& text);

  uint64_t prefix() const;
  Guid guid() const;
  bool is_zero() const { return *this == Gid{}; }
  bool is_ipv4() const { return prefix() == 0 && raw(guid()) >> 32 == 0xffff; }
  bool is_link_local() const { return prefix() >> 54 == 0xfe80 >> 6; }
  bool is_unicast() const { return !is_zero() && bytes[0] != 0xff && !(is_ipv4() && bytes[12] >= 224); }
  bool operator==(const Gid&) const = default;
};

std::string to_string(Lid lid);
std::string to_string(Qpn qpn);
std::string to_string(PKey key);
std::string to_string(QKey key);
std::string to_string(Guid guid);
std::string to_string(const Gid& gid);

template <typename T>
concept Identifier = std::is_same_v<T, Lid> || std::is_same_v<T, Qpn> || std::is_same_v<T, PKey> ||
                     std::is_same_v<T, QKey> || std::is_same_v<T, Guid> || std::is_same_v<T, Gid>;

}  // namespace pmad

template <pmad::Identifier T>
struct fmt::formatter<T> : formatter<string_view> {
  auto format(const T& id, format_context& context) const {
    return formatter<string_view>::format(pmad::to_string(id), context);
  }
};
