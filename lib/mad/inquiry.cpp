#include "mad/inquiry.hpp"

#include <algorithm>

#include "base/checksum.hpp"

namespace pmad::inquiry {
namespace {

constexpr Field kVersionField = in_data(0, 8);
constexpr Field kReadiness = in_data(8, 8);
constexpr Field kNumber = in_data(16, 16);
constexpr Field kId = in_data(32, 32);
constexpr Field kTotalSize = in_data(64, 32);
constexpr Field kChecksum = in_data(96, 32);
constexpr size_t kTextAt = kMadSize - kPartSize;

size_t size_of_part(size_t total_size, size_t number) {
  return std::min(kPartSize, total_size - std::min(total_size, number * kPartSize));
}

}  // namespace

std::string_view part_of(std::string_view whole, size_t number) {
  return whole.substr(std::min(whole.size(), number * kPartSize), kPartSize);
}

uint32_t checksum_of(std::string_view answer) { return static_cast<uint32_t>(checksum(answer)); }

void encode(const Part& part, Mad& mad) {
  put(mad, kVersionField, kVersion);
  put(mad, kReadiness, part.readiness);
  put(mad, kNumber, part.number);
  put(mad, kId, part.id);
  put(mad, kTotalSize, part.total_size);
  put(mad, kChecksum, part.checksum);
  std::ranges::copy(part.text, &mad[kTextAt]);
}

Part decode(const Mad& mad) {
  Part part{get<uint32_t>(mad, kId), get<uint16_t>(mad, kNumber), get<uint32_t>(mad, kTotalSize),
            get<Readiness>(mad, kReadiness), get<uint32_t>(mad, kChecksum)};
  part.text = {reinterpret_cast<const char*>(&mad[kTextAt]), size_of_part(part.total_size, part.number)};
  return part;
}

bool has_our_version(const Mad& mad) { return get(mad, kVersionField) == kVersion; }

}  // namespace pmad::inquiry
