// Any bytes as a module's memory, through the parser, the rules and the table of a cable.
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "fuzz/require.hpp"
#include "judge/finding_text.hpp"
#include "judge/measurements.hpp"
#include "mad/module_memory.hpp"
#include "render/phy_json.hpp"
#include "render/phy_text.hpp"

namespace pmad {
namespace {

// The first byte says where the memory ends, and whether it is made to pass for a module's. The rest repeat.
std::vector<uint8_t> memory_from(std::span<const uint8_t> input) {
  constexpr auto kIdentifiers = std::to_array<uint8_t>({0x0d, 0x11, 0x18, 0x19});
  std::vector<uint8_t> memory(size_t{128} * 19);
  for (size_t place = 0; place < memory.size(); ++place) memory[place] = input[(place + 1) % input.size()];
  const uint8_t choice = input.front();
  if ((choice & 0x04) != 0) {
    memory[0] = kIdentifiers.at(choice & 3);
    const auto checksum = memory.begin() + (memory[0] >= 0x18 ? 222 : 191);
    *checksum = static_cast<uint8_t>(std::accumulate(memory.begin() + 128, checksum, 0));
  }
  if (choice >= 0x80) memory.resize(static_cast<size_t>(choice & 0x78) * 5);
  return memory;
}

}  // namespace
}  // namespace pmad

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pmad;
  if (size == 0) return 0;
  const std::vector<uint8_t> memory = memory_from({data, size});
  PhyReading reading{.operation = PhyOperation{true, "active", LinkRate{4, Speed::edr}}};
  try {
    reading.cable = read_cable_module([&](ModuleBytes wanted) {
      const size_t start = std::min(memory.size(), (size_t{wanted.page} * 128) + wanted.offset);
      const auto part =
          std::span(memory).subspan(start, std::min<size_t>(wanted.length, memory.size() - start));
      return std::vector(part.begin(), part.end());
    });
  } catch (const std::runtime_error& error) {
    require(std::string_view(error.what()).find("module") != std::string::npos, "a refusal names the module");
    return 0;
  }
  reading.drop_dark_lanes();
  require(side_by_side({{"port", &reading}}).find('\x1b') == std::string::npos, "a module's text stays text");
  require(Json::parse(to_text(phy_json(reading)))["cable"].is_object(), "its JSON is whole");
  for (const Measurement& measurement : measurements_of(reading, std::nullopt)) {
    require(std::isfinite(measurement.value), "a measurement has a value");
    if (const auto finding = judge_measurement(measurement))
      require(!finding_text(*finding).empty(), "a finding has words");
  }
  return 0;
}
