// The memory of a transceiver, as `ethtool -m raw on` lays it out: the lower half, and then each page's
// upper.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lab {

class ModuleMemory {
 public:
  enum class Layout : uint8_t { sff8636, cmis };

  // A healthy optical module with four lanes in use, at 41.5 C and 3.3 V. Its alarms are at -5 and 75 C, and
  // for Rx power at -10 and 4.77 dBm.
  explicit ModuleMemory(Layout layout);

  ModuleMemory& set_celsius(double celsius);
  ModuleMemory& set_rx_milliwatts(size_t lane, double milliwatts);
  // Passive copper of 2 m, with page 0 alone.
  ModuleMemory& make_copper();

  std::string bytes;

 private:
  void put(size_t page, size_t offset, std::string_view text);
  void put_words(size_t page, size_t offset, const std::vector<int>& words);
  void seal();

  bool is_cmis_;
};

}  // namespace lab
