#pragma once

#include <cstdint>
#include <string_view>

namespace pmad {

// 64-bit FNV-1a, which unlike std::hash is the same in every build.
constexpr uint64_t checksum(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<uint8_t>(c)) * 0x100000001b3;
  return hash;
}

}  // namespace pmad
