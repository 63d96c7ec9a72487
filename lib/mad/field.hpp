// A MAD is 256 big-endian bytes. Fields are read and written by position, never through a struct.
#pragma once

#include <endian.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

namespace pmad {

inline constexpr size_t kMadSize = 256;
using Mad = std::array<uint8_t, kMadSize>;

constexpr uint64_t all_ones(unsigned width) { return width >= 64 ? UINT64_MAX : (uint64_t{1} << width) - 1; }

// In bits from the start of the buffer, as the specification's tables count them.
struct Field {
  unsigned offset = 0;
  unsigned width = 0;

  constexpr bool exists() const { return width != 0; }
  constexpr uint64_t max() const { return all_ones(width); }
  // The nth of a row of equal fields that begins with this one.
  constexpr Field nth(size_t n) const { return {offset + (static_cast<unsigned>(n) * width), width}; }

  constexpr unsigned bytes() const { return ((offset % 8) + width + 7) / 8; }
  // Where the field lies in a 64-bit word that begins at its first byte.
  constexpr unsigned shift() const { return 64 - (offset % 8) - width; }
};

// A field of a PerfMgt attribute, whose data begins at byte 64.
constexpr Field in_data(unsigned offset, unsigned width) { return {(64 * 8) + offset, width}; }

// Always inlined: with a constant field, each of these is a load or store and a byte swap.
template <typename T = uint64_t>
[[gnu::always_inline]] inline T get(std::span<const uint8_t> bytes, Field field) {
  if (field.offset % 8 == 0 && field.width == 8) return static_cast<T>(bytes[field.offset / 8]);
  uint64_t word = 0;
  std::memcpy(&word, &bytes[field.offset / 8], field.bytes());
  return static_cast<T>((be64toh(word) >> field.shift()) & field.max());
}

template <typename T>
[[gnu::always_inline]] inline void put(std::span<uint8_t> bytes, Field field, T value) {
  uint64_t word = 0;
  if (field.bytes() * 8 != field.width) std::memcpy(&word, &bytes[field.offset / 8], field.bytes());
  word &= htobe64(~(field.max() << field.shift()));
  word |= htobe64((static_cast<uint64_t>(value) & field.max()) << field.shift());
  std::memcpy(&bytes[field.offset / 8], &word, field.bytes());
}

// For a field of whole bytes. The swap is done to the constant, and so costs nothing.
template <typename T>
[[gnu::always_inline]] inline bool holds(const Mad& mad, Field field, T value) {
  const uint64_t wanted = htobe64(static_cast<uint64_t>(value) << field.shift());
  return std::memcmp(&mad[field.offset / 8], &wanted, field.bytes()) == 0;
}

[[gnu::always_inline]] inline void copy(const Mad& from, Mad& to, Field field) {
  std::memcpy(&to[field.offset / 8], &from[field.offset / 8], field.bytes());
}

}  // namespace pmad
