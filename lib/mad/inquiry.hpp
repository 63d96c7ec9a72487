// PmadInquiry: a question and its answer, each a text that is cut into parts. A request carries part N of the
// question, and its reply part N of the answer. pmad-protocol(7) has the format.
#pragma once

#include <string_view>

#include "mad/header.hpp"

namespace pmad::inquiry {

inline constexpr uint8_t kVersion = 1;
inline constexpr size_t kPartSize = 176;
inline constexpr size_t kMaxQuestionSize = 8 * kPartSize;
inline constexpr size_t kMaxAnswerSize = size_t{1} << 20;

enum class Readiness : uint8_t { ready, not_yet };

struct Part {
  uint32_t id = 0;  // the client's choice, and new for each question
  uint16_t number = 0;
  uint32_t total_size = 0;  // of the whole text
  Readiness readiness = Readiness::ready;
  uint32_t checksum = 0;  // of the whole answer
  std::string_view text;  // once decoded, it points into the MAD
};

constexpr size_t parts_in(size_t text_size) { return (text_size + kPartSize - 1) / kPartSize; }
// Empty past the end.
std::string_view part_of(std::string_view whole, size_t number);
uint32_t checksum_of(std::string_view answer);

void encode(const Part& part, Mad& mad);
Part decode(const Mad& mad);
bool has_our_version(const Mad& mad);

}  // namespace pmad::inquiry
